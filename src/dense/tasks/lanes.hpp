// Dense lanes in LAPACK's layout, and how to keep their squares in range.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/status.hpp>

#include <limits>

#include "core/operands.hpp"

namespace lanewise::detail::dense {

/// Column-major and unpadded, lane after lane.
template <class T>
struct Lanes {
  int rows;
  int cols;
  Index count;
  T* data = nullptr;

  [[nodiscard]] LANEWISE_PORTABLE Index entries() const { return Index{rows} * cols; }
  [[nodiscard]] LANEWISE_PORTABLE T* column(Index lane, Index j) const {
    return data + (lane * cols + j) * rows;
  }
};

/// Raises `largest` to the size of `value`. A NaN counts as infinite, so that a maximum keeps it.
template <class T>
LANEWISE_PORTABLE void include(RealOf<T>& largest, T value) {
  const RealOf<T> size = is_finite(value) ? size_of(value) : std::numeric_limits<RealOf<T>>::infinity();
  if (size > largest) largest = size;
}

/// A power of two near `size`, whose reciprocal is exact too.
template <class R>
LANEWISE_PORTABLE R unit_near(R size) {
  if (size == 0 || !is_finite(size)) return 1;
  int exponent = 0;
  std::frexp(std::fmin(std::fmax(size, kSmallestPivot<R>), 1 / kSmallestPivot<R>), &exponent);
  return std::ldexp(R(1), exponent - 1);
}

/// As unit_near, but 1 wherever sums of squares are safe without it.
template <class R>
LANEWISE_PORTABLE R unit_if_extreme(R size) {
  return size > R(0x1p-16) && size < R(0x1p16) ? 1 : unit_near(size);
}

/// To within an ulp. CUDA's own for float is off by two, which rotations would gather.
template <class R>
LANEWISE_PORTABLE R reciprocal_root(R square) {
#ifdef __CUDA_ARCH__
  if constexpr (kSame<R, double>) return rsqrt(square);
#endif
  return 1 / std::sqrt(square);
}

LANEWISE_PORTABLE LaneStatus failure(Reason reason, Index position) {
  return {.reason = reason, .position = static_cast<std::int32_t>(position)};
}

}  // namespace lanewise::detail::dense

#pragma once

#include <lanewise/detail/portable.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lanewise::detail {

/// The storage of Precision::single: the upper half of a double, rounded to nearest.
///
/// It gives up three of float's 24 significant bits for double's range. Real Jacobians, whose entries lie
/// far outside float's range, therefore need no scaling, and widening costs no arithmetic.
struct ShortDouble {
  std::uint32_t bits;

  ShortDouble() = default;

  LANEWISE_PORTABLE explicit ShortDouble(double value) {
    std::uint64_t wide = 0;
    std::memcpy(&wide, &value, sizeof wide);
    bits = static_cast<std::uint32_t>(wide >> 32);
    // Rounding must not carry the largest numbers up to infinity, nor a NaN round to zero.
    if ((bits & 0x7fffffffU) < 0x7fefffffU) bits += static_cast<std::uint32_t>(wide) >> 31;
  }

  LANEWISE_PORTABLE explicit operator double() const {
    const std::uint64_t wide = std::uint64_t{bits} << 32;
    double value = 0;
    std::memcpy(&value, &wide, sizeof value);
    return value;
  }
};

/// What a solver of T stores under Precision::single.
template <class T>
using Short = std::conditional_t<std::is_same_v<T, double>, ShortDouble, T>;

}  // namespace lanewise::detail

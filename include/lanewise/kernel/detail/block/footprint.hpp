// The shared memory that a block needs for one lane. It is plain arithmetic, so any compiler can take it.
#pragma once

#include <lanewise/detail/portable.hpp>

#include <cstddef>

namespace lanewise::detail::cuda::shared {

/// Six rows for each thread of a warp.
inline constexpr int kLargestN = 192;

/// Elimination on the diagonal works on squares with this side.
inline constexpr int kSide = 8;

/// What a kernel may keep beside the matrix, such as the sums of its growth check.
constexpr std::size_t overhead_bytes(std::size_t scalar_bytes) { return 512 * scalar_bytes + 128; }

constexpr std::size_t matrix_bytes(int n, std::size_t scalar_bytes) {
  return scalar_bytes * round_up(n, kSide) * round_up(n, kSide);
}

/// The largest lane that fits in so much shared memory.
constexpr int largest_n(std::size_t scalar_bytes, std::size_t shared_bytes) {
  int n = kLargestN;
  while (n > 0 && overhead_bytes(scalar_bytes) + matrix_bytes(n, scalar_bytes) > shared_bytes) --n;
  return n;
}

}  // namespace lanewise::detail::cuda::shared

// The test of partial pivoting's growth needs a pass over U and another look at the matrix. So kernels first
// screen U while they store it. Any entry of a column is a lower bound on its largest, and so gives a ceiling
// below which that column of U is certain to pass. All sizes here are magnitude_bits.
#pragma once

#include <lanewise/kernel/detail/eliminate.cuh>

#include "core/operands.hpp"

namespace lanewise::detail::cuda {

/// The ceiling that an entry of this size gives its column.
template <class Stored, class T>
__device__ __forceinline__ unsigned ceiling_above(int entry) {
  using R = RealOf<T>;
  return static_cast<unsigned>(entry) + magnitude_bits(R(ruinous_growth<Stored>(0))) - magnitude_bits(R(1));
}

/// The size of a pivot, from its stored reciprocal. It is exact for a power of two, and else up to an eighth
/// too large.
template <class T>
__device__ __forceinline__ int pivot_bits(T reciprocal) {
  return max(2 * magnitude_bits(RealOf<T>(1)) - magnitude_bits(reciprocal), 0);
}

/// The test itself. Inlined, it would keep the matrix's addresses in registers throughout the elimination.
template <class Stored, class T>
__device__ __noinline__ bool is_column_ruined(const Matrices<T>& a, Index lane, int n, int column, int in_u) {
  return is_ruined<Stored>(from_magnitude_bits<RealOf<T>>(in_u), n, column,
                           [&](int row) { return a.entry(lane, row, column); });
}

}  // namespace lanewise::detail::cuda

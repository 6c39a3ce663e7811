#pragma once

#include "dense/lu/cuda/shared/factors.hpp"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::shared {

/// A row's entry in a column lies here, plus Factors::lower or Factors::upper.
template <class Stored>
__device__ __forceinline__ Stored* row_base(const Factors& factors, Index lane, int row) {
  return opaque(static_cast<Stored*>(factors.values) + lane * factors.n * factors.n + row);
}

/// Writes a piece of a row that lies all in one of a lane's two triangles.
template <class Stored, class T, int Width>
__device__ __forceinline__ void store_off_diagonal(const Factors& factors, Index lane, int row,
                                                   int first_column, const T (&values)[Width]) {
  Stored* const out = row_base<Stored>(factors, lane, row);
  const bool below = row > first_column;
  int offset = below ? factors.lower(first_column) : factors.upper(first_column);
  int step = below ? factors.n - 2 - first_column : first_column;
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    if (first_column + j < factors.n) out[offset] = Stored(values[j]);
    offset += step;
    step += below ? -1 : 1;
  }
}

/// Writes any piece of a row. The diagonal is left to the caller.
template <class Stored, class T, int Width>
__device__ __forceinline__ void store_piece(const Factors& factors, Index lane, int row, int first_column,
                                            const T (&values)[Width]) {
  const int n = factors.n;
  Stored* const out = row_base<Stored>(factors, lane, row);
  int lower = factors.lower(first_column);
  int upper = factors.upper(first_column);
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    const int column = first_column + j;
    if (column < n && column != row) out[row > column ? lower : upper] = Stored(values[j]);
    lower += n - 2 - column;
    upper += column;
  }
}

template <class Stored, class T>
__device__ __forceinline__ void store_pivot(const Factors& factors, Index lane, int row, T reciprocal,
                                            int origin) {
  static_cast<Stored*>(factors.values)[lane * factors.n * factors.n + row] = Stored(reciprocal);
  factors.permutation[lane * factors.n + row] = static_cast<std::uint8_t>(origin);
}

}  // namespace lanewise::detail::cuda::shared

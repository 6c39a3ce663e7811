// Dense lanes, with diagonal pivots. `Parts` threads share the loading and storing of a row.
#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/block/crout.cuh>
#include <lanewise/kernel/detail/block/growth.cuh>

#include "dense/lu/cuda/shared/store.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::shared::diagonal {

/// Loads so many squares' worth of a row at a time, and returns the sum of its magnitudes.
template <int Depth, int Parts, class T>
__device__ __forceinline__ T load_row(const Matrices<T>& given, Index lane, const Squares<T>& a, int row,
                                      int part) {
  const int source[1] = {min(row, a.n - 1)};
  T sums[2] = {};
#pragma unroll 1
  for (int first = part * Depth; first < a.count; first += Parts * Depth) {
    T loaded[1][Depth * kSide];
    load_rows(given, lane, source, first * kSide, a.n - first * kSide, loaded);
#pragma unroll
    for (int d = 0; d < Depth; ++d) {
      if (first + d >= a.count) break;
      T values[kSide];
#pragma unroll
      for (int c = 0; c < kSide; ++c) sums[c % 2] += fabs(values[c] = loaded[0][d * kSide + c]);
      a.write_row(row, first + d, values);
    }
  }
  return sums[0] + sums[1];
}

/// Returns the sum of the row's magnitudes to the right of the diagonal.
template <class Stored, int Parts, class T>
__device__ __forceinline__ T store_row(const Squares<T>& a, int row, int part, const Factors& factors,
                                       Index lane) {
  const int own = row / kSide;
  T sums[2] = {};
  T values[kSide];
#pragma unroll 1
  for (int j = part; j < a.count; j += Parts) {
    if (j == own) continue;
    a.read_row(row, j, values);
    store_off_diagonal<Stored>(factors, lane, row, j * kSide, values);
#pragma unroll
    for (int c = 0; c < kSide; ++c) sums[c % 2] += fabs(values[c]);
    if (j < own) sums[0] = sums[1] = 0;
  }
  if (part < Parts - 1) return sums[0] + sums[1];
  a(own, own).read(row % kSide, values);
  store_piece<Stored>(factors, lane, row, own * kSide, values);
#pragma unroll
  for (int c = 1; c < kSide; ++c) {
    if (row % kSide < c) sums[c % 2] += fabs(values[c]);
  }
  store_pivot<Stored>(factors, lane, row, a.at(row, row), row);
  return sums[0] + sums[1];
}

// Mapping: a block per lane, with at least a thread a row. See factor_squares.
// Layout:  reads any strides into Squares, and writes Factors. A lane that fails the check is only marked.
// Limit:   memory while many lanes fit a multiprocessor. With few, a warp's latency: loading, the corners and
//          storing follow each other.
template <class T, int Threads, int Parts, int Blocks, int Depth>
__global__ void __launch_bounds__(Threads, Blocks)
    factor_kernel(Index first_block, Matrices<T> given, Factors factors, LaneStatus* status) {
  const Index lane = block_number(first_block);
  const int row = thread_in_block() % (Threads / Parts);
  const int part = thread_in_block() / (Threads / Parts);
  GrowthCheck<T, Threads> check;
  const Squares<T> a = check.squares(factors.n);

  if (thread_in_block() == Threads - 1) prefetch_lane(given.values, lane, a.n);
  const T row_sum = check.template whole<Parts>(
      row < a.count * kSide ? load_row<Depth, Parts>(given, lane, a, row, part) : T(0));
  check.note_matrix(row_sum, row < a.n ? fabs(a.at(row, row)) : T(0));
  factor_squares<Threads / kWarp>(a);

  T beyond_diagonal = 0;
  if (row < a.n) {
    beyond_diagonal = std::is_same_v<T, double> && factors.single
                          ? store_row<Short<T>, Parts>(a, row, part, factors, lane)
                          : store_row<T, Parts>(a, row, part, factors, lane);
  }
  const bool good = check.passes(a, check.template whole<Parts>(beyond_diagonal), kGrowthLimit, true);
  if (thread_in_block() == 0) status[lane] = {.fell_back = !good};
}

struct Policy {
  int threads;
  int threads_per_row;    ///< That share its loading and storing.
  int blocks_per_sm;      ///< That should fit a multiprocessor's registers.
  int squares_in_flight;  ///< Of a row, while loading.
};

template <const Policy& P, class T>
void launch_factor(cudaStream_t stream, const Matrices<T>& a, const Factors& factors, LaneStatus* status) {
  const Grid grid{factors.lanes, P.threads, GrowthCheck<T, P.threads>::shared_bytes(factors.n)};
  launch(factor_kernel<T, P.threads, P.threads_per_row, P.blocks_per_sm, P.squares_in_flight>, grid, stream,
         a, factors, status);
}

}  // namespace lanewise::detail::cuda::shared::diagonal

// Dense lanes, with diagonal pivots. `Parts` threads share the loading and storing of a row.
#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/block/crout.cuh>
#include <lanewise/kernel/detail/block/growth.cuh>

#include "dense/lu/cuda/shared/store.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::shared::diagonal {

/// Loads so many squares' worth of a row at a time, and returns the magnitude_bits of its largest entry.
template <int Depth, int Parts, class T>
__device__ __forceinline__ int load_row(const Matrices<T>& given, Index lane, const Squares<T>& a, int row,
                                        int part) {
  const int source[1] = {min(row, a.n - 1)};
  int bits = 0;
#pragma unroll 1
  for (int first = part * Depth; first < a.count; first += Parts * Depth) {
    T loaded[1][Depth * kSide];
    load_rows(given, lane, source, first * kSide, a.n - first * kSide, loaded);
#pragma unroll
    for (int d = 0; d < Depth; ++d) {
      if (first + d >= a.count) break;
      T values[kSide];
#pragma unroll
      for (int c = 0; c < kSide; ++c) bits = max(bits, magnitude_bits(values[c] = loaded[0][d * kSide + c]));
      a.write_row(row, first + d, values);
    }
  }
  return bits;
}

/// Returns the magnitude_bits of the row's largest entry to the right of the diagonal.
template <class Stored, int Parts, class T>
__device__ __forceinline__ int store_row(const Squares<T>& a, int row, int part, const Factors& factors,
                                         Index lane) {
  const int own = row / kSide;
  int bits = 0;
  T values[kSide];
#pragma unroll 1
  for (int j = part; j < a.count; j += Parts) {
    if (j == own) continue;
    a.read_row(row, j, values);
    store_off_diagonal<Stored>(factors, lane, row, j * kSide, values);
#pragma unroll
    for (int c = 0; c < kSide; ++c) bits = max(bits, magnitude_bits(values[c]));
    if (j < own) bits = 0;
  }
  if (part < Parts - 1) return bits;
  a(own, own).read(row % kSide, values);
  store_piece<Stored>(factors, lane, row, own * kSide, values);
#pragma unroll
  for (int c = 1; c < kSide; ++c) {
    if (row % kSide < c) bits = max(bits, magnitude_bits(values[c]));
  }
  store_pivot<Stored>(factors, lane, row, a.at(row, row), row);
  return bits;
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
  check.add_entries(row < a.count * kSide ? load_row<Depth, Parts>(given, lane, a, row, part) : 0);
  if constexpr (Parts > 1) __syncthreads();  // Another part may have loaded the diagonal.
  const T diagonal_entry = row < a.n ? fabs(a.at(row, row)) : T(0);
  __syncthreads();
  factor_squares<Threads / kWarp>(a);

  int bits_in_u = 0;
  if (row < a.n) {
    bits_in_u = std::is_same_v<T, double> && factors.single
                    ? store_row<Short<T>, Parts>(a, row, part, factors, lane)
                    : store_row<T, Parts>(a, row, part, factors, lane);
  }
  const bool good = __syncthreads_and(
      check.template row_passes<Parts>(a, bits_in_u, diagonal_entry, check.largest_entry()));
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

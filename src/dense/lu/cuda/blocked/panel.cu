// The two steps of the recursive LU that are no matrix product.
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include "dense/lu/cuda/blocked/factors.hpp"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::blocked {
namespace {

constexpr int kMostThreads = 512;
constexpr int kTriangleThreads = 128;
template <class T>
constexpr int kWide = panel_width<T>(kMostThreads);

/// How a panel reorders the rows from its corner down. Row `pivots[k]` moves to k. A row of the top
/// `columns` that is no pivot moves to `holes[k]`, which a pivot left; for a pivot, `holes[k]` is -1.
template <int Width>
struct Exchange {
  int pivots[Width];
  int holes[Width];

  /// Reorders the column that starts at `top`.
  template <class Value>
  __device__ __forceinline__ void apply(Value* top, int stride, int columns) const {
    constexpr int kTogether = 8;
    Value rising[Width];
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k < columns && pivots[k] != k) rising[k] = top[pivots[k] * stride];
    }
#pragma unroll 1
    for (int first = 0; first < columns; first += kTogether) {
      Value sinking[kTogether];
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        if (holes[first + k] >= 0) sinking[k] = top[(first + k) * stride];
      }
#pragma unroll
      for (int k = 0; k < kTogether; ++k) {
        if (holes[first + k] >= 0) top[holes[first + k] * stride] = sinking[k];
      }
    }
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (k < columns && pivots[k] != k) top[k * stride] = rising[k];
    }
  }
};

/// A block of any size, which needs only one barrier to find a pivot.
struct PanelTeam {
  int* of_warps;  ///< See block_max.

  __device__ __forceinline__ static int rank() { return thread_in_block(); }
  __device__ __forceinline__ static int size() { return block_threads(); }
  __device__ __forceinline__ static void sync() { __syncthreads(); }
  [[nodiscard]] __device__ __forceinline__ int reduce(int value, Max /*combine*/) const {
    return block_max(value, of_warps);
  }
};

// Mapping: a block per lane. Its threads hold the panel's rows, and then take a column each to exchange
//          the rows outside the panel.
// Layout:  Factors, in place.
// Limit:   two barriers a column, and then memory for the exchange.
template <class T, int Rows, int Width>
__global__ void __launch_bounds__(kMostThreads) panel_kernel(Index first_block, Factors<T> lu, int first) {
  __shared__ Pair<T> pivot_rows[Width];
  __shared__ int warp_keys[kWarp];
  __shared__ Exchange<Width> exchange;
  // Backwards, to start on the lanes that the kernel before left in the L2 cache.
  const Index lane = lu.lanes - 1 - block_number(first_block);
  const int height = lu.n - first;
  const int columns = min(height, Width);
  const PanelTeam team{warp_keys};
  const auto pairs_of = [&](int slot) {
    return reinterpret_cast<Pair<T>*>(lu.at(lane, first + slot, first));
  };

  Strip<T, Rows, Width> strip{};
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    strip.step[r] = row_slot(team, r) < height ? kWaiting : kPadding;
#pragma unroll
    for (int pair = 0; pair < Width / 2; ++pair) {
      if (row_slot(team, r) < height && 2 * pair < columns) {
        read_pair(strip.values[r], pair, pairs_of(row_slot(team, r))[pair]);
      }
    }
  }

  const LaneStatus outcome = eliminate(team, strip, columns, pivot_rows);
  if (thread_in_block() == 0) record(lu.status[lane], outcome, first);
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (strip.step[r] != kWaiting && strip.step[r] != kPadding)
      exchange.pivots[strip.step[r]] = row_slot(team, r);
  }
  __syncthreads();

#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    int target = strip.step[r];
    if (target == kWaiting) {
      target = row_slot(team, r);
      while (target < columns) target = exchange.pivots[target];
    }
    if (row_slot(team, r) < Width)
      exchange.holes[row_slot(team, r)] = strip.step[r] == kWaiting ? target : -1;
#pragma unroll
    for (int pair = 0; pair < Width / 2; ++pair) {
      if (target != kPadding && 2 * pair < columns) pairs_of(target)[pair] = pair_of(strip.values[r], pair);
    }
  }
  __syncthreads();

#pragma unroll 1
  for (int other = thread_in_block(); other < lu.n - columns; other += block_threads()) {
    exchange.apply(lu.at(lane, first, other < first ? other : other + columns), lu.row_stride, columns);
  }
  if (thread_in_block() == block_threads() - 1)
    exchange.apply(lu.permutation + lane * lu.n + first, 1, columns);
}

// Mapping: a thread per column, which it holds in registers. A block shares one lane's triangle.
// Layout:  Factors, in place.
// Limit:   memory.
template <class T, int Width>
__global__ void __launch_bounds__(kTriangleThreads)
    triangle_kernel(Index first_block, Factors<T> lu, int first, int begin, int end) {
  __shared__ __align__(16) T l[Width][Width];
  const int blocks = ceil_div(end - begin, block_threads());
  const Index lane = block_number(first_block) / blocks;
  const int column = begin + static_cast<int>(thread_number(first_block) - lane * blocks * block_threads());

  T u[Width];
#pragma unroll
  for (int k = 0; k < Width; ++k) u[k] = *lu.at(lane, first + k, min(column, end - 1));
#pragma unroll 8
  for (int entry = thread_in_block(); entry < Width * Width; entry += block_threads()) {
    const int row = entry / Width;
    if (entry % Width < row) l[row][entry % Width] = *lu.at(lane, first + row, first + entry % Width);
  }
  __syncthreads();
  if (column >= end) return;
  int bits = magnitude_bits(u[0]);
#pragma unroll
  for (int k = 1; k < Width; ++k) {
#pragma unroll
    for (int j = 0; j < k; ++j) u[k] -= l[k][j] * u[j];
    *lu.at(lane, first + k, column) = u[k];
    bits = max(bits, magnitude_bits(u[k]));
  }
  if (lu.sizes_in_u) atomicMax(lu.sizes_in_u + lane * lu.n + column, bits);
}

}  // namespace

template <class T>
void enqueue_panel(CUstream_st* stream, const Factors<T>& lu, int first) {
  const bool wide = panel_width<T>(lu.n) == kWide<T>;
  const int for_rows = ceil_div(lu.n - first, wide ? 1 : 2);
  const int threads = round_up(std::max(for_rows, lu.n / 2), kWarp);
  launch(wide ? panel_kernel<T, 1, kWide<T>> : panel_kernel<T, 2, kWide<T> / 2>, {lu.lanes, threads}, stream,
         lu, first);
}

template <class T>
void enqueue_triangle(CUstream_st* stream, const Factors<T>& lu, int first, int begin, int end) {
  const int threads = std::min(round_up(end - begin, kWarp), kTriangleThreads);
  launch(panel_width<T>(lu.n) == kWide<T> ? triangle_kernel<T, kWide<T>> : triangle_kernel<T, kWide<T> / 2>,
         {lu.lanes * ceil_div(end - begin, threads), threads}, stream, lu, first, begin, end);
}

#define LANEWISE_INSTANTIATE(T)                                      \
  template void enqueue_panel(CUstream_st*, const Factors<T>&, int); \
  template void enqueue_triangle(CUstream_st*, const Factors<T>&, int, int, int);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda::blocked

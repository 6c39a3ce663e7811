// The two passes that read the caller's matrix.
#include "dense/lu/cuda/backends.hpp"
#include "dense/lu/cuda/blocked/factors.hpp"
#include "dense/lu/cuda/ceiling.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::blocked {
namespace {

constexpr int kWarps = 4;
constexpr int kEach = kWarp / kWarps;

// Mapping: a block per square of 32 x 32 entries.
// Layout:  reads down the columns and writes along the rows, turning the square in shared memory.
// Limit:   memory.
template <class T>
__global__ void __launch_bounds__(kWarps* kWarp)
    load_kernel(Index first_block, Matrices<T> a, Factors<T> lu) {
  __shared__ T square[kWarp][kWarp + 1];
  const int squares = ceil_div(lu.n, kWarp);
  const Index lane = block_number(first_block) / (squares * squares);
  const int which = static_cast<int>(block_number(first_block) - lane * squares * squares);
  const int top = which % squares * kWarp;
  const int left = which / squares * kWarp;
  const int t = thread_in_warp();
  const int first = warp_in_block() * kEach;

  const int row[1] = {min(top + t, lu.n - 1)};
  T values[1][kEach];
  load_rows(a, lane, row, left + first, lu.n - left - first, values);
#pragma unroll
  for (int k = 0; k < kEach; ++k) square[t][first + k] = values[0][k];
  __syncthreads();
#pragma unroll
  for (int k = first; k < first + kEach; ++k) {
    if (top + k < lu.n && left + t < lu.row_stride) *lu.at(lane, top + k, left + t) = square[k][t];
  }

  if (left == 0 && first == 0) {
    lu.permutation[lane * lu.n + row[0]] = row[0];
    if (lu.sizes_in_u) lu.sizes_in_u[lane * lu.n + row[0]] = 0;
  }
  if (which == 0 && thread_in_block() == 0) lu.status[lane] = {};
}

// Mapping: a block per lane, and a thread per column.
// Layout:  reads the rows of U that the triangle kernel has not summed up, and as a rule only the
//          matrix's diagonal.
// Limit:   latency.
template <class T>
__global__ void __launch_bounds__(kLargestBlockedN)
    growth_kernel(Index first_block, Matrices<T> a, Factors<T> lu, int width) {
  const Index lane = block_number(first_block);
  const int column = min(thread_in_block(), lu.n - 1);
  const T diagonal = a.entry(lane, column, column);
  int bits = max(lu.sizes_in_u[lane * lu.n + column], pivot_bits(*lu.at(lane, column, column)));
#pragma unroll 16
  for (int row = column - column % width; row < column; ++row)
    bits = max(bits, magnitude_bits(*lu.at(lane, row, column)));
  LaneStatus& status = lu.status[lane];
  const auto entry = [&](int row) { return row == column ? diagonal : a.entry(lane, row, column); };
  const bool ruined = status.reason == Reason::none &&
                      is_ruined<T>(from_magnitude_bits<RealOf<T>>(bits), lu.n, column, entry);
  __syncthreads();
  if (!ruined) return;
  status.reason = Reason::unstable;
  atomicMin(reinterpret_cast<unsigned*>(&status.position), column);  // It starts as -1.
}

}  // namespace

template <class T>
void enqueue_load(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& lu) {
  const int squares = ceil_div(lu.n, kWarp);
  launch(load_kernel<T>, {lu.lanes * squares * squares, kWarps * kWarp}, stream, a, lu);
}

template <class T>
void enqueue_growth_check(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& lu) {
  launch(growth_kernel<T>, {lu.lanes, round_up(lu.n, kWarp)}, stream, a, lu, panel_width<T>(lu.n));
}

#define LANEWISE_INSTANTIATE(T)                                                            \
  template void enqueue_growth_check(CUstream_st*, const Matrices<T>&, const Factors<T>&); \
  template void enqueue_load(CUstream_st*, const Matrices<T>&, const Factors<T>&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda::blocked

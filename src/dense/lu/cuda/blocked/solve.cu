#include <lanewise/kernel/detail/warp.cuh>

#include "dense/lu/cuda/blocked/factors.hpp"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::blocked {
namespace {

/// One block's solve, in bands of 32 unknowns. M is LU, or its transpose.
template <class T, int Warps>
struct Substitution {
  static constexpr int kRowsEach = kWarp / Warps;

  struct Scratch {
    T corner[kWarp][kWarp + 1];  ///< The band's square on M's diagonal.
    T sums[Warps][kWarp];
  };

  const T* lu;
  int n;
  int row_stride;
  bool transposed;
  Scratch& scratch;
  T* x;

  /// sums[0][i] = M(top + i, begin..end) * x(begin..end). A warp reads along a few rows.
  __device__ __forceinline__ void multiply_rows(int top, int begin, int end) const {
    T sums[kRowsEach] = {};
    const int first = warp_in_block() * kRowsEach;
#pragma unroll 4
    for (int k = begin + thread_in_warp(); k < end; k += kWarp) {
#pragma unroll
      for (int r = 0; r < kRowsEach; ++r) sums[r] += lu[min(top + first + r, n - 1) * row_stride + k] * x[k];
    }
#pragma unroll
    for (int r = 0; r < kRowsEach; ++r) {
      const T sum = warp_sum(sums[r]);
      if (thread_in_warp() == 0) scratch.sums[0][first + r] = sum;
    }
  }

  /// The same product when M is the transpose, in one part for each warp.
  __device__ __forceinline__ void multiply_columns(int top, int begin, int end) const {
    const T* column = lu + min(top + thread_in_warp(), n - 1);
    T sum = 0;
#pragma unroll 8
    for (int k = begin + warp_in_block(); k < end; k += Warps) sum += column[k * row_stride] * x[k];
    scratch.sums[warp_in_block()][thread_in_warp()] = sum;
  }

  /// One warp substitutes within the band.
  __device__ __forceinline__ void finish_band(int top, int size, bool down) const {
    const int t = thread_in_warp();
    T own = t < size ? x[top + t] : T(0);
    for (int part = 0; part < (transposed ? Warps : 1); ++part) own -= scratch.sums[part][t];
    const T scale = down == transposed ? scratch.corner[t][t] : T(1);
#pragma unroll 8
    for (int step = 0; step < size - 1; ++step) {
      const int k = down ? step : size - 1 - step;
      const T entry = scratch.corner[t][k];
      const T known = from_thread(own * scale, k);
      if (down ? t > k : t < k) own -= entry * known;
    }
    if (t < size) x[top + t] = own * scale;
  }

  __device__ __forceinline__ void solve_band(int top, bool down) const {
    const int size = min(n - top, kWarp);
    const int t = thread_in_warp();
    T corner[kRowsEach];
#pragma unroll
    for (int r = 0; r < kRowsEach; ++r) {
      const int row = warp_in_block() + r * Warps;
      const bool in_this_triangle = (t >= row) == (down == transposed);
      corner[r] = in_this_triangle ? lu[min(top + row, n - 1) * row_stride + min(top + t, n - 1)] : T(0);
    }
    const int begin = down ? 0 : top + size;
    const int end = down ? top : n;
    transposed ? multiply_columns(top, begin, end) : multiply_rows(top, begin, end);
#pragma unroll
    for (int r = 0; r < kRowsEach; ++r) {
      const int row = warp_in_block() + r * Warps;
      (transposed ? scratch.corner[t][row] : scratch.corner[row][t]) = corner[r];
    }
    __syncthreads();
    if (warp_in_block() == 0) finish_band(top, size, down);
    // The largest lanes come in too few to keep memory busy meanwhile.
    if (const int next = top + (down ? kWarp : -kWarp);
        Warps == 32 && warp_in_block() == 1 && !transposed && next >= 0 && next + t < n) {
      prefetch(lu + (next + t) * row_stride + (down ? 0 : next), down ? min(next + kWarp, n) : n - next);
    }
    __syncthreads();
  }
};

// Mapping: a block per right-hand side, which lies in shared memory. Those of one lane are neighbours, so
//          they share its factors through the L2 cache.
// Layout:  Factors, read in runs of 32 entries along a row.
// Limit:   memory when lanes are many. With few, the latency of each band.
template <class T, int Warps>
__global__ void __launch_bounds__(Warps* kWarp, ceil_div<int>(sizeof(T) > 8 ? 512 : 1024, Warps* kWarp))
    solve_kernel(Index first_block, Factors<T> lu, RightHandSides<T> b) {
  __shared__ typename Substitution<T, Warps>::Scratch scratch;
  T* const x = dynamic_shared<T>();
  const int n = lu.n;
  const Index lane = block_number(first_block) / b.per_lane;
  const Index rhs = block_number(first_block) - lane * b.per_lane;
  const int* permutation = lu.permutation + lane * n;

  for (int i = thread_in_block(); i < n; i += block_threads()) {
    x[i] = b.entry(lane, rhs, b.transposed ? i : permutation[i]);
  }
  __syncthreads();

  const Substitution<T, Warps> solve{lu.at(lane, 0, 0), n, lu.row_stride, b.transposed, scratch, x};
  const int bands = ceil_div(n, kWarp);
#pragma unroll 1
  for (int step = 0; step < 2 * bands; ++step) {
    solve.solve_band(kWarp * (step < bands ? step : 2 * bands - 1 - step), step < bands);
  }

  const bool failed = lu.status[lane].reason != Reason::none;
  for (int i = thread_in_block(); i < n; i += block_threads()) {
    b.entry(lane, rhs, b.transposed ? permutation[i] : i) = failed ? not_a_number<T>() : x[i];
  }
}

template <class T, int Warps>
void launch_solve(CUstream_st* stream, const Factors<T>& lu, const RightHandSides<T>& b) {
  const Grid grid{lu.lanes * b.per_lane, Warps * kWarp, lu.n * sizeof(T),
                  sizeof(typename Substitution<T, Warps>::Scratch)};
  launch(solve_kernel<T, Warps>, grid, stream, lu, b);
}

}  // namespace

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& lu, const RightHandSides<T>& b) {
  const auto launcher = lu.n <= 320   ? launch_solve<T, 4>
                        : lu.n <= 640 ? launch_solve<T, 16>
                                      : launch_solve<T, 32>;
  launcher(stream, lu, b);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_solve(CUstream_st*, const Factors<T>&, const RightHandSides<T>&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda::blocked

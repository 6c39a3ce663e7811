// sparse/fallback.hpp on the GPU.
//
// Mapping: in both kernels a block per line of the cache, which takes its lanes in turn.
// Layout:  a lane's matrix lies in its own slots, in the order of the fallback's inputs.
// Limit:   latency. These lanes are meant to be rare, and a batch without any costs two empty launches.
#include "sparse/fallback.hpp"

#include "sparse/cuda/columns.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

constexpr Factorisation kPivoting = Factorisation::pivoting_lu;

template <class T, class Action>
__device__ __forceinline__ void for_each_fallen(const Factors<T>& factors, Index line, Index lines,
                                                const Action& action) {
  for (Index first = line; first < factors.lanes; first += kWarp * lines) {
    const Index own = first + thread_in_warp() * lines;
    unsigned fallen = __ballot_sync(kWholeWarp, own < factors.lanes && factors.status[own].fell_back);
    __syncthreads();  // The action may rewrite a status.
    for (; fallen != 0; fallen &= fallen - 1) {
      action(first + (__ffs(static_cast<int>(fallen)) - 1) * lines);
      __syncthreads();
    }
  }
}

template <class T>
__device__ __forceinline__ auto kept_matrix(const Layout& layout, const T* inputs) {
  const auto input = [inputs](int p) { return inputs[p]; };
  return KeptMatrix<WarpTeam, T, decltype(input)>{{}, layout, input};
}

template <bool OnChip, class T>
__device__ __forceinline__ LaneStatus factor_kept(const Factors<T>& factors, const Fallback<T>& fallback,
                                                  Index line, Index lane) {
  const Factors<T>& cache = fallback.cache;
  const auto kept = kept_matrix(cache.layout, factors.slots(lane));
  if (warp_in_block() == 0)
    kept.equilibrate(cache.slots(line) + cache.layout.row_scales(), cache.scratch(line));
  const LaneStatus status = factor_lane<kPivoting, OnChip>(cache, line, kept.input, Tolerances<T>{});
  if (thread_in_block() == 0) fallback.tags[line] = lane;
  return status;
}

/// Returns the first of the caller's columns, in pivot order, that is not finite, or -1.
template <class T>
__device__ __forceinline__ int keep_matrix(const Matrices<T>& a, const Layout& layout, Index lane,
                                           T* inputs) {
  int& first_bad = dynamic_shared<SharedStorage<kPivoting, T>>()->counter;
  if (thread_in_block() == 0) first_bad = layout.n;
  __syncthreads();
  for (int j = warp_in_block(); j < layout.n; j += block_threads() / kWarp) {
    for (int p = layout.input_starts[j] + thread_in_warp(); p < layout.input_starts[j + 1]; p += kWarp) {
      inputs[p] = layout.sources[p].read(a, lane);
      if (!is_finite(inputs[p])) atomicMin(&first_bad, j);
    }
  }
  __syncthreads();
  const int step = first_bad;
  __syncthreads();
  return step < layout.n ? layout.column_order[step] : -1;
}

template <bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp)
    factor_kernel(Index first_block, Matrices<T> a, Factors<T> factors, Fallback<T> fallback) {
  const Index line = block_number(first_block);
  const Layout& layout = fallback.cache.layout;
  for_each_fallen(factors, line, fallback.cache.lanes, [&](Index lane) {
    const int bad_column = keep_matrix(a, layout, lane, factors.slots(lane));
    const LaneStatus status = bad_column >= 0 || layout.slots == 0
                                  ? unpivoted_status(bad_column)
                                  : factor_kept<OnChip>(factors, fallback, line, lane);
    if (thread_in_block() != 0) return;
    factors.status[lane] = status;
    *fallback.needed = 1;
  });
}

template <bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp)
    solve_kernel(Index first_block, Factors<T> factors, Fallback<T> fallback, RightHandSides<T> b) {
  if (*fallback.needed == 0) return;
  const Index line = block_number(first_block);
  const Factors<T>& cache = fallback.cache;
  T* const solution =
      fallback.solutions + (line * cache.block.warps + warp_in_block()) * cache.layout.unknowns;
  for_each_fallen(factors, line, cache.lanes, [&](Index lane) {
    if (factors.status[lane].reason != Reason::none) return;
    if (fallback.tags[line] != lane) factor_kept<OnChip>(factors, fallback, line, lane);
    for (Index rhs = warp_in_block(); rhs < b.per_lane; rhs += cache.block.warps) {
      const auto vector = [&](int row) -> T& { return b.entry(lane, rhs, row); };
      kept_matrix(cache.layout, factors.slots(lane))
          .solve(columns_of<kPivoting, OnChip>(cache, line), b.transposed, vector, solution);
    }
  });
}

template <class T>
Grid grid_for(const Factors<T>& cache) {
  return {cache.lanes, cache.block.warps * kWarp, shared_bytes<kPivoting>(cache, cache.block.warps)};
}

}  // namespace

template <class T>
void enqueue_fallback_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                             const Fallback<T>& fallback) {
  check(cudaMemsetAsync(fallback.needed, 0, sizeof(int), stream), "clearing a flag");
  launch(fallback.cache.block.vectors_on_chip ? factor_kernel<true, T> : factor_kernel<false, T>,
         grid_for(fallback.cache), stream, a, factors, fallback);
}

template <class T>
void enqueue_fallback_solve(CUstream_st* stream, const Factors<T>& factors, const Fallback<T>& fallback,
                            const RightHandSides<T>& b) {
  launch(fallback.cache.block.vectors_on_chip ? solve_kernel<true, T> : solve_kernel<false, T>,
         grid_for(fallback.cache), stream, factors, fallback, b);
}

#define LANEWISE_INSTANTIATE(T)                                                              \
  template void enqueue_fallback_factor(CUstream_st*, const Matrices<T>&, const Factors<T>&, \
                                        const Fallback<T>&);                                 \
  template void enqueue_fallback_solve(CUstream_st*, const Factors<T>&, const Fallback<T>&,  \
                                       const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

// Partial pivoting for the lanes that the shared pivots do not suit. See fallback_places.
//
// Mapping: in both kernels a block per place, which takes its lanes in turn.
// Layout:  a lane's matrix lies in its own slots, in the order of the fallback's inputs.
// Limit:   latency. These lanes are meant to be rare, and a batch without any costs two empty launches.
#include "sparse/backends.hpp"
#include "sparse/cuda/team.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

template <class T, class Action>
__device__ __forceinline__ void for_each_fallen(const Factors<T>& factors, Index place, Index places,
                                                const Action& action) {
  for (Index first = place; first < factors.lanes; first += kWarp * places) {
    const Index own = first + thread_in_warp() * places;
    unsigned fallen = __ballot_sync(kWholeWarp, own < factors.lanes && factors.status[own].fell_back);
    __syncthreads();  // The action may rewrite a status.
    for (; fallen != 0; fallen &= fallen - 1) {
      action(first + (__ffs(static_cast<int>(fallen)) - 1) * places);
      __syncthreads();
    }
  }
}

template <bool OnChip, class T>
__device__ __forceinline__ LaneStatus factor_saved(const Factors<T>& factors, const Fallback<T>& fallback,
                                                   Index place, Index lane) {
  const T* const saved = factors.slots(lane);
  const LaneStatus status =
      factor_lane<Rule::pivot, OnChip>(fallback.places, place, [&](int p) { return saved[p]; }, Limits<T>{});
  if (thread_in_block() == 0) fallback.residents[place] = lane;
  return status;
}

/// Returns the first of the caller's columns, in pivot order, that is not finite, or -1.
template <class T>
__device__ __forceinline__ int save_matrix(const Matrices<T>& a, const Layout& layout, Index lane, T* saved) {
  int& first_bad = dynamic_shared<Board<T>>()->finished;
  if (thread_in_block() == 0) first_bad = layout.n;
  __syncthreads();
  for (int j = warp_in_block(); j < layout.n; j += block_threads() / kWarp) {
    for (int p = layout.input_starts[j] + thread_in_warp(); p < layout.input_starts[j + 1]; p += kWarp) {
      saved[p] = layout.sources[p].read(a, lane);
      if (!is_finite(saved[p])) atomicMin(&first_bad, j);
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
  const Index place = block_number(first_block);
  const Layout& layout = fallback.places.layout;
  for_each_fallen(factors, place, fallback.places.lanes, [&](Index lane) {
    const int bad_column = save_matrix(a, layout, lane, factors.slots(lane));
    const LaneStatus status = bad_column >= 0 || layout.slots == 0
                                  ? unpivoted_status(bad_column)
                                  : factor_saved<OnChip>(factors, fallback, place, lane);
    if (thread_in_block() != 0) return;
    factors.status[lane] = status;
    *fallback.needed = 1;
  });
}

template <bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp)
    solve_kernel(Index first_block, Factors<T> factors, Fallback<T> fallback, RightHandSides<T> b) {
  if (*fallback.needed == 0) return;
  const Index place = block_number(first_block);
  for_each_fallen(factors, place, fallback.places.lanes, [&](Index lane) {
    if (factors.status[lane].reason != Reason::none) return;
    if (fallback.residents[place] != lane) factor_saved<OnChip>(factors, fallback, place, lane);
    for (Index member = warp_in_block(); member < b.per_lane; member += fallback.places.crew.warps) {
      const GivenVector<T> given(b.vectors, lane * b.per_lane + member);
      solve_vector<Rule::pivot, OnChip>(fallback.places, place, given, b.transposed);
    }
  });
}

template <class T>
Grid grid_for(const Factors<T>& places) {
  return {places.lanes, places.crew.warps * kWarp, shared_bytes(places, places.crew.warps)};
}

}  // namespace

template <class T>
void enqueue_fallback_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                             const Fallback<T>& fallback) {
  check(cudaMemsetAsync(fallback.needed, 0, sizeof(int), stream), "clearing a flag");
  launch(fallback.places.crew.on_chip ? factor_kernel<true, T> : factor_kernel<false, T>,
         grid_for(fallback.places), stream, a, factors, fallback);
}

template <class T>
void enqueue_fallback_solve(CUstream_st* stream, const Factors<T>& factors, const Fallback<T>& fallback,
                            const RightHandSides<T>& b) {
  launch(fallback.places.crew.on_chip ? solve_kernel<true, T> : solve_kernel<false, T>,
         grid_for(fallback.places), stream, factors, fallback, b);
}

#define LANEWISE_INSTANTIATE(T)                                                              \
  template void enqueue_fallback_factor(CUstream_st*, const Matrices<T>&, const Factors<T>&, \
                                        const Fallback<T>&);                                 \
  template void enqueue_fallback_solve(CUstream_st*, const Factors<T>&, const Fallback<T>&,  \
                                       const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

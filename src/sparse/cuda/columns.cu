// The kernels that take any rule and any size.
#include "sparse/cuda/team.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

// Mapping: a block per lane, and a warp per column. See ColumnTeam.
// Layout:  a column is spread out in the warp's vector. Finished steps are read back through the L1 cache.
// Limit:   instructions: a step of a column costs a warp about thirty, however few entries it has.
template <Rule R, bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp, 2)
    factor_kernel(Index first_block, Matrices<T> a, Factors<T> factors, Limits<T> limits) {
  const Index lane = block_number(first_block);
  const auto read = [&](int p) { return factors.layout.sources[p].read(a, lane); };
  const LaneStatus status = factor_lane<R, OnChip>(factors, lane, read, limits);
  if (thread_in_block() == 0) factors.status[lane] = status;
}

// Mapping: a block per lane, whose warps share out its right-hand sides.
// Layout:  reads the slots column by column.
// Limit:   the latency of each column.
template <Rule R, bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp, 2)
    solve_kernel(Index first_block, Factors<T> factors, RightHandSides<T> b) {
  const Index lane = block_number(first_block);
  const LaneStatus status = factors.status[lane];
  for (Index member = warp_in_block(); member < b.per_lane; member += block_threads() / kWarp) {
    const GivenVector<T> given(b.vectors, lane * b.per_lane + member);
    if (given.admit(status, factors.layout.n)) solve_vector<R, OnChip>(factors, lane, given, b.transposed);
  }
}

/// Calls `visit.operator()<rule, on_chip>()`.
template <class T, class Visit>
void with_variant(const Factors<T>& factors, const Visit& visit) {
  const auto with_rule = [&]<Rule R>() {
    factors.crew.on_chip ? visit.template operator()<R, true>() : visit.template operator()<R, false>();
  };
  if (factors.layout.rule == Rule::eliminate) with_rule.template operator()<Rule::eliminate>();
  if (factors.layout.rule == Rule::cholesky) with_rule.template operator()<Rule::cholesky>();
  if (factors.layout.rule == Rule::reflect) with_rule.template operator()<Rule::reflect>();
}

}  // namespace

template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors, Limits<T> limits) {
  const Grid grid{factors.lanes, factors.crew.warps * kWarp, shared_bytes(factors, factors.crew.warps)};
  with_variant(factors, [&]<Rule R, bool OnChip>() {
    launch(factor_kernel<R, OnChip, T>, grid, stream, a, factors, limits);
  });
}

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& factors, const RightHandSides<T>& b) {
  const int warps = static_cast<int>(std::min<Index>(b.per_lane, factors.crew.warps));
  const Grid grid{factors.lanes, warps * kWarp, shared_bytes(factors, warps)};
  with_variant(factors,
               [&]<Rule R, bool OnChip>() { launch(solve_kernel<R, OnChip, T>, grid, stream, factors, b); });
}

#define LANEWISE_INSTANTIATE(T)                                                                 \
  template void enqueue_factor(CUstream_st*, const Matrices<T>&, const Factors<T>&, Limits<T>); \
  template void enqueue_solve(CUstream_st*, const Factors<T>&, const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

// The kernels that take any factorisation and any size.
#include "sparse/cuda/columns.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

constexpr int kBlocksPerSm = 2;

// Mapping: a block per lane, and a warp per column. See WarpPipeline.
// Layout:  a column is scattered in the warp's vector. Finished steps are read back through the L1 cache.
// Limit:   instructions: a step of a column costs a warp about thirty, however few entries it has.
template <Factorisation F, bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp, kBlocksPerSm)
    factor_kernel(Index first_block, Matrices<T> a, Factors<T> factors, Tolerances<T> tolerances) {
  const Index lane = block_number(first_block);
  const auto read = [&](int p) { return factors.layout.sources[p].read(a, lane); };
  const LaneStatus status = factor_lane<F, OnChip>(factors, lane, read, tolerances);
  if (thread_in_block() == 0) factors.status[lane] = status;
}

// Mapping: a block per lane, whose warps share out its right-hand sides.
// Layout:  reads the slots column by column.
// Limit:   the latency of each column.
template <Factorisation F, bool OnChip, class T>
__global__ void __launch_bounds__(kMostWarps* kWarp, kBlocksPerSm)
    solve_kernel(Index first_block, Factors<T> factors, RightHandSides<T> b) {
  const Index lane = block_number(first_block);
  const LaneStatus status = factors.status[lane];
  for (Index rhs = warp_in_block(); rhs < b.per_lane; rhs += block_threads() / kWarp) {
    const Index vector = lane * b.per_lane + rhs;
    if (!is_to_solve(b.vectors, vector, status)) continue;
    const auto given = b.vectors.lane(vector);
    columns_of<F, OnChip>(factors, lane)
        .solve(
            b.transposed, [&](int row) { return given[row]; }, [&](int row, T value) { given[row] = value; });
  }
}

/// Calls `visit.operator()<kind, on_chip>()`.
template <class T, class Visit>
void with_variant(const Factors<T>& factors, const Visit& visit) {
  const auto with_kind = [&]<Factorisation F>() {
    if (factors.layout.kind != F) return;
    factors.block.vectors_on_chip ? visit.template operator()<F, true>()
                                  : visit.template operator()<F, false>();
  };
  with_kind.template operator()<Factorisation::static_lu>();
  with_kind.template operator()<Factorisation::cholesky>();
  with_kind.template operator()<Factorisation::qr>();
}

}  // namespace

template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                    Tolerances<T> tolerances) {
  const int warps = factors.block.warps;
  with_variant(factors, [&]<Factorisation F, bool OnChip>() {
    launch(factor_kernel<F, OnChip, T>, {factors.lanes, warps * kWarp, shared_bytes<F>(factors, warps)},
           stream, a, factors, tolerances);
  });
}

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& factors, const RightHandSides<T>& b) {
  const int warps = static_cast<int>(std::min<Index>(b.per_lane, factors.block.warps));
  with_variant(factors, [&]<Factorisation F, bool OnChip>() {
    launch(solve_kernel<F, OnChip, T>, {factors.lanes, warps * kWarp, shared_bytes<F>(factors, warps)},
           stream, factors, b);
  });
}

#define LANEWISE_INSTANTIATE(T)                                                                     \
  template void enqueue_factor(CUstream_st*, const Matrices<T>&, const Factors<T>&, Tolerances<T>); \
  template void enqueue_solve(CUstream_st*, const Factors<T>&, const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

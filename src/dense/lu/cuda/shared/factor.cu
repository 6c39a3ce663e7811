// Picks the factor kernels' blocks for each n.
#include "dense/lu/cuda/shared/factor.cuh"

#include "dense/lu/cuda/shared/diagonal_factor.cuh"

namespace lanewise::detail::cuda::shared {

namespace {

// The fastest that were found on an H100, each for lanes up to the size in its name.
constexpr diagonal::Policy kDiagonal40{
    .threads = 64, .threads_per_row = 1, .blocks_per_sm = 16, .squares_in_flight = 2};
constexpr diagonal::Policy kDiagonal64{
    .threads = 64, .threads_per_row = 1, .blocks_per_sm = 8, .squares_in_flight = 4};
constexpr diagonal::Policy kDiagonal96{
    .threads = 192, .threads_per_row = 2, .blocks_per_sm = 4, .squares_in_flight = 2};
constexpr diagonal::Policy kDiagonal128{
    .threads = 256, .threads_per_row = 2, .blocks_per_sm = 2, .squares_in_flight = 4};
constexpr diagonal::Policy kDiagonal192{
    .threads = 384, .threads_per_row = 2, .blocks_per_sm = 1, .squares_in_flight = 4};

constexpr PivotingPolicy kPivoting64{.threads = 64, .panel_rows_per_thread = 2, .blocks_per_sm = 12};
constexpr PivotingPolicy kPivoting96{.threads = 128, .panel_rows_per_thread = 3, .blocks_per_sm = 4};
constexpr PivotingPolicy kPivoting128{.threads = 256, .panel_rows_per_thread = 4, .blocks_per_sm = 2};
constexpr PivotingPolicy kPivoting192{.threads = 256, .panel_rows_per_thread = 6, .blocks_per_sm = 1};

}  // namespace

template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, bool diagonal_first, const Factors& factors,
                    LaneStatus* status) {
  const int n = factors.n;
  if (diagonal_first) {
    const auto launcher = n <= 40    ? diagonal::launch_factor<kDiagonal40, T>
                          : n <= 64  ? diagonal::launch_factor<kDiagonal64, T>
                          : n <= 96  ? diagonal::launch_factor<kDiagonal96, T>
                          : n <= 128 ? diagonal::launch_factor<kDiagonal128, T>
                                     : diagonal::launch_factor<kDiagonal192, T>;
    launcher(stream, a, factors, status);
  }
  const auto launcher = n <= 64    ? launch_factor<kPivoting64, T>
                        : n <= 96  ? launch_factor<kPivoting96, T>
                        : n <= 128 ? launch_factor<kPivoting128, T>
                                   : launch_factor<kPivoting192, T>;
  launcher(stream, a, diagonal_first, factors, status);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_factor(CUstream_st*, const Matrices<T>&, bool, const Factors&, LaneStatus*);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda::shared

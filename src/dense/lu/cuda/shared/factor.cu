// Picks the factor kernels' blocks for each n.
#include "dense/lu/cuda/shared/factor.cuh"

#include "dense/lu/cuda/shared/diagonal_factor.cuh"

namespace lanewise::detail::cuda::shared {

template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, bool diagonal_first, const Factors& factors,
                    LaneStatus* status) {
  const int n = factors.n;
  if (diagonal_first) {
    const auto launcher = n <= 40    ? diagonal::launch_factor<64, 1, 16, 2, T>
                          : n <= 64  ? diagonal::launch_factor<64, 1, 8, 4, T>
                          : n <= 96  ? diagonal::launch_factor<192, 2, 4, 2, T>
                          : n <= 128 ? diagonal::launch_factor<256, 2, 2, 4, T>
                                     : diagonal::launch_factor<384, 2, 1, 4, T>;
    launcher(stream, a, factors, status);
  }
  const auto launcher = n <= 64    ? launch_factor<2, 64, 12, T>
                        : n <= 96  ? launch_factor<3, 128, 4, T>
                        : n <= 128 ? launch_factor<4, 256, 2, T>
                                   : launch_factor<6, 256, 1, T>;
  launcher(stream, a, diagonal_first, factors, status);
}

template void enqueue_factor(CUstream_st*, const Matrices<float>&, bool, const Factors&, LaneStatus*);
template void enqueue_factor(CUstream_st*, const Matrices<double>&, bool, const Factors&, LaneStatus*);

}  // namespace lanewise::detail::cuda::shared

// Picks the solve kernel for each n, storage and number of right-hand sides.
#include "dense/lu/cuda/shared/solve.cuh"

#include <lanewise/detail/short_double.hpp>

namespace lanewise::detail::cuda::shared {
namespace {

template <class T, class Stored, int Rows>
auto launcher_for(const RightHandSides<T>& b) {
  // Four rows of short factors do better with more warps than with more loads.
  constexpr bool kLean = Rows == 4 && sizeof(Stored) == 4;
  using Alone = SolveShape<Rows, 1, (kLean ? 64 : 128) / sizeof(Stored), Rows <= 2 || kLean ? 8 : 6>;
  return b.transposed      ? launch_solve<T, Stored, SolveShape<Rows, 1, 8, 4, true>>
         : b.per_lane == 1 ? launch_solve<T, Stored, Alone>
                           : launch_solve<T, Stored, SolveShape<Rows, 8, 8, Rows <= 3 ? 4 : 2>>;
}

template <class T, class Stored>
auto launcher_for(int n, const RightHandSides<T>& b) {
  // Short factors of small lanes arrive faster than a warp for each could take its steps.
  if constexpr (sizeof(Stored) == 4) {
    if (n <= 48 && b.per_lane == 1 && !b.transposed)
      return launch_solve<T, Stored, SolveShape<3, 1, 32, 8, false, 16>>;
  }
  return n <= 64    ? launcher_for<T, Stored, 2>(b)
         : n <= 96  ? launcher_for<T, Stored, 3>(b)
         : n <= 128 ? launcher_for<T, Stored, 4>(b)
                    : launcher_for<T, Stored, 6>(b);
}

}  // namespace

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors& factors, const RightHandSides<T>& b) {
  const auto launcher =
      factors.single ? launcher_for<T, Short<T>>(factors.n, b) : launcher_for<T, T>(factors.n, b);
  launcher(stream, factors, b);
}

template void enqueue_solve(CUstream_st*, const Factors&, const RightHandSides<float>&);
template void enqueue_solve(CUstream_st*, const Factors&, const RightHandSides<double>&);

}  // namespace lanewise::detail::cuda::shared

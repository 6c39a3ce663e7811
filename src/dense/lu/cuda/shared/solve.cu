// Picks the solve kernel for each n, storage and number of right-hand sides.
#include "dense/lu/cuda/shared/solve.cuh"

#include <lanewise/detail/short_double.hpp>

namespace lanewise::detail::cuda::shared {
namespace {

template <int Bands, class Stored>
struct OneVector : SolvePolicy<Bands> {
  /// Four bands of short factors do better with more warps than with more loads.
  static constexpr bool kLean = Bands == 4 && sizeof(Stored) == 4;
  static constexpr int kLoads = (kLean ? 64 : 128) / sizeof(Stored);
  static constexpr int kBlocks = Bands <= 2 || kLean ? 8 : 6;
};

template <int Bands>
struct ManyVectors : SolvePolicy<Bands> {
  static constexpr int kVectors = 8;
  static constexpr int kBlocks = Bands <= 3 ? 4 : 2;
};

template <int Bands>
struct Transposed : SolvePolicy<Bands> {
  static constexpr bool kTransposed = true;
};

/// Short factors of small lanes arrive faster than a warp for each could take its steps.
struct HalfWarp : SolvePolicy<3> {
  static constexpr int kLoads = 32;
  static constexpr int kBlocks = 8;
  static constexpr int kTeam = kWarp / 2;
};

template <class T, class Stored, int Bands>
auto launcher_for(const RightHandSides<T>& b) {
  return b.transposed      ? launch_solve<T, Stored, Transposed<Bands>>
         : b.per_lane == 1 ? launch_solve<T, Stored, OneVector<Bands, Stored>>
                           : launch_solve<T, Stored, ManyVectors<Bands>>;
}

template <class T, class Stored>
auto launcher_for(int n, const RightHandSides<T>& b) {
  if constexpr (sizeof(Stored) == 4) {
    if (n <= HalfWarp::kRows * HalfWarp::kTeam && b.per_lane == 1 && !b.transposed)
      return launch_solve<T, Stored, HalfWarp>;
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

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_solve(CUstream_st*, const Factors&, const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda::shared

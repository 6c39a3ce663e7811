// Builds the kernels for each instruction set, which Highway does by including this file again.
#include "dense/lu/cpu/tiled/kernels.hpp"

#include <numeric>

#include "dense/lu/cpu/targets.hpp"
#include "runtime/cpu/memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/lu/cpu/tiled/kernels.cpp"
#include <hwy/foreach_target.h>

#include "dense/lu/cpu/tiled/factor-inl.hpp"
#include "dense/lu/cpu/tiled/solve-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class T>
LaneStatus factor_lane(const LaneFactors<T>& factors, const Matrices<T>& a, Index lane, int* pivots) {
  const auto [n, lu, permutation] = factors;
  RecursiveLu<T> padded(n, next_cache_line(lu), pivots);
  padded.read(a, lane);
  LaneStatus status = padded.factor();
  if (status.reason == Reason::none) status = padded.check_growth(a, lane);
  std::iota(permutation, permutation + n, 0);
  if (status.reason == Reason::none) {
    padded.write(lu);
    for (Index k = 0; k < n; ++k) std::swap(permutation[k], permutation[pivots[k]]);
  } else {
    std::fill_n(lu, n * n, std::numeric_limits<T>::quiet_NaN());
  }
  return status;
}

template <class T>
void solve_lane(const LaneFactors<T>& factors, const RightHandSides<T>& b, Index lane, T* x) {
  const auto [n, lu, permutation] = factors;
  const Index stride = b.vectors.entry_stride;
  const Substitution<T> substitution(n, lu, x);
  for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
    T* vector = &b.entry(lane, rhs, 0);
    if (b.transposed) {
      for (Index i = 0; i < n; ++i) x[i] = vector[i * stride];
      substitution.solve_transposed();
      for (Index i = 0; i < n; ++i) vector[permutation[i] * stride] = x[i];
    } else {
      store(splat<T>(0), x, (n - 1) / kWidth<T>);
      for (Index i = 0; i < n; ++i) x[i] = vector[permutation[i] * stride];
      substitution.solve();
      for (Index i = 0; i < n; ++i) vector[i * stride] = x[i];
    }
  }
}

template <class T>
LaneKernels<T> lane_kernels(Index n) {
  return {RecursiveLu<T>::room(n) - n * n + kCacheLine / Index{sizeof(T)}, factor_lane<T>, solve_lane<T>};
}

#if LANEWISE_ALL_SCALARS
LaneKernels<float> float_lane_kernels(Index n) { return lane_kernels<float>(n); }
#endif
LaneKernels<double> double_lane_kernels(Index n) { return lane_kernels<double>(n); }

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail::cpu {

#if LANEWISE_ALL_SCALARS
HWY_EXPORT(float_lane_kernels);

template <>
LaneKernels<float> lane_kernels_for(Index n) {
  return HWY_DYNAMIC_DISPATCH(float_lane_kernels)(n);
}
#endif

HWY_EXPORT(double_lane_kernels);

template <>
LaneKernels<double> lane_kernels_for(Index n) {
  return HWY_DYNAMIC_DISPATCH(double_lane_kernels)(n);
}

}  // namespace lanewise::detail::cpu
#endif

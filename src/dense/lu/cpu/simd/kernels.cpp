// Builds the kernels for each instruction set, which Highway does by including this file again.
#include "dense/lu/cpu/simd/kernels.hpp"

#include "dense/lu/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/lu/cpu/simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include "dense/lu/cpu/simd/blocked-inl.hpp"
#include "dense/lu/cpu/simd/tiny-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// Past 4, unrolling pays only where exchanges have mask registers.
inline constexpr Index kLargestTiny = HWY_TARGET == HWY_AVX3 ? 8 : 4;

template <class T, class Stored = T, Index N = 1>
PackKernels<T> pack_kernels(Index n) {
  if constexpr (N > kLargestTiny) {
    return BlockedLu<T, Stored>::kernels(n);
  } else {
    return n == N ? TinyLu<T, Stored, N>::kernels() : pack_kernels<T, Stored, N + 1>(n);
  }
}

#if LANEWISE_ALL_SCALARS
PackKernels<float> float_pack_kernels(const Problem& problem) { return pack_kernels<float>(problem.n); }
#endif

PackKernels<double> double_pack_kernels(const Problem& problem) {
  if (problem.factors == Precision::single) return pack_kernels<double, ShortDouble>(problem.n);
  return pack_kernels<double>(problem.n);
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::detail::cpu {

#if LANEWISE_ALL_SCALARS
HWY_EXPORT(float_pack_kernels);

template <>
PackKernels<float> pack_kernels_for(const Problem& problem) {
  return HWY_DYNAMIC_DISPATCH(float_pack_kernels)(problem);
}
#endif

HWY_EXPORT(double_pack_kernels);

template <>
PackKernels<double> pack_kernels_for(const Problem& problem) {
  return HWY_DYNAMIC_DISPATCH(double_pack_kernels)(problem);
}

}  // namespace lanewise::detail::cpu
#endif

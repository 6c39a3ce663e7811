// The least that host code and kernels share. NVRTC has no standard library, so nothing here needs one.
#pragma once

#include <lanewise/export.h>

// As LANEWISE_ANYWHERE, for a function that must also be inlined. On the host that is left to `flatten`,
// which GCC may fail to apply to what a forced function calls, such as a user's model.
#ifdef __CUDA_ARCH__
#define LANEWISE_PORTABLE LANEWISE_ANYWHERE __forceinline__
#else
#define LANEWISE_PORTABLE LANEWISE_ANYWHERE inline
#endif

namespace lanewise::detail {

inline constexpr int kWarp = 32;

template <class A, class B>
inline constexpr bool kSame = false;
template <class A>
inline constexpr bool kSame<A, A> = true;

template <class Integer>
LANEWISE_PORTABLE constexpr Integer ceil_div(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
LANEWISE_PORTABLE constexpr Integer round_up(Integer count, Integer step) {
  return ceil_div(count, step) * step;
}

}  // namespace lanewise::detail

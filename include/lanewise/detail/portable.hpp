#pragma once

// Marks the small functions that host code and kernels share.
#ifdef __CUDACC__
#define LANEWISE_PORTABLE __host__ __device__ __forceinline__
#else
#define LANEWISE_PORTABLE inline
#endif

namespace lanewise::detail {

inline constexpr int kWarp = 32;

template <class Integer>
LANEWISE_PORTABLE constexpr Integer ceil_div(Integer count, Integer step) {
  return (count + step - 1) / step;
}

template <class Integer>
LANEWISE_PORTABLE constexpr Integer round_up(Integer count, Integer step) {
  return ceil_div(count, step) * step;
}

}  // namespace lanewise::detail

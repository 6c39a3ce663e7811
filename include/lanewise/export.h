/* Marks what a shared build exports, and what kernels may call. */
#pragma once

#define LANEWISE_API __attribute__((visibility("default")))

/* For a function that both the host and a kernel call. Kernels inline it, so its arrays can stay in
 * registers. */
#if defined(__CUDA_ARCH__)
#pragma nv_diag_suppress 2473 /* That the attribute is ignored on a function that is not inline. */
#define LANEWISE_ANYWHERE __host__ __device__ __attribute__((always_inline))
#elif defined(__CUDACC__)
#define LANEWISE_ANYWHERE __host__ __device__
#else
#define LANEWISE_ANYWHERE
#endif

#ifdef __cplusplus
#define LANEWISE_BEGIN_C_API \
  extern "C" {               \
  _Pragma("GCC visibility push(default)")
#define LANEWISE_END_C_API      \
  _Pragma("GCC visibility pop") \
  }
/* C may pass any int, which C++ may only look at if the enumeration can hold it. */
#define LANEWISE_C_ENUM enum : int
#else
#define LANEWISE_BEGIN_C_API _Pragma("GCC visibility push(default)")
#define LANEWISE_END_C_API _Pragma("GCC visibility pop")
#define LANEWISE_C_ENUM enum
#endif

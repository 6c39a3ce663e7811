// The double-precision tensor cores, which GPUs have from Ampere on.
#pragma once

#include <lanewise/kernel/detail/pair.cuh>

namespace lanewise::detail::cuda {

#if __CUDA_ARCH__ >= 800
inline constexpr bool kHasTensorCores = true;
#else
inline constexpr bool kHasTensorCores = false;
#endif

/// C (8 x 8) += A (8 x 4) * B (4 x 8) across a warp, in IEEE arithmetic.
/// Thread 4g + q holds A(g, q), B(q, g), and C(g, 2q) with C(g, 2q + 1).
__device__ __forceinline__ void tensor_multiply_add(Pair<double>& c, double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(c.x), "+d"(c.y)
               : "d"(a), "d"(b));
}

/// Two products over 8 terms that share B: upper += A*B and lower += A'*B. A thread holds a pair of terms of
/// each operand. Hopper does all of it in one instruction.
__device__ __forceinline__ void tensor_multiply_add(Pair<double>& upper, Pair<double>& lower, Pair<double> a,
                                                    Pair<double> a_lower, Pair<double> b) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
      : "d"(a.x), "d"(a_lower.x), "d"(a.y), "d"(a_lower.y), "d"(b.x), "d"(b.y));
#else
  tensor_multiply_add(upper, a.x, b.x);
  tensor_multiply_add(lower, a_lower.x, b.x);
  tensor_multiply_add(upper, a.y, b.y);
  tensor_multiply_add(lower, a_lower.y, b.y);
#endif
}

}  // namespace lanewise::detail::cuda

// Exchanges and reductions, in which a whole warp takes part. Every thread gets the result.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/kernel/detail/threads.cuh>

namespace lanewise::detail::cuda {

template <class T>
__device__ __forceinline__ T from_thread(T value, int thread) {
  if constexpr (kIsComplex<T>) {
    return {from_thread(value.re, thread), from_thread(value.im, thread)};
  } else {
    return __shfl_sync(kWholeWarp, value, thread);
  }
}

/// The same pointer into shared memory, in a register. On Hopper the compiler would otherwise derive it
/// from a special register again and again, and wait for that each time.
template <class T>
__device__ __forceinline__ T* pinned(T* shared) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  return static_cast<T*>(__cvta_shared_to_generic(from_thread(address, 0)));
}

/// warp_in_block(), in a form that tells the compiler that no branch on it splits a warp.
__device__ __forceinline__ int uniform_warp_in_block() { return from_thread(warp_in_block(), 0); }

/// Over each aligned group of `width` threads, which is a power of two.
__device__ __forceinline__ int warp_max(int value, int width = kWarp) {
#if __CUDA_ARCH__ >= 800
  if (width == kWarp) return __reduce_max_sync(kWholeWarp, value);
#endif
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    if (distance < width) value = max(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  return value;
}

/// Over the whole block. `of_warps` is shared memory, which needs another barrier before its next use.
__device__ __forceinline__ int block_max(int value, int* of_warps) {
  value = warp_max(value);
  if (thread_in_warp() == 0) of_warps[warp_in_block()] = value;
  __syncthreads();
  return warp_max(thread_in_warp() * kWarp < block_threads() ? of_warps[thread_in_warp()] : value);
}

/// Over groups, as warp_max.
template <class T>
__device__ __forceinline__ T warp_sum(T value, int width = kWarp) {
  if constexpr (kIsComplex<T>) {
    return {warp_sum(value.re, width), warp_sum(value.im, width)};
  } else {
#pragma unroll
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      if (distance < width) value += __shfl_xor_sync(kWholeWarp, value, distance);
    }
    return value;
  }
}

}  // namespace lanewise::detail::cuda

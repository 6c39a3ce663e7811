// Exchanges and reductions, in which a whole warp takes part. Every thread gets the result.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/detail/team.hpp>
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
__device__ __forceinline__ T* in_register(T* shared) {
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  return static_cast<T*>(__cvta_shared_to_generic(from_thread(address, 0)));
}

/// warp_in_block(), in a form that tells the compiler that no branch on it splits a warp.
__device__ __forceinline__ int uniform_warp_in_block() { return from_thread(warp_in_block(), 0); }

template <class T>
__device__ __forceinline__ T from_partner(T value, int distance, unsigned mask) {
  if constexpr (kIsComplex<T>) {
    return {from_partner(value.re, distance, mask), from_partner(value.im, distance, mask)};
  } else {
    return __shfl_xor_sync(mask, value, distance);
  }
}

/// Over each aligned group of `width` threads, which is a power of two. `mask` names the threads that call.
template <class T, class Combine>
__device__ __forceinline__ T warp_reduce(T value, Combine combine, int width = kWarp,
                                         unsigned mask = kWholeWarp) {
#if __CUDA_ARCH__ >= 800
  if constexpr (kSame<T, int> && kSame<Combine, Max>) {
    if (width == kWarp) return __reduce_max_sync(kWholeWarp, value);
  }
#endif
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    if (distance < width) value = combine(value, from_partner(value, distance, mask));
  }
  return value;
}

__device__ __forceinline__ int warp_max(int value, int width = kWarp) {
  return warp_reduce(value, Max{}, width);
}

template <class T>
__device__ __forceinline__ T warp_sum(T value, int width = kWarp) {
  return warp_reduce(value, Sum{}, width);
}

/// Over the whole block. `of_warps` is shared memory, which needs another barrier before its next use.
__device__ __forceinline__ int block_max(int value, int* of_warps) {
  value = warp_max(value);
  if (thread_in_warp() == 0) of_warps[warp_in_block()] = value;
  __syncthreads();
  return warp_max(thread_in_warp() * kWarp < block_threads() ? of_warps[thread_in_warp()] : value);
}

struct WarpTeam {
  __device__ __forceinline__ static int rank() { return thread_in_warp(); }
  __device__ __forceinline__ static constexpr int size() { return kWarp; }
  __device__ __forceinline__ static void sync() { __syncwarp(); }

  template <class T, class Combine>
  __device__ __forceinline__ static T reduce(T value, Combine combine) {
    return warp_reduce(value, combine);
  }
};

/// Over a block of so many warps. `of_warps` is shared memory, which is free again when the call returns.
template <int MostWarps, class T, class Combine>
__device__ __forceinline__ T block_reduce(T value, Combine combine, T* of_warps, int warps = MostWarps) {
  value = warp_reduce(value, combine);
  if (thread_in_warp() == 0) of_warps[warp_in_block()] = value;
  __syncthreads();
  value = of_warps[0];
  for (int warp = 1; warp < MostWarps; ++warp) {
    if (warp < warps) value = combine(value, of_warps[warp]);
  }
  __syncthreads();
  return value;
}

template <int Threads>
struct BlockTeam {
  double* of_warps;  ///< Shared memory, with an entry for each warp.

  __device__ __forceinline__ static int rank() { return thread_in_block(); }
  __device__ __forceinline__ static constexpr int size() { return Threads; }
  __device__ __forceinline__ static void sync() { __syncthreads(); }

  template <class T, class Combine>
  [[nodiscard]] __device__ __forceinline__ T reduce(T value, Combine combine) const {
    static_assert(sizeof(T) <= sizeof(double));
    return block_reduce<Threads / kWarp>(value, combine, reinterpret_cast<T*>(of_warps));
  }
};

}  // namespace lanewise::detail::cuda

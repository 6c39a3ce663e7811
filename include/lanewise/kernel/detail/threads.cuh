// Where a thread is in its block, and the block's shared memory.
#pragma once

#include <lanewise/detail/portable.hpp>

namespace lanewise::detail::cuda {

inline constexpr unsigned kWholeWarp = 0xffffffffU;

extern __shared__ __align__(16) unsigned char shared_memory[];

/// The block's dynamic shared memory.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  return reinterpret_cast<T*>(shared_memory);
}

__device__ __forceinline__ int block_threads() { return static_cast<int>(blockDim.x); }
__device__ __forceinline__ int thread_in_block() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int thread_in_warp() { return thread_in_block() % kWarp; }
__device__ __forceinline__ int warp_in_block() { return thread_in_block() / kWarp; }

}  // namespace lanewise::detail::cuda

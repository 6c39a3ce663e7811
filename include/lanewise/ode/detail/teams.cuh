// Teams that reduce values of any type, and whose neighbours may be anywhere else in the program.
#pragma once

#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::ode::detail {

using namespace lanewise::detail;

/// An aligned run of threads in a warp. Its size is a power of two.
class PartOfWarp {
 public:
  __device__ __forceinline__ explicit PartOfWarp(int threads)
      : size_(threads), mask_(cuda::kWholeWarp >> (kWarp - threads) << (cuda::thread_in_warp() & -threads)) {}

  [[nodiscard]] __device__ __forceinline__ int rank() const { return cuda::thread_in_block() & (size_ - 1); }
  [[nodiscard]] __device__ __forceinline__ int size() const { return size_; }
  __device__ __forceinline__ void sync() const { __syncwarp(mask_); }

  template <class T, class Combine>
  [[nodiscard]] __device__ __forceinline__ T reduce(T value, Combine combine) const {
    return cuda::warp_reduce(value, combine, size_, mask_);
  }

 private:
  int size_;
  unsigned mask_;
};

template <int Threads>
struct WholeBlock {
  double* of_warps;  ///< Shared memory, with an entry for each warp.

  __device__ __forceinline__ static int rank() { return cuda::thread_in_block(); }
  __device__ __forceinline__ static constexpr int size() { return Threads; }
  __device__ __forceinline__ static void sync() { __syncthreads(); }

  template <class T, class Combine>
  [[nodiscard]] __device__ __forceinline__ T reduce(T value, Combine combine) const {
    value = cuda::warp_reduce(value, combine);
    if (cuda::thread_in_warp() == 0) of_warps[cuda::warp_in_block()] = value;
    sync();
    value = static_cast<T>(of_warps[0]);
    for (int warp = 1; warp < Threads / kWarp; ++warp) value = combine(value, static_cast<T>(of_warps[warp]));
    sync();
    return value;
  }
};

}  // namespace lanewise::ode::detail

#pragma once

#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::detail::cuda {

/// A thread's number in a block of any shape. Each run of 32 is a warp.
__device__ __forceinline__ int rank_in_block() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

/// An aligned run of `Threads` threads in a warp. It names only itself in shuffles and syncs, so the warp's
/// other teams may be anywhere else in the program.
template <int Threads>
class SubwarpTeam {
 public:
  __device__ __forceinline__ explicit SubwarpTeam(unsigned in_block)
      : rank_(static_cast<int>(in_block % Threads)),
        mask_(kWholeWarp >> (kWarp - Threads) << in_block % kWarp / Threads * Threads) {}

  [[nodiscard]] __device__ __forceinline__ int rank() const { return rank_; }
  __device__ __forceinline__ static constexpr int size() { return Threads; }
  __device__ __forceinline__ void sync() const { __syncwarp(mask_); }

  template <class T, class Combine>
  [[nodiscard]] __device__ __forceinline__ T reduce(T value, Combine combine) const {
    return warp_reduce(value, combine, Threads, mask_);
  }

  /// The value that thread `from` of the team passes.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T fetch(T value, int from) const {
    if constexpr (kIsComplex<T>) {
      return {fetch(value.re, from), fetch(value.im, from)};
    } else {
      return Threads == 1 ? value : __shfl_sync(mask_, value, from, Threads);
    }
  }

  /// Thread t gets the largest of all threads' keys[t]. Each round halves the keys that a thread holds.
  [[nodiscard]] __device__ __forceinline__ int largest_of_own(int (&keys)[Threads]) const {
#pragma unroll
    for (int half = Threads / 2; half > 0; half /= 2) {
      const bool upper = (rank_ & half) != 0;
#pragma unroll
      for (int k = 0; k < Threads / 2; ++k) {
        if (k >= half) continue;
        const int low = keys[k];
        const int high = keys[k + half];
        keys[k] = max(upper ? high : low, from_partner(upper ? low : high, half, mask_));
      }
    }
    return keys[0];
  }

 private:
  int rank_;
  unsigned mask_;
};

}  // namespace lanewise::detail::cuda

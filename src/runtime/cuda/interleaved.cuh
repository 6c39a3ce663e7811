// Lanes that share a warp, move in step, and are interleaved in its shared memory.
#pragma once

#include <lanewise/kernel/detail/warp.cuh>

#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::cuda {

/// The Team of one such lane. Neighbouring threads have the same rank in neighbouring lanes, so a warp that
/// reads a run of entries in each lane reads one run of memory. Lanes past the batch's end repeat its last.
template <int Threads>
struct InterleavedTeam {
  static constexpr int kLanes = kWarp / Threads;

  Index pack;  ///< The number of the warp.
  int place;   ///< Among its lanes.
  Index lane;
  bool has_lane;

  __device__ __forceinline__ InterleavedTeam(Index first_block, Index lanes)
      : pack(thread_number(first_block) / kWarp),
        place(thread_in_warp() % kLanes),
        lane(std::min(pack * kLanes + place, lanes - 1)),
        has_lane(pack * kLanes + place < lanes) {}

  __device__ __forceinline__ static int rank() { return thread_in_warp() / kLanes; }
  __device__ __forceinline__ static constexpr int size() { return Threads; }
  __device__ __forceinline__ static void sync() { __syncwarp(); }

  /// Whether it holds in any lane of the warp.
  __device__ __forceinline__ static bool any_in_step(bool holds) {
    return __any_sync(kWholeWarp, holds) != 0;
  }

  /// The value that thread `from` of this team passes.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T fetch(T value, int from) const {
    return Threads == 1 ? value : from_thread(value, from * kLanes + place);
  }

  template <class T, class Combine>
  __device__ __forceinline__ static T reduce(T value, Combine combine) {
#pragma unroll
    for (int distance = kLanes; distance < kWarp; distance *= 2)
      value = combine(value, from_partner(value, distance, kWholeWarp));
    return value;
  }
};

/// Blocks of a few warps, each of which has `lanes_in_warp` lanes and its own part of the shared memory.
inline Grid interleaved_grid(Index lanes, int lanes_in_warp, std::size_t warp_bytes) {
  constexpr std::size_t kBlockBytes = 16 << 10;
  const auto warps = std::clamp<std::size_t>(kBlockBytes / warp_bytes, 1, 4);
  return {ceil_div<Index>(lanes, static_cast<Index>(warps) * lanes_in_warp), static_cast<int>(warps) * kWarp,
          warps * warp_bytes};
}

}  // namespace lanewise::detail::cuda

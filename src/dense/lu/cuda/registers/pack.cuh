// How a warp divides into lanes, and how the factors of those lanes lie in memory.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/kernel/detail/warp.cuh>

#include <cstdint>

#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::cuda::registers {

/// Each thread holds `Rows` rows of an N x N lane. Fewer threads a lane mean more lanes a warp, which
/// share every instruction, but also more registers.
template <int N, int Rows>
struct Shape {
  static constexpr int kN = N;
  static constexpr int kRows = Rows;
  static constexpr int kTeam = ceil_div(N, Rows);  ///< Threads a lane.
  static constexpr int kLanes = kWarp / kTeam;     ///< Lanes a warp.
  static constexpr int kWarps = N <= 4 ? 8 : Rows * N <= 44 ? 4 : 2;
  static constexpr int kThreads = kWarps * kWarp;
  static constexpr bool kPrefetches = N > 16;

  /// The blocks that fit on a multiprocessor when a thread has its rows and `spare` more registers.
  template <class T>
  static constexpr int blocks_that_fit(int spare) {
    const int registers = round_up(Rows * N * int{sizeof(T)} / 4 + spare, 8);
    return std::min(65536 / registers, 1024) / kThreads;
  }

  /// A spill would stall the solve's loads, so it takes only the warps that fit all four schedulers.
  template <class Stored>
  static constexpr int solve_blocks() {
    constexpr int kSchedulers = 4;
    constexpr int kSpareRegisters = 32 + 10 * Rows;
    const int warps = blocks_that_fit<Stored>(kSpareRegisters) * kWarps;
    return (warps - warps % kSchedulers) / kWarps;
  }
};

/// One warp's lanes. The lane runs fastest, so that each of the warp's loads is one contiguous piece.
template <class Stored, class Shape>
struct alignas(16) Pack {
  Stored factors[Shape::kN * Shape::kN][Shape::kLanes];  ///< Column-major, with reciprocal pivots.
  std::uint8_t permutation[Shape::kN][Shape::kLanes];    ///< The row of the matrix that each row was.
};

/// A thread's place in the Team of one lane. Threads past the warp's last whole team follow along with no
/// rows of their own, and lanes past the batch's end repeat its last one.
template <class Shape>
struct TeamThread {
  Index pack;
  int team;
  int rank_in_team;
  Index lane;
  bool has_lane;

  __device__ __forceinline__ TeamThread(Index first_block, Index lanes)
      : pack(block_number(first_block) * Shape::kWarps + warp_in_block()),
        team(min(thread_in_warp() / Shape::kTeam, Shape::kLanes - 1)),
        rank_in_team(thread_in_warp() < Shape::kTeam * Shape::kLanes ? thread_in_warp() % Shape::kTeam
                                                                     : Shape::kN),
        lane(std::min(pack * Shape::kLanes + team, lanes - 1)),
        has_lane(pack * Shape::kLanes + team < lanes) {}

  [[nodiscard]] __device__ __forceinline__ int row(int r) const { return rank_in_team + r * Shape::kTeam; }
  [[nodiscard]] __device__ __forceinline__ bool has_row(int r) const { return row(r) < Shape::kN; }
  /// A row that is safe to read.
  [[nodiscard]] __device__ __forceinline__ int some_row(int r) const { return min(row(r), Shape::kN - 1); }

  /// The value that thread `from` of this team passes.
  template <class Value>
  __device__ __forceinline__ Value fetch(Value value, int from) const {
    return Shape::kTeam == 1 ? value : from_thread(value, team * Shape::kTeam + from);
  }

  [[nodiscard]] __device__ __forceinline__ int rank() const { return rank_in_team; }
  __device__ __forceinline__ static constexpr int size() { return Shape::kTeam; }
  __device__ __forceinline__ static void sync() { __syncwarp(); }

  [[nodiscard]] __device__ __forceinline__ int reduce(int key, Max /*combine*/) const {
    if constexpr (Shape::kLanes == 1) {
      key = warp_max(key);
    } else {  // Rotations, unlike a butterfly, work for a team of any size.
#pragma unroll
      for (int distance = 1; distance < Shape::kTeam; distance *= 2) {
        key = max(key, fetch(key, (rank_in_team + distance) % Shape::kTeam));
      }
    }
    return key;
  }
};

}  // namespace lanewise::detail::cuda::registers

#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/eliminate.cuh>

#include <type_traits>

#include "dense/lu/cuda/registers/pack.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::registers {

/// The threads of one lane, as eliminate() sees them.
template <class T, class Shape>
struct LaneTeam {
  /// Room for two rows. An odd count keeps the teams of a warp in different banks.
  static constexpr int kPairs = 2 * ceil_div(Shape::kN, 2) + 1;

  Seat<Shape> seat;
  Pair<T>* pivot_rows;

  [[nodiscard]] __device__ __forceinline__ int slot(int r) const { return seat.row(r); }
  __device__ __forceinline__ void sync() const { __syncwarp(); }

  [[nodiscard]] __device__ __forceinline__ int largest(int key) const {
    if constexpr (Shape::kLanes == 1) {
      key = warp_max(key);
    } else {  // Rotations, unlike a butterfly, work for a team of any size.
#pragma unroll
      for (int distance = 1; distance < Shape::kTeam; distance *= 2) {
        key = max(key, seat.fetch(key, (seat.member + distance) % Shape::kTeam));
      }
    }
    return key;
  }
};

/// A warp's shared memory, which has one use after the other.
template <class T, class Shape>
union Scratch {
  Pair<T> pivot_rows[Shape::kLanes][LaneTeam<T, Shape>::kPairs];
  Pack<T, Shape> pack;
};

/// Puts the rows in pivot order in shared memory, and copies the pack out in whole sectors.
template <class Stored, class T, class Shape>
__device__ __forceinline__ void store_pack(const Seat<Shape>& seat,
                                           const Strip<T, Shape::kRows, Shape::kN>& strip, bool failed,
                                           void* scratch, void* packs) {
  constexpr int kN = Shape::kN;
  auto& staged = *static_cast<Pack<Stored, Shape>*>(scratch);
  __syncwarp();
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    if (!seat.has_row(r)) continue;
    const int row = strip.step[r];
#pragma unroll
    for (int j = 0; j < kN; ++j) staged.factors[j * kN + row][seat.team] = Stored(strip.values[r][j]);
    if (failed) staged.factors[row * kN + row][seat.team] = Stored(not_a_number<T>());
    staged.source[row][seat.team] = static_cast<std::uint8_t>(seat.row(r));
  }
  __syncwarp();

  constexpr int kPieces = sizeof staged / sizeof(uint4);
  uint4* const out = static_cast<uint4*>(packs) + seat.pack * kPieces;
#pragma unroll 4
  for (int piece = thread_in_warp(); piece < kPieces; piece += kWarp) {
    out[piece] = static_cast<const uint4*>(scratch)[piece];
  }
}

// Mapping: a team of threads per lane and several teams a warp, with the whole matrix in registers.
// Layout:  reads any strides, and writes one Pack a warp.
// Limit:   memory for small n. Towards n = 32, also shared memory, through which every pivot row travels.
template <class T, class Shape>
__global__ void __launch_bounds__(Shape::kThreads, Shape::template blocks_that_fit<T>(40))
    factor_kernel(Index first_block, Matrices<T> a, Index lanes, bool single, void* packs,
                  LaneStatus* status) {
  const Seat<Shape> seat(first_block, lanes);
  if (seat.pack * Shape::kLanes >= lanes) return;
  Scratch<T, Shape>& scratch = dynamic_shared<Scratch<T, Shape>>()[warp_in_block()];

  Strip<T, Shape::kRows, Shape::kN> strip;
  int rows[Shape::kRows];
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    rows[r] = seat.some_row(r);
    strip.step[r] = seat.has_row(r) ? kWaiting : kPadding;
  }
  load_rows(a, seat.lane, rows, 0, Shape::kN, strip.values);

  const LaneStatus outcome =
      eliminate(LaneTeam<T, Shape>{seat, scratch.pivot_rows[seat.team]}, strip, Shape::kN);
  if (seat.has_lane && seat.member == 0) status[seat.lane] = outcome;

  const bool failed = outcome.reason != Reason::none;
  if (std::is_same_v<T, double> && single) {
    store_pack<Short<T>>(seat, strip, failed, &scratch, packs);
  } else {
    store_pack<T>(seat, strip, failed, &scratch, packs);
  }
}

}  // namespace lanewise::detail::cuda::registers

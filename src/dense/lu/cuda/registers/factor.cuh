#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/eliminate.cuh>

#include <type_traits>

#include "dense/lu/cuda/registers/pack.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::registers {

/// A warp's shared memory, which has one use after the other.
template <class T, class Shape>
union Scratch {
  /// Two rows for each team. An odd count keeps the teams of a warp in different banks.
  Pair<T> pivot_rows[Shape::kLanes][2 * ceil_div(Shape::kN, 2) + 1];
  Pack<T, Shape> pack;
};

/// The first column that growth has ruined, or N. Each thread takes the columns that have its rows' numbers.
template <class Stored, class T, class Shape>
__device__ __forceinline__ int first_ruined(const TeamThread<Shape>& thread,
                                            const Pack<Stored, Shape>& staged, const Matrices<T>& a) {
  constexpr int kN = Shape::kN;
  int first = kN;
#pragma unroll 1
  for (int column = thread.rank(); column < kN; column += Shape::kTeam) {
    const auto* const top = &staged.factors[column * kN][thread.team];
    int bits = magnitude_bits(1 / size_of(T(top[column * Shape::kLanes])));
#pragma unroll 8
    for (int row = 0; row < column; ++row) bits = max(bits, magnitude_bits(T(top[row * Shape::kLanes])));
    const auto entry = [&](int row) { return a.entry(thread.lane, row, column); };
    if (is_ruined<Stored>(from_magnitude_bits<RealOf<T>>(bits), kN, column, entry))
      first = min(first, column);
  }
  return kN - greatest(thread, kN - first);
}

/// Puts the rows in pivot order in shared memory, checks their growth there, and copies the pack out in whole
/// sectors.
template <class Stored, class T, class Shape>
__device__ __forceinline__ void store_pack(const TeamThread<Shape>& thread,
                                           const Strip<T, Shape::kRows, Shape::kN>& strip,
                                           const Matrices<T>& a, LaneStatus& outcome, void* scratch,
                                           void* packs) {
  constexpr int kN = Shape::kN;
  auto& staged = *static_cast<Pack<Stored, Shape>*>(scratch);
  __syncwarp();
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    if (!thread.has_row(r)) continue;
    const int row = strip.step[r];
#pragma unroll
    for (int j = 0; j < kN; ++j) staged.factors[j * kN + row][thread.team] = Stored(strip.values[r][j]);
    if (outcome.reason != Reason::none)
      staged.factors[row * kN + row][thread.team] = Stored(not_a_number<T>());
    staged.permutation[row][thread.team] = static_cast<std::uint8_t>(thread.row(r));
  }
  __syncwarp();
  if constexpr (can_be_ruined<Stored>(kN)) {
    const int ruined = first_ruined(thread, staged, a);
    __syncwarp();
    if (outcome.reason == Reason::none && ruined < kN) {
      outcome = {.reason = Reason::unstable, .position = ruined};
      // A NaN in the last pivot reaches every entry of a solution.
      if (thread.rank() == 0) staged.factors[kN * kN - 1][thread.team] = Stored(not_a_number<T>());
    }
    __syncwarp();
  }

  constexpr int kPieces = sizeof staged / sizeof(uint4);
  uint4* const out = static_cast<uint4*>(packs) + thread.pack * kPieces;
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
  const TeamThread<Shape> thread(first_block, lanes);
  if (thread.pack * Shape::kLanes >= lanes) return;
  Scratch<T, Shape>& scratch = dynamic_shared<Scratch<T, Shape>>()[warp_in_block()];

  Strip<T, Shape::kRows, Shape::kN> strip;
  int rows[Shape::kRows];
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    rows[r] = thread.some_row(r);
    strip.step[r] = thread.has_row(r) ? kWaiting : kPadding;
  }
  load_rows(a, thread.lane, rows, 0, Shape::kN, strip.values);

  LaneStatus outcome = eliminate(thread, strip, Shape::kN, scratch.pivot_rows[thread.team]);
  if (std::is_same_v<T, double> && single) {
    store_pack<Short<T>>(thread, strip, a, outcome, &scratch, packs);
  } else {
    store_pack<T>(thread, strip, a, outcome, &scratch, packs);
  }
  if (thread.has_lane && thread.rank() == 0) status[thread.lane] = outcome;
}

}  // namespace lanewise::detail::cuda::registers

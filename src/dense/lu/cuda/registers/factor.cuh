#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/eliminate.cuh>

#include "dense/lu/cuda/ceiling.cuh"
#include "dense/lu/cuda/registers/pack.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::registers {

/// A warp's shared memory, which has one use after the other.
template <class T, class Stored, class Shape>
union Scratch {
  /// Two rows for each team. An odd count keeps the teams of a warp in different banks.
  Pair<T> pivot_rows[Shape::kLanes][2 * ceil_div(Shape::kN, 2) + 1];
  Pack<Stored, Shape> pack;
};

/// Puts the rows in pivot order.
template <class Stored, class T, class Shape>
__device__ __forceinline__ void stage(const TeamThread<Shape>& thread,
                                      const Strip<T, Shape::kRows, Shape::kN>& strip, bool failed,
                                      Pack<Stored, Shape>& staged) {
  constexpr int kN = Shape::kN;
  __syncwarp();
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    if (!thread.has_row(r)) continue;
    const int row = strip.step[r];
#pragma unroll
    for (int j = 0; j < kN; ++j) staged.factors[j * kN + row][thread.team] = Stored(strip.values[r][j]);
    if (failed) staged.factors[row * kN + row][thread.team] = Stored(not_a_number<T>());
    staged.permutation[row][thread.team] = static_cast<std::uint8_t>(thread.row(r));
  }
  __syncwarp();
}

/// The first of this thread's columns that growth has ruined, or N. Only the later ones can grow that far.
/// The ceilings come from the factors, which give back the matrix's first pivot row and the column's own.
template <class Stored, class T, class Shape>
__device__ __forceinline__ int first_ruined(const TeamThread<Shape>& thread,
                                            const Pack<Stored, Shape>& staged, const Matrices<T>& a) {
  constexpr int kN = Shape::kN;
  const auto at = [&](int i, int j) { return T(staged.factors[j * kN + i][thread.team]); };
  int first = kN;
  if (!is_finite(at(0, 0))) return first;
#pragma unroll 1
  for (int j = kN - 1 - thread.rank(); can_be_ruined<Stored>(j + 1); j -= Shape::kTeam) {
    int in_u = pivot_bits(at(j, j));
    T products = 0;
#pragma unroll
    for (int k = 0; k < kN - 1; ++k) {
      if (can_be_ruined<Stored>(k + 1) && k >= j) break;
      in_u = max(in_u, magnitude_bits(at(k, j)));
      products += at(j, k) * at(k, j);
    }
    const int given = max(magnitude_bits(at(0, j)), magnitude_bits(products + reciprocal_of(at(j, j))));
    if (static_cast<unsigned>(in_u) < ceiling_above<Stored, T>(given)) continue;
    if (is_column_ruined<Stored>(a, thread.lane, kN, j, in_u)) first = j;
  }
  return first;
}

/// Checks the growth of the staged factors, and copies them out in whole sectors.
template <class Stored, class T, class Shape>
__device__ __forceinline__ void store_pack(const TeamThread<Shape>& thread, Pack<Stored, Shape>& staged,
                                           const Matrices<T>& a, LaneStatus* status, void* packs) {
  constexpr int kN = Shape::kN;
  if constexpr (can_be_ruined<Stored>(kN)) {
    const int own = first_ruined(thread, staged, a);
    if (__any_sync(kWholeWarp, own < kN)) {
      const int ruined = kN - greatest(thread, kN - own);
      __syncwarp();
      if (ruined < kN && thread.rank() == 0) {
        if (thread.has_lane) status[thread.lane] = {.reason = Reason::unstable, .position = ruined};
        // A NaN in the last pivot reaches every entry of a solution.
        staged.factors[kN * kN - 1][thread.team] = Stored(not_a_number<T>());
      }
      __syncwarp();
    }
  }

  constexpr int kPieces = sizeof staged / sizeof(uint4);
  uint4* const out = static_cast<uint4*>(packs) + thread.pack * kPieces;
#pragma unroll 4
  for (int piece = thread_in_warp(); piece < kPieces; piece += kWarp) {
    out[piece] = reinterpret_cast<const uint4*>(&staged)[piece];
  }
}

// Mapping: a team of threads per lane and several teams a warp, with the whole matrix in registers.
// Layout:  reads any strides, and writes one Pack a warp.
// Limit:   memory for small n. Towards n = 32, also shared memory, through which every pivot row travels.
template <class T, class Stored, class Shape>
__global__ void __launch_bounds__(Shape::kThreads, Shape::template blocks_that_fit<T>(40))
    factor_kernel(Index first_block, const __grid_constant__ Matrices<T> a, Index lanes, void* packs,
                  LaneStatus* status) {
  const TeamThread<Shape> thread(first_block, lanes);
  if (thread.pack * Shape::kLanes >= lanes) return;
  Scratch<T, Stored, Shape>& scratch = dynamic_shared<Scratch<T, Stored, Shape>>()[warp_in_block()];

  Strip<T, Shape::kRows, Shape::kN> strip;
  int rows[Shape::kRows];
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) {
    rows[r] = thread.some_row(r);
    strip.step[r] = thread.has_row(r) ? kWaiting : kPadding;
  }
  load_rows(a, thread.lane, rows, 0, Shape::kN, strip.values);

  const LaneStatus outcome = eliminate(thread, strip, Shape::kN, scratch.pivot_rows[thread.team]);
  if (thread.has_lane && thread.rank() == 0) status[thread.lane] = outcome;

  stage(thread, strip, outcome.reason != Reason::none, scratch.pack);
  store_pack(thread, scratch.pack, a, status, packs);
}

}  // namespace lanewise::detail::cuda::registers

// Gaussian elimination of a strip of columns held in registers: the core of all our dense factorisations.
//
// A team of threads holds the strip, a few whole rows each. Rows never move. Each notes the step at which
// it became the pivot, and the caller puts them in order when it stores them.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/detail/team.hpp>
#include <lanewise/kernel/detail/pair.cuh>
#include <lanewise/kernel/detail/threads.cuh>
#include <lanewise/status.hpp>

namespace lanewise::detail::cuda {

inline constexpr int kLargestInt = 0x7fffffff;

/// The leading bits of |value|, which order as the magnitudes do, with NaN above infinity.
__device__ __forceinline__ int magnitude_bits(double value) { return __double2hiint(value) & kLargestInt; }
__device__ __forceinline__ int magnitude_bits(float value) { return __float_as_int(value) & kLargestInt; }

template <class T>
__device__ __forceinline__ T from_magnitude_bits(int bits) {
  return static_cast<T>(kSame<T, float> ? __int_as_float(bits) : __hiloint2double(bits, 0));
}

template <class R>
__device__ __forceinline__ int magnitude_bits(Complex<R> value) {
  return max(magnitude_bits(value.re), magnitude_bits(value.im));
}

/// To within a rounding, and without the branches of a division. Where it or x is not a normal number, it
/// gives zero or NaN.
__device__ __forceinline__ double quick_reciprocal(double x) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}

__device__ __forceinline__ float quick_reciprocal(float x) { return 1 / x; }

/// What a row's step is before it becomes a pivot, and for padding, which never does.
inline constexpr int kWaiting = -1;
inline constexpr int kPadding = kLargestInt;

template <class T, int Rows, int Width>
struct Strip {
  T values[Rows][Width];
  int step[Rows];
};

/// The number, within the strip, of a thread's row r.
__device__ __forceinline__ int row_slot(const Team auto& team, int r) {
  return team.rank() + r * team.size();
}

inline constexpr int kSlotBits = 1023;

/// A row's claim to be the pivot: its magnitude_bits to within 0.1%, with its slot in the low bits. So one
/// integer maximum finds the pivot, and ties go to the first slot.
template <class T>
struct Candidate {
  int key = -1;
  T value = T(1);
};

__device__ __forceinline__ int slot_of_key(int key) { return ~key & kSlotBits; }

/// The best of this thread's waiting rows, for column k.
template <class T, int Rows, int Width>
__device__ __forceinline__ Candidate<T> own_candidate(const Team auto& team,
                                                      const Strip<T, Rows, Width>& strip, int k) {
  Candidate<T> best;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const int key = (magnitude_bits(strip.values[r][k]) | kSlotBits) ^ row_slot(team, r);
    if (strip.step[r] != kWaiting) continue;
    if (key > best.key) best.value = strip.values[r][k];
    best.key = max(best.key, key);
  }
  return best;
}

/// Factors the first `columns` columns into L, U, and reciprocal pivots on the diagonal. All threads return
/// the status of the first unusable pivot.
/// `pivot_rows` is shared memory for two rows, so that one sync a column is enough.
///
/// With `Early`, every thread of a whole warp inverts its own candidate during the search. That is more work,
/// but takes the division out of the chain from one column to the next.
template <bool Early = false, class T, int Rows, int Width>
__device__ __forceinline__ LaneStatus eliminate(const Team auto& team, Strip<T, Rows, Width>& strip,
                                                int columns, Pair<T>* pivot_rows) {
  constexpr int kPairs = ceil_div(Width, 2);
  Reason reason = Reason::none;
  int position = 0;
#pragma unroll
  for (int k = 0; k < Width; ++k) {
    if (k == columns) break;
    const Candidate<T> own = own_candidate(team, strip, k);
    const int key = greatest(team, own.key);
    const int pivot_slot = slot_of_key(key);
    T reciprocal;
    if constexpr (Early)
      reciprocal = __shfl_sync(kWholeWarp, quick_reciprocal(own.value), pivot_slot % kWarp);
    Pair<T>* const shared_row = pivot_rows + k % 2 * kPairs;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (row_slot(team, r) != pivot_slot) continue;
      strip.step[r] = k;
#pragma unroll
      for (int pair = k / 2; pair < kPairs; ++pair) shared_row[pair] = pair_of(strip.values[r], pair);
    }
    team.sync();

    T pivot_row[Width];
    read_pair(pivot_row, k / 2, shared_row[k / 2]);
    if (!Early || key < magnitude_bits(0x1p-1020) || key >= magnitude_bits(0x1p1020)) {
      if (reason == Reason::none) {
        reason = pivot_fault(pivot_row[k]);
        position = k;
      }
      reciprocal = reciprocal_of(pivot_row[k]);
    }
    T multiplier[Rows];  // Zero in finished rows, which is cheaper than branching round them.
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      T& entry = strip.values[r][k];
      if (strip.step[r] == kWaiting) entry *= reciprocal;
      if (strip.step[r] == k) entry = reciprocal;
      multiplier[r] = strip.step[r] == kWaiting ? entry : T(0);
    }
#pragma unroll
    for (int j = k + 1; j < Width; ++j) {
      if (j % 2 == 0) read_pair(pivot_row, j / 2, shared_row[j / 2]);
#pragma unroll
      for (int r = 0; r < Rows; ++r) strip.values[r][j] -= multiplier[r] * pivot_row[j];
    }
  }
  return {.reason = reason, .position = reason == Reason::none ? -1 : position};
}

/// Adds the outcome of the strip that starts at `first_column` to its lane's. The first fault stands.
__device__ __forceinline__ void record(LaneStatus& lane, LaneStatus strip, int first_column) {
  if (strip.reason == Reason::none || lane.reason != Reason::none) return;
  lane.reason = strip.reason;
  lane.position = first_column + strip.position;
}

}  // namespace lanewise::detail::cuda

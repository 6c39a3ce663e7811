#pragma once

#include <bit>

#include "dense/lu/cuda/shared/factors.hpp"
#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::cuda::shared {

inline constexpr int kSolveThreads = 4 * kWarp;

/// What a solve kernel is compiled for. Each policy in solve.cu changes some of these.
template <int Bands>
struct SolvePolicy {
  static constexpr int kRows = Bands;  ///< A thread holds one row in each band,
  static constexpr int kVectors = 1;   ///< of so many right-hand sides.
  static constexpr int kLoads = 8;     ///< About so many factors are in flight for each thread.
  static constexpr int kBlocks = 4;    ///< So many should fit a multiprocessor.
  static constexpr int kTeam = kWarp;  ///< Threads a lane.
  static constexpr bool kTransposed = false;
};

/// One team's solve. Thread t holds rows t, t + kTeam, and so on.
template <class T, class Stored, class Policy>
struct Substitution {
  static constexpr int kRows = Policy::kRows;
  static constexpr int kVectors = Policy::kVectors;
  static constexpr int kTeam = Policy::kTeam;

  const Factors& factors;
  const Stored* values;
  T x[kVectors][kRows];

  [[nodiscard]] __device__ __forceinline__ static int row(int r) {
    return thread_in_block() % kTeam + r * kTeam;
  }

  /// Loads `Depth` columns from `start` on, in the bands from `First` on. What lies outside the triangle,
  /// or past the `count` columns that are left, is zero.
  template <bool Down, int First, int Depth, int Bands>
  __device__ __forceinline__ void load(int start, int count, Stored (&entries)[Depth][Bands]) const {
    constexpr int kSign = Down ? 1 : -1;
    const int n = factors.n;
    const Stored* own = values + row(First);
    int offset = Down ? factors.lower(start) : factors.upper(start);
    int ahead = Down ? row(First) - start : min(start - row(First + Bands - 1), count);
    // Left to see through these, the compiler would expand each address into a 64-bit polynomial.
    asm("" : "+r"(ahead));
#pragma unroll
    for (int d = 0; d < Depth; ++d) {
      const int k = start + kSign * d;
      asm("" : "+r"(offset));
#pragma unroll
      for (int r = 0; r < Bands; ++r) {
        const int i = row(First + r);
        // Only the band that holds the diagonal can cross it.
        const bool in_lower = i < n && (r > 0 || d < ahead);
        const bool in_upper = d < (r < Bands - 1 ? count : ahead);
        const bool needed = Down ? in_lower : in_upper;
        const Stored* entry = Policy::kTransposed ? values + (Down ? factors.upper(i) : factors.lower(i)) + k
                                                  : own + offset + r * kTeam;
        entries[d][r] = needed ? *entry : Stored{};
      }
      offset += Down ? n - 2 - k : 1 - k;  // To the next packed column.
    }
  }

  /// Substitutes down the lower triangle or up the upper one, from the band that is `Done` from its start.
  template <bool Down, int Done = 0>
  __device__ __forceinline__ void sweep(const T (&reciprocal)[kRows]) {
    constexpr int kBand = Down ? Done : kRows - 1 - Done;
    constexpr int kFirst = Down ? kBand : 0;  // The bands that this one's columns reach.
    constexpr int kReached = kRows - Done;
    constexpr int kDepth =
        std::min<int>(std::bit_floor(unsigned{ceil_div(Policy::kLoads, kReached)}), int{kTeam});
    // L's last column is empty.
    const int columns = min(factors.n - (Down ? 1 : 0) - kBand * kTeam, kTeam);
    const T scale = Down == Policy::kTransposed ? reciprocal[kBand] : T(1);

    const auto column = [&](int step) { return kBand * kTeam + (Down ? step : columns - 1 - step); };
#pragma unroll 1
    for (int done = 0; done < columns; done += kDepth) {
      Stored entries[kDepth][kReached];
      load<Down, kFirst>(column(done), columns - done, entries);
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
#pragma unroll
        for (int m = 0; m < kVectors; ++m) {
          const T known = __shfl_sync(kWholeWarp, x[m][kBand] * scale, column(done + d), kTeam);
#pragma unroll
          for (int r = 0; r < kReached; ++r) x[m][kFirst + r] -= T(entries[d][r]) * known;
        }
      }
    }
#pragma unroll
    for (int m = 0; m < kVectors; ++m) x[m][kBand] *= scale;
    if constexpr (Done + 1 < kRows) sweep<Down, Done + 1>(reciprocal);
  }
};

// Mapping: a warp or half a warp per lane, with one or several right-hand sides in registers at a time.
//          Teams past the end repeat the last lane, and write nothing.
// Layout:  streams each packed triangle once, several columns at a time. The pivot order is applied by
//          gathering b, or by scattering the solution of a transposed system.
// Limit:   memory. A transposed solve reads across the columns, and is limited by the L1 cache.
template <class T, class Stored, class Policy>
__global__ void __launch_bounds__(kSolveThreads, Policy::kBlocks)
    solve_kernel(Index first_block, Factors factors, RightHandSides<T> b) {
  const Index place = thread_number(first_block) / Policy::kTeam;
  if (Policy::kTeam == kWarp && place >= factors.lanes) return;
  const Index lane = std::min(place, factors.lanes - 1);
  const int n = factors.n;
  Substitution<T, Stored, Policy> solve{factors, static_cast<const Stored*>(factors.values) + lane * n * n};

  T reciprocal[Policy::kRows];
  int permutation[Policy::kRows];
#pragma unroll
  for (int r = 0; r < Policy::kRows; ++r) {
    const int row = min(solve.row(r), n - 1);
    permutation[r] = factors.permutation[lane * n + row];
    reciprocal[r] = T(solve.values[row]);
  }

#pragma unroll 1
  for (Index first = 0; first < b.per_lane; first += Policy::kVectors) {
    const auto for_each_entry = [&](bool permuted, const auto& visit) {
#pragma unroll
      for (int m = 0; m < Policy::kVectors; ++m) {
#pragma unroll
        for (int r = 0; r < Policy::kRows; ++r) {
          if (first + m >= b.per_lane || solve.row(r) >= n) continue;
          visit(solve.x[m][r], b.entry(lane, first + m, permuted ? permutation[r] : solve.row(r)));
        }
      }
    };
    for_each_entry(!Policy::kTransposed, [](T& held, const T& given) { held = given; });
    solve.template sweep<true>(reciprocal);
    solve.template sweep<false>(reciprocal);
    if (lane == place) for_each_entry(Policy::kTransposed, [](T& held, T& given) { given = held; });
    // Padding must stay zero, even where a vector was not finite.
#pragma unroll
    for (int m = 0; m < Policy::kVectors; ++m) {
#pragma unroll
      for (int r = 0; r < Policy::kRows; ++r) solve.x[m][r] = 0;
    }
  }
}

template <class T, class Stored, class Policy>
void launch_solve(cudaStream_t stream, const Factors& factors, const RightHandSides<T>& b) {
  const Grid grid{ceil_div<Index>(factors.lanes * Policy::kTeam, kSolveThreads), kSolveThreads};
  launch(solve_kernel<T, Stored, Policy>, grid, stream, factors, b);
}

}  // namespace lanewise::detail::cuda::shared

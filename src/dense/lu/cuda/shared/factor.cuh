#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/block/factor.cuh>

#include <algorithm>
#include <limits>

#include "dense/lu/cuda/ceiling.cuh"
#include "dense/lu/cuda/shared/store.cuh"

namespace lanewise::detail::cuda::shared {

/// A thread loads two panels of one row at a time, so a warp reads down the columns.
template <int Threads, class T>
__device__ __forceinline__ void load_tile(const Matrices<T>& a, Index lane, const Tile<T>& tile) {
  const int pieces = tile.n * ceil_div(tile.n, 2 * kPanel);
#pragma unroll 1
  for (int piece = thread_in_block(); piece < pieces; piece += Threads) {
    const int row[1] = {piece % tile.n};
    const int panel = piece / tile.n * 2;
    T values[1][2 * kPanel];
    load_rows(a, lane, row, panel * kPanel, tile.n - panel * kPanel, values);
    tile.write(row[0], panel, values[0]);
    if (panel + 1 < tile.panels()) tile.write(row[0], panel + 1, values[0], kPanelPairs);
  }
}

/// The leading 16 bits of each column's ceiling.
template <int Rows>
struct alignas(16) Ceilings {
  std::uint16_t of_column[Rows * kWarp];

  /// From two entries, since one might be small by chance. The first panel may be changing already, but
  /// cannot grow far enough to matter.
  template <class T>
  __device__ __forceinline__ void note(const Tile<T>& tile, bool is_short) {
    const int j = thread_in_block();
    if (j >= Rows * kWarp) return;
    unsigned ceiling = ~0U;
    if (j >= kPanel && j < tile.n) {
      const int bits = max(magnitude_bits(tile.at(j, j)), magnitude_bits(tile.at(j - 1, j)));
      ceiling = is_short ? ceiling_above<Short<T>, T>(bits) : ceiling_above<T, T>(bits);
    }
    of_column[j] = static_cast<std::uint16_t>(ceiling >> 16);
  }

  /// Whether a panel of a row has an entry beyond the diagonal that reaches its ceiling.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ bool are_reached(int row, int panel,
                                                            const T (&values)[kPanel]) const {
    const uint4 words = reinterpret_cast<const uint4*>(of_column)[panel];
    const unsigned pairs[] = {words.x, words.y, words.z, words.w};
    bool reached = false;
#pragma unroll
    for (int j = 0; j < kPanel; ++j) {
      const unsigned ceiling = j % 2 == 0 ? pairs[j / 2] << 16 : pairs[j / 2] & 0xffff0000U;
      reached |= panel * kPanel + j > row && static_cast<unsigned>(magnitude_bits(values[j])) >= ceiling;
    }
    return reached;
  }

  template <class T>
  [[nodiscard]] __device__ __forceinline__ bool is_reached_by_pivot(int row, T reciprocal) const {
    return pivot_bits(reciprocal) >> 16 >= of_column[row];
  }
};

/// Fails the lane if growth has ruined it. A thread takes a column.
template <class Stored, class T, class PivotLists>
__device__ __noinline__ void check_growth(const Matrices<T>& a, Index lane, Tile<T> tile, PivotLists& lists) {
  const int column = thread_in_block();
  bool ruined = false;
  if (column < tile.n && lists.status.reason == Reason::none) {
    int bits = pivot_bits(tile.at(lists.pivots[column], column));
#pragma unroll 4
    for (int row = 0; row < column; ++row)
      bits = max(bits, magnitude_bits(tile.at(lists.pivots[row], column)));
    ruined = is_column_ruined<Stored>(a, lane, tile.n, column, bits);
  }
  if (!__syncthreads_or(ruined)) return;
  if (ruined) atomicMin(reinterpret_cast<unsigned*>(&lists.status.position), column);  // It starts as -1.
  if (column == 0) lists.status.reason = Reason::unstable;
  __syncthreads();
}

/// Writes the rows in pivot order, a panel of a row for each thread.
template <class Stored, int Threads, class T, class Lists>
__device__ __forceinline__ void store_tile(const Matrices<T>& a, const Tile<T>& tile, Lists& lists,
                                           const Factors& factors, Index lane) {
  const int n = tile.n;
  const int own = min(thread_in_block(), n - 1);
  bool suspect = lists.ceilings.is_reached_by_pivot(own, tile.at(lists.pivots[own], own));
#pragma unroll 1
  for (int piece = thread_in_block(); piece < n * tile.panels(); piece += Threads) {
    T values[kPanel];
    tile.read(lists.pivots[piece % n], piece / n, values);
    store_piece<Stored>(factors, lane, piece % n, piece / n * kPanel, values);
    suspect |= lists.ceilings.are_reached(piece % n, piece / n, values);
  }
  if (__syncthreads_or(suspect)) check_growth<Stored>(a, lane, tile, lists);
  if (const int row = thread_in_block(); row < n) {
    const bool failed = lists.status.reason != Reason::none;
    const T reciprocal = failed ? std::numeric_limits<T>::quiet_NaN() : tile.at(lists.pivots[row], row);
    store_pivot<Stored>(factors, lane, row, reciprocal, lists.pivots[row]);
  }
}

/// The start of a block's shared memory. The tile follows it, aligned to the banks.
template <class T, int Rows>
struct alignas(128) AlignedLists : PivotLists<T, Rows> {
  Ceilings<Rows> ceilings;
};

// Mapping: a block takes a run of lanes, one at a time, with at least a thread a row. See factor_tile.
// Layout:  reads any strides into a Tile, and writes Factors. With `only_marked`, it passes over the lanes
//          whose diagonal pivots were good.
// Limit:   the latency of a panel, whose columns follow each other. Other blocks hide it, but shared
//          memory holds only a few tiles: on an H100, eight at n = 54 and one from n = 120.
template <class T, int Rows, int Threads, int Blocks>
__global__ void __launch_bounds__(Threads, Blocks)
    factor_kernel(Index first_block, const __grid_constant__ Matrices<T> a, bool only_marked, int run,
                  Factors factors, LaneStatus* status) {
  static_assert(Threads >= Rows * kWarp && Threads > kWarp);
  auto& lists = *dynamic_shared<AlignedLists<T, Rows>>();
  const Tile<T> tile{reinterpret_cast<Pair<T>*>(&lists + 1), factors.n};

#pragma unroll 1
  for (int turn = 0; turn < run; ++turn) {
    const Index lane = block_number(first_block) * run + turn;
    if (lane >= factors.lanes || (only_marked && !status[lane].fell_back)) continue;
    if (Blocks <= 2 && thread_in_block() == 0) prefetch_lane(a.values, lane, tile.n);
    load_tile<Threads>(a, lane, tile);
    if (const int row = thread_in_block(); row < tile.n) lists.waiting[0][row] = row;
    if (thread_in_block() == 0) lists.status = {.fell_back = only_marked};
    __syncthreads();

    const bool is_short = std::is_same_v<T, double> && factors.single;
    lists.ceilings.note(tile, is_short);
    factor_tile<Threads>(WarpTeam{}, warp_in_block(), tile, lists);

    if (is_short) {
      store_tile<Short<T>, Threads>(a, tile, lists, factors, lane);
    } else {
      store_tile<T, Threads>(a, tile, lists, factors, lane);
    }
    if (thread_in_block() == 0) status[lane] = lists.status;
    if (run > 1) __syncthreads();
  }
}

struct PivotingPolicy {
  int threads;
  int panel_rows_per_thread;  ///< In the one warp that factors a panel.
  int blocks_per_sm;          ///< That should fit a multiprocessor's registers.
};

template <const PivotingPolicy& P, class T>
void launch_factor(cudaStream_t stream, const Matrices<T>& a, bool only_marked, const Factors& factors,
                   LaneStatus* status) {
  // Marks are rare, and a block that finds none still costs its launch.
  const int run = only_marked ? static_cast<int>(std::clamp<Index>(factors.lanes / 1024, 1, 16)) : 1;
  const Grid grid{
      ceil_div<Index>(factors.lanes, run), P.threads,
      sizeof(AlignedLists<T, P.panel_rows_per_thread>) + sizeof(Pair<T>) * Tile<T>::pair_count(factors.n)};
  launch(factor_kernel<T, P.panel_rows_per_thread, P.threads, P.blocks_per_sm>, grid, stream, a, only_marked,
         run, factors, status);
}

}  // namespace lanewise::detail::cuda::shared

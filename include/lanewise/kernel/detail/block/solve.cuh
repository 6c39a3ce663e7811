// One warp solves with factors that lie in a Tile. Thread t holds rows t, t + 32, ..., one in each band.
//
// What limits it is the time that a known entry takes to reach the other threads. So entries travel in
// groups, before they are finished, and every thread solves the group's corner of the triangle for itself.
#pragma once

#include <lanewise/kernel/detail/block/tile.cuh>

namespace lanewise::detail::cuda::shared {

/// One warp moves a panel's rows into pivot order, in which the rows of neighbouring threads lie in different
/// banks.
template <int N, class T>
__device__ __forceinline__ void order_panel(const Tile<T>& tile, const unsigned char* pivots, int panel,
                                            int thread) {
  constexpr int kRows = ceil_div(N, kWarp);
  T values[kRows][kPanel];
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (const int row = thread + r * kWarp; row < N) tile.read(pivots[row], panel, values[r]);
  }
  __syncwarp();
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    if (const int row = thread + r * kWarp; row < N) tile.write(row, panel, values[r]);
  }
}

inline constexpr int kGroup = 4;

/// Substitution down the lower triangle or up the upper one, of a tile in pivot order or of its transpose.
template <bool Down, bool Transposed, int N, class T>
struct Sweep {
  static constexpr int kBands = ceil_div(N, kWarp);

  Tile<T> tile;
  Pair<T>* exchange;  ///< Room for the vector, in whole groups.
  int thread;

  /// The panels are a loop, whose addresses would fill the registers if it were unrolled.
  __device__ __forceinline__ void run(T (&x)[kBands]) const {
    constexpr int kBandPanels = kWarp / kPanel;
    __syncwarp();
#pragma unroll
    for (int done = 0; done < kBands; ++done) {
      const int band = Down ? done : kBands - 1 - done;
      const int panels = min(ceil_div(N, kPanel) - band * kBandPanels, kBandPanels);
      T solved = 0;
#pragma unroll 1
      for (int step = 0; step < panels; ++step) {
        const int panel = band * kBandPanels + (Down ? step : panels - 1 - step);
#pragma unroll
        for (int half = 0; half < 2; ++half)
          solve_group({band, panel, (Down ? half : 1 - half) * kGroup}, x, solved);
      }
      x[band] = solved;
    }
  }

 private:
  struct Group {
    int band, panel, offset;

    [[nodiscard]] __device__ __forceinline__ int row(int j) const { return panel * kPanel + offset + j; }
    /// Outside the last band, the compiler can tell.
    [[nodiscard]] __device__ __forceinline__ bool has(int j) const {
      return band < kBands - 1 || offset + j <= (N - 1) % kPanel || row(j) < N;
    }
    [[nodiscard]] __device__ __forceinline__ int some_row(int j) const { return has(j) ? row(j) : N - 1; }
  };

  /// A row's entries in the group's columns.
  __device__ __forceinline__ void read(int row, Group group, T (&values)[kGroup]) const {
#pragma unroll
    for (int j = 0; j < kGroup; ++j) {
      if (Transposed) {
        values[j] = tile.at(group.some_row(j), row);
      } else if (j % 2 == 0) {
        read_pair(values, j / 2, tile.pair(row, group.panel, (group.offset + j) / 2));
      }
    }
  }

  /// Rows that are finished go on being updated, which is cheaper than sparing them. `solved` keeps their
  /// values.
  __device__ __forceinline__ void solve_group(Group group, T (&x)[kBands], T& solved) const {
    if (!group.has(0)) return;
    const int own = thread + group.band * kWarp;
    if (static_cast<unsigned>(own - group.row(0)) < kGroup)
      (&exchange->x)[own] = own < N ? x[group.band] : T(0);
    __syncwarp();
    T known[kGroup];
#pragma unroll
    for (int pair = 0; pair < kGroup / 2; ++pair)
      read_pair(known, pair, exchange[(group.panel * kPanel + group.offset) / 2 + pair]);

    T entries[kGroup];
#pragma unroll
    for (int step = 0; step < kGroup; ++step) {
      const int i = Down ? step : kGroup - 1 - step;
      if (!group.has(i)) continue;
      read(group.row(i), group, entries);
#pragma unroll
      for (int earlier = 0; earlier < step; ++earlier) {
        const int j = Down ? earlier : kGroup - 1 - earlier;
        known[i] -= entries[j] * known[j];
      }
      if (Down == Transposed) known[i] *= entries[i];
      if (own == group.row(i)) solved = known[i];
    }

#pragma unroll
    for (int r = 0; r < kBands; ++r) {
      if (Down ? r < group.band : r > group.band) continue;
      read(min(thread + r * kWarp, N - 1), group, entries);
#pragma unroll
      for (int step = 0; step < kGroup; ++step) {
        const int j = Down ? step : kGroup - 1 - step;
        x[r] -= entries[j] * known[j];
      }
    }
  }
};

/// Solves in place. The pivot order is applied by gathering the vector, or by scattering a transposed
/// solution.
template <bool Transposed, int N, class T>
__device__ __forceinline__ void solve_tile(const Tile<T>& tile, const unsigned char* pivots, Pair<T>* pairs,
                                           int thread) {
  constexpr int kBands = ceil_div(N, kWarp);
  T* const vector = &pairs->x;
  T x[kBands];
#pragma unroll
  for (int r = 0; r < kBands; ++r) {
    const int row = min(thread + r * kWarp, N - 1);
    x[r] = vector[Transposed ? row : pivots[row]];
  }
  Sweep<true, Transposed, N, T>{tile, pairs, thread}.run(x);
  Sweep<false, Transposed, N, T>{tile, pairs, thread}.run(x);
  __syncwarp();
#pragma unroll
  for (int r = 0; r < kBands; ++r) {
    if (const int row = thread + r * kWarp; row < N) vector[Transposed ? pivots[row] : row] = x[r];
  }
}

}  // namespace lanewise::detail::cuda::shared

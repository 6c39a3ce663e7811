// One warp applies a factored panel, the source, to a range of later panels.
#pragma once

#include <lanewise/detail/team.hpp>
#include <lanewise/kernel/detail/block/tile.cuh>
#include <lanewise/kernel/detail/tensor.cuh>

namespace lanewise::detail::cuda::shared {

/// Turns the source's pivot rows into rows of U, a column a thread.
template <class T>
__device__ __forceinline__ void solve_pivot_rows(const Team auto& warp, const Tile<T>& tile,
                                                 const unsigned char* pivots, int source, int begin,
                                                 int end) {
#pragma unroll 1
  for (int column = begin * kPanel + warp.rank(); column < end * kPanel; column += kWarp) {
    int rows[kPanel];
    T u[kPanel];
#pragma unroll
    for (int k = 0; k < kPanel; ++k) {
      rows[k] = pivots[k];
      u[k] = tile.at(rows[k], column);
      T l[kPanel];
      tile.read(rows[k], source, l);
#pragma unroll
      for (int j = 0; j < k; ++j) u[k] -= l[j] * u[j];
    }
#pragma unroll
    for (int k = 1; k < kPanel; ++k) tile.at(rows[k], column) = u[k];
  }
}

/// Subtracts L*U from the `count` waiting rows, in squares of 8 rows by a panel. Thread 4g + q has pair q
/// of a square's row g, as the tensor cores want it. Several squares go together, to hide their latency.
template <class T>
__device__ __forceinline__ void subtract_product(const Team auto& warp, const Tile<T>& tile,
                                                 const unsigned char* pivots, const unsigned char* waiting,
                                                 int count, int source, int begin, int end) {
  constexpr bool kTensor = kHasTensorCores && kSame<T, double>;
  constexpr int kSquares = kTensor ? 4 : 2;
  const int g = warp.rank() / kPanelPairs;
  const int q = warp.rank() % kPanelPairs;

#pragma unroll 1
  for (int first = 0; first < count; first += kSquares * kPanel) {
    bool present[kSquares];
    int rows[kSquares];
    Pair<T> l[kSquares][kTensor ? 1 : kPanelPairs];
#pragma unroll
    for (int s = 0; s < kSquares; ++s) {
      const int slot = first + s * kPanel + g;
      present[s] = slot < count;
      rows[s] = waiting[min(slot, count - 1)];
#pragma unroll
      for (int which = 0; which < (kTensor ? 1 : kPanelPairs); ++which) {
        l[s][which] = tile.pair(rows[s], source, kTensor ? q : which);
      }
    }

    const int own_pivots[2] = {pivots[2 * q], pivots[2 * q + 1]};
#pragma unroll 1
    for (int panel = begin; panel < end; ++panel) {
      Pair<T> c[kSquares];
#pragma unroll
      for (int s = 0; s < kSquares; ++s) c[s] = present[s] ? tile.pair(rows[s], panel, q) : Pair<T>{};

      if constexpr (kTensor) {  // One product takes the source's even columns, and one the odd.
        const T even = -tile.at(own_pivots[0], panel * kPanel + g);
        const T odd = -tile.at(own_pivots[1], panel * kPanel + g);
#pragma unroll
        for (int s = 0; s < kSquares; ++s) tensor_multiply_add(c[s], l[s][0].x, even);
#pragma unroll
        for (int s = 0; s < kSquares; ++s) tensor_multiply_add(c[s], l[s][0].y, odd);
      } else {
#pragma unroll
        for (int k = 0; k < kPanel; ++k) {
          const Pair<T> u = tile.pair(pivots[k], panel, q);
#pragma unroll
          for (int s = 0; s < kSquares; ++s) {
            const T multiplier = k % 2 ? l[s][k / 2].y : l[s][k / 2].x;
            c[s] = {c[s].x - multiplier * u.x, c[s].y - multiplier * u.y};
          }
        }
      }

#pragma unroll
      for (int s = 0; s < kSquares; ++s) {
        if (present[s]) tile.pair(rows[s], panel, q) = c[s];
      }
    }
  }
}

template <class T, class PivotLists>
__device__ __forceinline__ void update_panels(const Team auto& warp, const Tile<T>& tile,
                                              const PivotLists& lists, int source, int begin, int end) {
  const unsigned char* pivots = lists.pivots + source * kPanel;
  solve_pivot_rows(warp, tile, pivots, source, begin, end);
  __syncwarp();
  subtract_product(warp, tile, pivots, lists.waiting[1 - source % 2], tile.n - (source + 1) * kPanel, source,
                   begin, end);
  __syncwarp();
}

}  // namespace lanewise::detail::cuda::shared

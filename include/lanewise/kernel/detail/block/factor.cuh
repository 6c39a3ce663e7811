// LU with partial pivoting of a Tile, by a block.
#pragma once

#include <lanewise/kernel/detail/block/panel.cuh>
#include <lanewise/kernel/detail/block/update.cuh>

namespace lanewise::detail::cuda::shared {

/// In step p, one warp updates panel p and factors it, while the others bring the later panels up to date
/// with panel p - 1. The roles rotate, which spreads the longest job over the warp schedulers. A block of one
/// warp does both jobs. `warp` is the calling thread's, and has this number in the block.
template <int Threads, class T, int Rows>
__device__ __forceinline__ void factor_tile(const Team auto& warp, int number, const Tile<T>& tile,
                                            PivotLists<T, Rows>& lists) {
  constexpr int kWarps = Threads / kWarp;
  constexpr int kUpdaters = kWarps > 1 ? kWarps - 1 : 1;
#pragma unroll 1
  for (int panel = 0; panel < tile.panels(); ++panel) {
    const int role = (number + panel) % kWarps;
    const int share = ceil_div(tile.panels() - panel - 1, kUpdaters);
    const int begin = role == 0 ? panel : panel + 1 + (role - 1) * share;
    const int end = kWarps == 1 ? tile.panels() : role == 0 ? panel + 1 : min(begin + share, tile.panels());
    if (panel > 0 && begin < end) update_panels(warp, tile, lists, panel - 1, begin, end);
    if (role == 0) factor_panel<Rows>(warp, tile, lists, panel);
    __syncthreads();
  }
}

}  // namespace lanewise::detail::cuda::shared

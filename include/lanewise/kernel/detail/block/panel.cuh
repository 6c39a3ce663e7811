// One warp factors a panel in its registers.
#pragma once

#include <lanewise/kernel/detail/block/tile.cuh>
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::detail::cuda::shared {

/// Factors the panel's waiting rows, and lists its pivots and the rows that still wait.
template <int Rows, class T, class PivotLists>
__device__ __forceinline__ void factor_panel(const Team auto& team, const Tile<T>& tile, PivotLists& lists,
                                             int panel) {
  const int first_column = panel * kPanel;
  const int count = tile.n - first_column;
  if constexpr (Rows > 1) {  // Panels get shorter, and each row less a thread shortens every step.
    if (count <= (Rows - 1) * kWarp) return factor_panel<Rows - 1>(team, tile, lists, panel);
  }

  Strip<T, Rows, kPanel> strip{};
  int rows[Rows] = {};
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const bool present = r < Rows - 1 || row_slot(team, r) < count;
    strip.step[r] = present ? kWaiting : kPadding;
    if (present) {
      rows[r] = lists.waiting[panel % 2][row_slot(team, r)];
      tile.read(rows[r], panel, strip.values[r]);
    }
  }

  const LaneStatus outcome = eliminate<kSame<T, double>>(team, strip, count, lists.pivot_rows);
  if (team.rank() == 0) record(lists.status, outcome, first_column);

  int listed = 0;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const unsigned waiting = __ballot_sync(kWholeWarp, strip.step[r] == kWaiting);
    const int rank = listed + __popc(waiting & ((1U << team.rank()) - 1));
    listed += __popc(waiting);
    if (strip.step[r] == kPadding) continue;
    tile.write(rows[r], panel, strip.values[r]);
    (strip.step[r] == kWaiting ? lists.waiting[1 - panel % 2][rank]
                               : lists.pivots[first_column + strip.step[r]]) =
        static_cast<unsigned char>(rows[r]);
  }
}

}  // namespace lanewise::detail::cuda::shared

// One warp factors a panel in its registers.
#pragma once

#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include "dense/lu/cuda/shared/tile.cuh"

namespace lanewise::detail::cuda::shared {

template <class T>
struct WarpTeam {
  Pair<T>* pivot_rows;

  [[nodiscard]] __device__ __forceinline__ int slot(int r) const { return thread_in_warp() + r * kWarp; }
  [[nodiscard]] __device__ __forceinline__ int largest(int key) const { return warp_max(key); }
  __device__ __forceinline__ void sync() const { __syncwarp(); }
};

/// Factors the panel's waiting rows, and lists its pivots and the rows that still wait.
template <int Rows, class T, class Ledger>
__device__ __forceinline__ void factor_panel(const Tile<T>& tile, Ledger& ledger, int panel) {
  const int first_column = panel * kPanel;
  const int count = tile.n - first_column;
  if constexpr (Rows > 1) {  // Panels get shorter, and each row less a thread shortens every step.
    if (count <= (Rows - 1) * kWarp) return factor_panel<Rows - 1>(tile, ledger, panel);
  }

  const WarpTeam<T> team{ledger.pivot_rows};
  Strip<T, Rows, kPanel> strip{};
  int rows[Rows] = {};
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const bool present = r < Rows - 1 || team.slot(r) < count;
    strip.step[r] = present ? kWaiting : kPadding;
    if (present) {
      rows[r] = ledger.waiting[panel % 2][team.slot(r)];
      tile.read(rows[r], panel, strip.values[r]);
    }
  }

  const LaneStatus outcome = eliminate(team, strip, count);
  if (thread_in_warp() == 0) record(ledger.status, outcome, first_column);

  int listed = 0;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const unsigned waiting = __ballot_sync(kWholeWarp, strip.step[r] == kWaiting);
    const int rank = listed + __popc(waiting & ((1U << thread_in_warp()) - 1));
    listed += __popc(waiting);
    if (strip.step[r] == kPadding) continue;
    tile.write(rows[r], panel, strip.values[r]);
    (strip.step[r] == kWaiting ? ledger.waiting[1 - panel % 2][rank]
                               : ledger.pivots[first_column + strip.step[r]]) =
        static_cast<std::uint8_t>(rows[r]);
  }
}

}  // namespace lanewise::detail::cuda::shared

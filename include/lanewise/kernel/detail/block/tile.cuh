// One lane in a block's shared memory.
#pragma once

#include <lanewise/kernel/detail/pair.cuh>
#include <lanewise/status.hpp>

namespace lanewise::detail::cuda::shared {

/// Columns are factored, stored and updated in panels of this many.
inline constexpr int kPanel = 8;
inline constexpr int kPanelPairs = kPanel / 2;

/// The matrix, panel after panel, and row after row within a panel. Rows stay where they were loaded.
template <class T>
struct Tile {
  Pair<T>* pairs;
  int n;

  [[nodiscard]] LANEWISE_PORTABLE static constexpr int pair_count(int n) {
    return n * ceil_div(n, kPanel) * kPanelPairs;
  }

  [[nodiscard]] __device__ __forceinline__ int panels() const { return ceil_div(n, kPanel); }

  /// The pairs of a row are shuffled, so that threads that each read a row of their own hit different banks.
  [[nodiscard]] __device__ __forceinline__ Pair<T>& pair(int row, int panel, int which) const {
    constexpr int kShift = sizeof(T) == 8 ? 1 : 2;
    return pairs[(panel * n + row) * kPanelPairs + (which ^ (row >> kShift & 3))];
  }

  [[nodiscard]] __device__ __forceinline__ T& at(int row, int column) const {
    return reinterpret_cast<T*>(&pair(row, column >> 3, column >> 1 & 3))[column & 1];
  }

  __device__ __forceinline__ void read(int row, int panel, T (&values)[kPanel]) const {
#pragma unroll
    for (int which = 0; which < kPanelPairs; ++which) read_pair(values, which, pair(row, panel, which));
  }

  /// Takes the panel from `values`, starting at their pair `first`.
  template <int Width>
  __device__ __forceinline__ void write(int row, int panel, const T (&values)[Width], int first = 0) const {
#pragma unroll
    for (int which = 0; which < kPanelPairs; ++which)
      pair(row, panel, which) = pair_of(values, first + which);
  }
};

/// The rest of the block's shared memory, for a lane of up to 32*Rows rows.
template <class T, int Rows>
struct PivotLists {
  Pair<T> pivot_rows[2 * kPanelPairs];
  LaneStatus status;
  unsigned char pivots[Rows * kWarp];  ///< The row that is each column's pivot.
  /// At [p % 2], the rows that are no pivots before panel p. One list is read while the next is written.
  unsigned char waiting[2][Rows * kWarp];
};

}  // namespace lanewise::detail::cuda::shared

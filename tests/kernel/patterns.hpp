// Sparse patterns that need an ordering, fill, or pivots off the diagonal.
#pragma once

#include <lanewise/kernel/pattern.hpp>

namespace lanewise::kernel_test {

/// In its own order it would fill in completely.
inline constexpr kernel::Pattern<6> kArrow(
    {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}});

/// A grid of 3 x 4 points with one far coupling, so that it fills and is not symmetric.
LANEWISE_ANYWHERE constexpr kernel::Pattern<12> grid() {
  kernel::Pattern<12> pattern;
  for (int k = 0; k < 12; ++k) {
    if (k % 3 < 2) pattern.add(k, k + 1).add(k + 1, k);
    if (k < 9) pattern.add(k, k + 3).add(k + 3, k);
  }
  return pattern.add(11, 0);
}
inline constexpr auto kGrid = grid();

/// Two constraints, which have no diagonal, on a chain of four.
inline constexpr auto kSaddle =
    kernel::Pattern<6>({{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 3}, {3, 2}, {4, 0}, {0, 4}, {5, 3}, {3, 5}})
        .remove(4, 4)
        .remove(5, 5);

/// Its only matching moves every row off the diagonal that some of them have.
inline constexpr auto kShifted =
    kernel::Pattern<4>({{0, 1}, {1, 2}, {2, 3}, {3, 0}}).remove(3, 3).remove(1, 1).remove(2, 2);

}  // namespace lanewise::kernel_test

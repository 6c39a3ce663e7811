// Matrix stretching (Grcar, 1990; Adlers and Bjorck, 2000). One long row fills the factors of QR, and of LU
// with row exchanges. So it is cut into short pieces, which pass their partial sums along as new unknowns:
//
//                          a0 x0 + a1 x1                 + s = 0
//   a0 x0 + ... + a3 x3 = b    becomes     a2 x2 + a3 x3 - s = b
//
// The larger system has the same solution, also when transposed, and is singular only if the given one is.
#pragma once

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

/// New row and column n + k for link k. The column has 1 on the diagonal, and -1 in one other row.
struct Link {
  int other_row;
  Entry first;  ///< The first entry of the new row, where it lay in the given matrix.
};

struct Stretched {
  std::vector<Entry> entries{};  ///< The given ones in their order, and then those of the links.
  std::vector<Link> links{};
};

/// Cuts each row of more than `longest_row` entries into pieces that are neighbours in `column_order`. The
/// piece with the row's pivot keeps the row's number, and its right-hand side.
Stretched stretch(const Pattern& pattern, std::span<const int> pivot_rows, std::span<const int> column_order,
                  int longest_row);

}  // namespace lanewise::detail::sparse

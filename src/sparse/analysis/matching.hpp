// Chooses the pivots that all lanes share: one entry in each row and each column.
#pragma once

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

struct Matching {
  std::vector<int> pivot_rows;  ///< By column.
  int unmatched_row = -1;       ///< If there is one, the pattern is singular whatever its values.
};

/// Keeps as much of the diagonal as possible.
Matching match(int n, std::span<const Entry> entries);

/// Maximises the product of the pivots, with some preference for the diagonal. No scaling of rows or
/// columns changes the result. `log_sizes` has the logarithm of each entry's magnitude.
Matching match(int n, std::span<const Entry> entries, std::span<const double> log_sizes);

}  // namespace lanewise::detail::sparse

// Matchings of rows to columns: one entry in each row and each column, to serve as the pivots.
#pragma once

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

struct Matching {
  std::vector<int> pivot_rows{};  ///< By column.
  int unmatched_row = -1;         ///< If there is one, the matrix is singular and the rest is empty.
  /// From match_values, to base 2: the scaling that makes the pivots about 1, and no entry larger.
  std::vector<double> log_row_scales{};
  std::vector<double> log_column_scales{};
};

/// From the pattern alone. It keeps as much as it can of a diagonal that is mostly there.
Matching match_pattern(int n, std::span<const Entry> entries);

/// Maximises the product of the pivots as MC64 does (Duff and Koster, 2001), with some preference for the
/// usual ones. No scaling of rows or columns changes the result. `log_sizes` has log2 of each entry's
/// magnitude.
Matching match_values(int n, std::span<const Entry> entries, std::span<const double> log_sizes,
                      std::span<const int> usual_pivot_rows);

}  // namespace lanewise::detail::sparse

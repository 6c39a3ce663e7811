// Pivots that survive cancellation, which no matching can foresee.
#pragma once

#include <optional>
#include <span>

#include "sparse/analysis/matching.hpp"
#include "sparse/analysis/symbolic.hpp"

namespace lanewise::detail::sparse {

struct ThresholdPolicy {
  double threshold;  ///< A pivot must be at least this share of the largest candidate in its column.
  int most_delays;   ///< How often a column may wait for a later one, before its pivot is exchanged.
  bool is_scaled;    ///< Whether candidates are compared in the matching's scales, or in the caller's.
  bool avoids_long_rows = true;  ///< As a pivot, a long row fills in all the rows that it meets.
};

/// Factors one matrix on the host by Gilbert and Peierls' left-looking LU (1988), with threshold pivoting. It
/// keeps to the matched pivots, in the order `columns`, while they are large enough. Returns the layout of
/// the pivots that it took, or nothing if the matrix is singular or its factors exceed `limit` entries.
std::optional<HostLayout> pivot_by_threshold(const Pattern& pattern, std::span<const double> values,
                                             const Matching& matching, std::span<const int> columns,
                                             ThresholdPolicy policy, Index limit);

}  // namespace lanewise::detail::sparse

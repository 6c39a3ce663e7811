// From a matching to the order of its pivots, and the size of the factors in that order.
#pragma once

#include <lanewise/solver.hpp>

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"
#include "sparse/analysis/stretching.hpp"
#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

struct PivotOrder {
  Factorisation kind;
  std::vector<int> rows{};  ///< At each step.
  std::vector<int> columns{};
  Stretched stretched{};  ///< Empty, unless long rows were cut. Then the order is that of the larger matrix.
  Index entries = 0;      ///< Of a lane's factors; see count_entries.
};

/// The entries, with each row and column renamed to its step.
std::vector<Entry> reordered(std::span<const Entry> entries, std::span<const int> rows,
                             std::span<const int> columns);

/// The same for the pattern that the order factors, which may be the stretched one.
std::vector<Entry> reordered(const Pattern& pattern, const PivotOrder& order);

/// For Cholesky it is exact, and for static LU too up to `limit`. Otherwise it is an upper bound.
Index count_entries(const Pattern& pattern, const PivotOrder& order, Index limit);

/// Puts the pivots, whose rows are given by column, in an order that limits the fill.
PivotOrder order_pivots(const Pattern& pattern, std::span<const int> pivot_rows, Factorisation kind,
                        Ordering ordering, Index limit = kMostEntries);

}  // namespace lanewise::detail::sparse

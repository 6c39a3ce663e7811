// Orders of elimination that limit the fill.
#pragma once

#include <lanewise/solver.hpp>

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

/// The order in which to eliminate the nodes of an undirected graph. Edges may repeat.
std::vector<int> order_nodes(Ordering ordering, int n, std::span<const Entry> edges);

inline constexpr int kLargestMarkowitzN = 2048;

/// Markowitz's rule (1957) takes the diagonal pivot whose step has the fewest products, again and again.
/// Unlike the orderings of a graph, it sees that a pattern is not symmetric, and it leaves all the full steps
/// to the end.
std::vector<int> markowitz_order(int n, std::span<const Entry> entries);

/// The edges between columns that share a row: the graph of the product of A's transpose with A.
/// Rows of more than `longest_row` entries are left out, since they would make every order look the same.
std::vector<Entry> column_intersections(int n, std::span<const Entry> entries, int longest_row);

}  // namespace lanewise::detail::sparse

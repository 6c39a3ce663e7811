#include "sparse/analysis/pivot_order.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "sparse/analysis/fill.hpp"
#include "sparse/analysis/ordering.hpp"
#include "sparse/analysis/triangular.hpp"

namespace lanewise::detail::sparse {
namespace {

/// Factors of fewer entries are too small for stretching to matter.
constexpr Index kLeastEntriesToStretch = Index{1} << 17;

PivotOrder in_order(Factorisation kind, std::span<const int> pivot_rows, std::vector<int> columns) {
  PivotOrder order{.kind = kind, .columns = std::move(columns)};
  for (const int column : order.columns) order.rows.push_back(pivot_rows[column]);
  return order;
}

PivotOrder counted(const Pattern& pattern, PivotOrder order, Index limit) {
  order.entries = count_entries(pattern, order, limit);
  return order;
}

/// Block after block, with each block ordered by itself.
std::vector<int> order_by_blocks(Ordering ordering, std::span<const Entry> edges,
                                 std::span<const int> blocks) {
  std::vector<Entry> inside;
  std::ranges::copy_if(edges, std::back_inserter(inside),
                       [&](Entry edge) { return blocks[edge.row] == blocks[edge.column]; });
  const std::vector<int> steps = inverse(order_nodes(ordering, static_cast<int>(blocks.size()), inside));
  std::vector<int> order = natural_order(static_cast<int>(blocks.size()));
  std::ranges::sort(order, {}, [&](int node) { return std::pair(blocks[node], steps[node]); });
  return order;
}

PivotOrder order_static_lu(const Pattern& pattern, std::span<const int> pivot_rows, Ordering ordering,
                           Index limit) {
  const int n = pattern.n;
  const std::vector<Entry> edges = reordered(pattern.entries, pivot_rows, natural_order(n));
  const auto from = [&](std::vector<int> columns) {
    return in_order(Factorisation::static_lu, pivot_rows, std::move(columns));
  };
  if (ordering == Ordering::natural) return counted(pattern, from(natural_order(n)), limit);
  if (ordering == Ordering::automatic && n <= kLargestMarkowitzN) {
    return counted(pattern, from(markowitz_order(n, edges)), limit);
  }

  const Blocks blocks = triangular_blocks(n, edges);
  PivotOrder fine = from(order_by_blocks(ordering, edges, blocks.fine));
  if (blocks.fine == blocks.coarse) return counted(pattern, std::move(fine), limit);
  Index budget = std::min(2 * std::ssize(edges), limit);
  fine.entries = count_entries(pattern, fine, budget);
  if (fine.entries <= budget) return fine;

  // The entries between fine blocks fill in too, so either order may win, and by far. A growing budget keeps
  // the time for counting in proportion to the smaller.
  PivotOrder coarse = from(order_by_blocks(ordering, edges, blocks.coarse));
  do {
    budget = std::min(4 * budget, limit);
    coarse.entries = count_entries(pattern, coarse, budget);
    fine.entries = count_entries(pattern, fine, std::min(budget, coarse.entries));
  } while (std::min(fine.entries, coarse.entries) > budget && budget < limit);
  return fine.entries < coarse.entries ? fine : coarse;
}

/// For the factorisations that merge rows, by the graph of the columns that share a row.
PivotOrder order_merging(const Pattern& pattern, std::span<const int> pivot_rows, Factorisation kind,
                         Ordering ordering) {
  const int n = pattern.n;
  const double root = std::sqrt(n);
  const auto order_columns = [&](int size, std::span<const Entry> entries, int longest_row) {
    return order_nodes(ordering, size, column_intersections(size, entries, longest_row));
  };
  const int nearly_full = static_cast<int>(std::min(10 * root, std::max(16.0, n / 2.0)));
  PivotOrder plain = counted(
      pattern, in_order(kind, pivot_rows, order_columns(n, pattern.entries, nearly_full)), kMostEntries);

  // A longer row fills in several entries for each unknown by itself. Many such rows are no exception.
  const int longest_row = static_cast<int>(std::max(64.0, 2 * root));
  const Lists rows = by_rows(n, pattern.entries);
  int long_rows = 0;
  for (int row = 0; row < n; ++row) long_rows += std::ssize(rows[row]) > longest_row ? 1 : 0;
  if (plain.entries < kLeastEntriesToStretch || long_rows == 0 || long_rows > root) return plain;

  if (ordering == Ordering::natural) ordering = Ordering::amd;  // The links have no natural place.
  Stretched stretched =
      stretch(pattern, pivot_rows, order_columns(n, pattern.entries, longest_row), longest_row);
  const int size = n + static_cast<int>(stretched.links.size());
  std::vector<int> all_pivot_rows = natural_order(size);
  std::ranges::copy(pivot_rows, all_pivot_rows.begin());
  PivotOrder cut = in_order(kind, all_pivot_rows, order_columns(size, stretched.entries, longest_row));
  cut.stretched = std::move(stretched);
  cut.entries = count_entries(pattern, cut, kMostEntries);
  return 2 * cut.entries < plain.entries ? cut : plain;
}

}  // namespace

std::vector<Entry> reordered(std::span<const Entry> entries, std::span<const int> rows,
                             std::span<const int> columns) {
  const std::vector<int> row_step = inverse(rows);
  const std::vector<int> column_step = inverse(columns);
  std::vector<Entry> renamed;
  renamed.reserve(entries.size());
  for (const auto [row, column] : entries) renamed.push_back({row_step[row], column_step[column]});
  return renamed;
}

std::vector<Entry> reordered(const Pattern& pattern, const PivotOrder& order) {
  return reordered(order.stretched.links.empty() ? pattern.entries : order.stretched.entries, order.rows,
                   order.columns);
}

Index count_entries(const Pattern& pattern, const PivotOrder& order, Index limit) {
  const int n = static_cast<int>(order.columns.size());
  const std::vector<Entry> entries = reordered(pattern, order);
  if (merges_rows(order.kind)) return n + 2 * count_cholesky_fill(n, row_stars(n, entries));
  if (order.kind == Factorisation::cholesky) return n + count_cholesky_fill(n, entries);
  return count_lu_entries(n, entries, limit);
}

PivotOrder order_pivots(const Pattern& pattern, std::span<const int> pivot_rows, Factorisation kind,
                        Ordering ordering, Index limit) {
  if (merges_rows(kind)) return order_merging(pattern, pivot_rows, kind, ordering);
  if (kind == Factorisation::static_lu) return order_static_lu(pattern, pivot_rows, ordering, limit);
  return counted(pattern, in_order(kind, pivot_rows, order_nodes(ordering, pattern.n, pattern.entries)),
                 limit);
}

}  // namespace lanewise::detail::sparse

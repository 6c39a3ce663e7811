#include "sparse/analysis/fill.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace lanewise::detail::sparse {
namespace {

/// Each node's parent: the first later node that its elimination touches, or n.
std::vector<int> elimination_tree(const Lists& graph) {
  const int n = graph.size();
  std::vector<int> parent(n, n);
  std::vector<int> shortcut(n, n);
  for (int node = 0; node < n; ++node) {
    for (int other : graph[node]) {
      while (other < node) {
        if (shortcut[other] == n) parent[other] = node;
        other = std::exchange(shortcut[other], node);
      }
    }
  }
  return parent;
}

/// The nodes with every subtree together, and its root last.
std::vector<int> postorder(std::span<const int> parent) {
  const int n = static_cast<int>(parent.size());
  std::vector<int> size(n + 1, 1);
  for (int node = 0; node < n; ++node) size[parent[node]] += size[node];
  std::vector<int> order(n);
  std::vector<int> free_end(n + 1, n);  // Of the range that a node has left for its children.
  for (int node = n - 1; node >= 0; --node) {
    free_end[node] = free_end[parent[node]] - 1;
    order[free_end[node]] = node;
    free_end[parent[node]] -= size[node];
  }
  return order;
}

std::vector<int> first_columns(int n, std::span<const Entry> entries) {
  std::vector<int> first = natural_order(n);
  for (const auto [row, column] : entries) first[row] = std::min(first[row], column);
  return first;
}

/// The entries below the diagonal whose mirror image is present.
std::vector<Entry> symmetric_part(int n, std::span<const Entry> entries) {
  const Lists rows = by_rows(n, entries);
  const Lists columns = transposed(rows);
  std::vector<Entry> edges;
  std::vector<int> in_column(n, -1);
  for (int node = 0; node < n; ++node) {
    for (const int row : columns[node]) in_column[row] = node;
    for (const int column : rows[node]) {
      if (column < node && in_column[column] == node) edges.push_back({node, column});
    }
  }
  return edges;
}

}  // namespace

// A row of the factor is the union of the tree's paths from the row's own entries up to the diagonal. In
// postorder, each path is new up to where it meets the one before.
Index count_cholesky_fill(int n, std::span<const Entry> edges) {
  const Lists graph = by_rows(n, mirrored(edges));
  const std::vector<int> parent = elimination_tree(graph);
  std::vector<int> depth(n + 1);
  for (int node = n - 1; node >= 0; --node) depth[node] = depth[parent[node]] + 1;

  std::vector<int> previous = natural_order(n);
  std::vector<int> merged_into = natural_order(n + 1);
  Index count = 0;
  for (const int column : postorder(parent)) {
    for (const int row : graph[column]) {
      if (row <= column) continue;
      int meeting = std::exchange(previous[row], column);
      while (merged_into[meeting] != meeting) {
        merged_into[meeting] = merged_into[merged_into[meeting]];
        meeting = merged_into[meeting];
      }
      count += depth[column] - depth[meeting];
    }
    merged_into[column] = parent[column];
  }
  return count;
}

std::optional<Fill> elimination_fill(int n, std::span<const Entry> entries, Index limit) {
  const Lists columns = transposed(by_rows(n, entries));
  Fill fill;
  std::vector<int> seen_in(n, -1);
  // Once (j, k) and (k, j) both exist, column j passes on all that column k has below row j.
  std::vector<int> last_useful_row(n, n);
  std::vector<int> rows;
  for (int j = 0; j < n; ++j) {
    const auto add = [&](int row) {
      if (row != j && std::exchange(seen_in[row], j) != j) rows.push_back(row);
    };
    rows.clear();
    for (const int row : columns[j]) add(row);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is read.
    for (std::size_t next = 0; next < rows.size(); ++next) {
      const int k = rows[next];
      if (k > j) continue;
      const int last = last_useful_row[k];  // Column j itself still needs the rows below j.
      for (const int row : fill.lower[k]) {
        if (row > last) break;
        if (row == j) last_useful_row[k] = j;
        add(row);
      }
    }
    if (n + std::ssize(fill.lower.items) + std::ssize(fill.upper.items) + std::ssize(rows) > limit) return {};
    std::ranges::sort(rows);
    for (const int row : rows) (row < j ? fill.upper : fill.lower).items.push_back(row);
    fill.lower.close();
    fill.upper.close();
  }
  return fill;
}

// The factors lie between those of the entries that have a mirror image, and those of all with theirs.
Index count_lu_entries(int n, std::span<const Entry> entries, Index limit) {
  const Index most = n + 2 * count_cholesky_fill(n, entries);
  const Index least = n + 2 * count_cholesky_fill(n, symmetric_part(n, entries));
  if (least == most || least > limit) return most;
  const std::optional<Fill> fill = elimination_fill(n, entries, limit);
  return fill ? n + std::ssize(fill->lower.items) + std::ssize(fill->upper.items) : most;
}

Fill cholesky_fill(int n, std::span<const Entry> edges) {
  return elimination_fill(n, mirrored(edges), std::numeric_limits<Index>::max()).value_or(Fill{});
}

std::vector<Entry> row_stars(int n, std::span<const Entry> entries) {
  const std::vector<int> first = first_columns(n, entries);
  std::vector<Entry> edges;
  for (const auto [row, column] : entries) edges.push_back({first[row], column});
  return edges;
}

// A row takes part in every step on the tree's path from its first column up to the diagonal.
Fill merged_fill(int n, std::span<const Entry> entries) {
  Fill fill = cholesky_fill(n, row_stars(n, entries));
  const std::vector<int> first = first_columns(n, entries);
  Lists steps;
  for (int row = 0; row < n; ++row) {
    for (int k = first[row]; k < row; k = fill.lower[k].front()) steps.items.push_back(k);
    steps.close();
  }
  fill.lower = transposed(steps);
  return fill;
}

}  // namespace lanewise::detail::sparse

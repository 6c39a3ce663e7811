#include "sparse/analysis/ordering.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include <algorithm>
#include <bitset>
#include <utility>

#include "sparse/analysis/metis.hpp"

namespace lanewise::detail::sparse {
namespace {

/// Each node's neighbours, in ascending order, once each, and without the node itself.
Lists neighbours_of(int n, std::span<const Entry> edges) {
  const Lists sorted = transposed(by_rows(n, mirrored(edges)));
  Lists graph;
  for (int node = 0; node < n; ++node) {
    int previous = -1;
    for (const int other : sorted[node]) {
      if (other != std::exchange(previous, other) && other != node) graph.items.push_back(other);
    }
    graph.close();
  }
  return graph;
}

/// AMD (Amestoy, Davis and Duff, 1996). It puts nearly full nodes last, and the rest in a postorder.
std::vector<int> minimum_degree(const Lists& graph) {
  using Matrix = Eigen::SparseMatrix<float>;
  const int n = graph.size();
  const std::vector<float> ones(graph.items.size(), 1);
  Matrix matrix(n, n);
  matrix.setIdentity();  // Eigen orders a node without a diagonal entry last.
  matrix +=
      Eigen::Map<const Matrix>(n, n, std::ssize(ones), graph.starts.data(), graph.items.data(), ones.data());
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(matrix.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

std::vector<int> reverse_cuthill_mckee(const Lists& graph) {
  std::vector<bool> seen(graph.size());
  // Breadth first, and neighbours of low degree before the others.
  const auto sweep = [&](int start) {
    std::vector<int> queue{start};
    seen[start] = true;
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const auto known = std::ssize(queue);
      for (const int other : graph[queue[head]]) {
        if (!seen[other]) queue.push_back(other);
        seen[other] = true;
      }
      std::ranges::sort(queue.begin() + known, queue.end(), {},
                        [&](int node) { return std::pair(graph[node].size(), node); });
    }
    return queue;
  };

  std::vector<int> order;
  for (int node = 0; node < graph.size(); ++node) {
    if (seen[node]) continue;
    // Each sweep ends far from where it began, so the third starts at the rim of the component.
    std::vector<int> component = sweep(node);
    for (int round = 0; round < 2; ++round) {
      for (const int reached : component) seen[reached] = false;
      component = sweep(component.back());
    }
    order.insert(order.end(), component.rbegin(), component.rend());
  }
  return order;
}

}  // namespace

std::vector<int> order_nodes(Ordering ordering, int n, std::span<const Entry> edges) {
  const Lists graph = neighbours_of(n, edges);
  if (ordering == Ordering::natural || graph.items.empty()) return natural_order(n);
  if (ordering == Ordering::metis) return nested_dissection(graph);
  return ordering == Ordering::reverse_cuthill_mckee ? reverse_cuthill_mckee(graph) : minimum_degree(graph);
}

std::vector<int> markowitz_order(int n, std::span<const Entry> entries) {
  // The waiting entries off the diagonal, by rows and by columns.
  using Line = std::bitset<kLargestMarkowitzN>;
  std::vector<Line> rows(n);
  std::vector<Line> columns(n);
  for (const auto [row, column] : entries) rows[row][column] = columns[column][row] = row != column;
  const auto cost_of = [&](int node) { return rows[node].count() * columns[node].count(); };
  std::vector<int> order = natural_order(n);
  std::vector<std::size_t> costs(n);
  std::ranges::transform(order, costs.begin(), cost_of);

  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto cheapest =
        std::ranges::min_element(next, order.end(), {}, [&](int node) { return costs[node]; });
    std::rotate(next, cheapest, cheapest + 1);
    const int pivot = *next;
    const std::span<const int> waiting(next + 1, order.end());
    if (costs[pivot] == waiting.size() * waiting.size()) break;  // All that is left is full.
    for (const int node : waiting) {
      const bool in_column = columns[pivot][node];
      const bool in_row = rows[pivot][node];
      if (in_column) (rows[node] |= rows[pivot]).reset(pivot).reset(node);
      if (in_row) (columns[node] |= columns[pivot]).reset(pivot).reset(node);
      if (in_column || in_row) costs[node] = cost_of(node);
    }
  }
  return order;
}

std::vector<Entry> column_intersections(int n, std::span<const Entry> entries, int longest_row) {
  const Lists rows = by_rows(n, entries);
  const Lists columns = transposed(rows);
  std::vector<Entry> edges;
  std::vector<int> joined_to(n, -1);
  for (int column = 0; column < n && std::ssize(edges) < kMostEntries; ++column) {
    for (const int row : columns[column]) {
      if (std::ssize(rows[row]) > longest_row) continue;
      for (const int other : rows[row]) {
        if (other < column && std::exchange(joined_to[other], column) != column)
          edges.push_back({column, other});
      }
    }
  }
  return edges;
}

}  // namespace lanewise::detail::sparse

#include "sparse/analysis/triangular.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::detail::sparse {
namespace {

constexpr int kNoBlock = -1;

/// Taking a singleton away may leave others. Returns how many there are.
int number_singletons(const Lists& rows, const Lists& columns, std::vector<int>& blocks) {
  const int n = rows.size();
  std::vector<int> left_in_row(n);
  std::vector<int> left_in_column(n);
  std::vector<int> found;
  const auto examine = [&](int node) {
    if (blocks[node] != kNoBlock || (left_in_row[node] > 1 && left_in_column[node] > 1)) return;
    blocks[node] = static_cast<int>(found.size());
    found.push_back(node);
  };
  for (int node = 0; node < n; ++node) {
    left_in_row[node] = static_cast<int>(rows[node].size());
    left_in_column[node] = static_cast<int>(columns[node].size());
    examine(node);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is read.
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const int column : rows[found[next]]) {
      --left_in_column[column];
      examine(column);
    }
    for (const int row : columns[found[next]]) {
      --left_in_row[row];
      examine(row);
    }
  }
  return static_cast<int>(found.size());
}

/// The nodes without a block, in the order in which a depth-first search leaves them.
std::vector<int> finishing_order(const Lists& graph, std::span<const int> blocks) {
  std::vector<bool> seen(graph.size());
  std::vector<int> order;
  std::vector<std::pair<int, int>> path;  // Each node, and its next edge.
  const auto enter = [&](int node) {
    if (seen[node] || blocks[node] != kNoBlock) return;
    seen[node] = true;
    path.emplace_back(node, graph.starts[node]);
  };
  for (int root = 0; root < graph.size(); ++root) {
    enter(root);
    while (!path.empty()) {
      auto& [node, edge] = path.back();
      if (edge < graph.starts[node + 1]) {
        enter(graph.items[edge++]);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

/// Kosaraju's algorithm.
void number_components(const Lists& rows, const Lists& columns, int next_block, std::vector<int>& blocks) {
  std::vector<int> roots = finishing_order(rows, blocks);
  std::ranges::reverse(roots);
  std::vector<int> reached;
  for (const int root : roots) {
    if (blocks[root] != kNoBlock) continue;
    for (reached.push_back(root); !reached.empty();) {
      const int node = reached.back();
      reached.pop_back();
      if (blocks[node] != kNoBlock) continue;
      blocks[node] = next_block;
      reached.insert(reached.end(), columns[node].begin(), columns[node].end());
    }
    ++next_block;
  }
}

}  // namespace

Blocks triangular_blocks(int n, std::span<const Entry> entries) {
  const Lists rows = by_rows(n, entries);
  const Lists columns = transposed(rows);
  Blocks blocks{.coarse = std::vector<int>(n, kNoBlock), .fine = {}};
  const int singletons = number_singletons(rows, columns, blocks.coarse);
  blocks.fine = blocks.coarse;
  std::ranges::replace(blocks.coarse, kNoBlock, singletons);
  number_components(rows, columns, singletons, blocks.fine);
  return blocks;
}

}  // namespace lanewise::detail::sparse

#include "sparse/analysis/pattern.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <numeric>

#include "core/message.hpp"

namespace lanewise::detail::sparse {
namespace {

/// A counting sort of the (owner, item) pairs that `for_each_pair` passes to its argument.
template <class ForEachPair>
Lists gather(int owners, const ForEachPair& for_each_pair) {
  Lists lists{.starts = std::vector<int>(owners + 1)};
  for_each_pair([&](int owner, int /*item*/) { ++lists.starts[owner + 1]; });
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.items.resize(lists.starts.back());
  std::vector<int> next = lists.starts;
  for_each_pair([&](int owner, int item) { lists.items[next[owner]++] = item; });
  return lists;
}

}  // namespace

Pattern pattern_of(const Sparsity& sparsity) {
  if (sparsity.n() + sparsity.entries() > kMostEntries) {
    throw OutOfMemory(message("a lane of n = ", sparsity.n(), " with ", sparsity.entries(),
                              " entries exceeds the sparse limit of ", kMostEntries));
  }
  Pattern pattern{static_cast<int>(sparsity.n()), static_cast<int>(sparsity.entries())};
  const auto add = [&](int outer, int inner) {
    pattern.entries.push_back(sparsity.order() == Order::row_major ? Entry{outer, inner}
                                                                   : Entry{inner, outer});
  };
  for (int outer = 0; outer < pattern.n; ++outer) {
    if (sparsity.is_dense()) {
      for (int inner = 0; inner < pattern.n; ++inner) add(outer, inner);
    } else {
      for (Index k = sparsity.starts()[outer]; k < sparsity.starts()[outer + 1]; ++k) {
        add(outer, static_cast<int>(sparsity.indices()[k]));
      }
    }
  }
  return pattern;
}

Pattern with_diagonal(Pattern pattern) {
  std::vector<bool> present(pattern.n);
  for (const auto [row, column] : pattern.entries) {
    if (row == column) present[row] = true;
  }
  for (int i = 0; i < pattern.n; ++i) {
    if (!present[i]) pattern.entries.push_back({i, i});
  }
  return pattern;
}

Index count_diagonal(std::span<const Entry> entries) {
  return std::ranges::count_if(entries, [](Entry entry) { return entry.row == entry.column; });
}

std::vector<Entry> mirrored(std::span<const Entry> entries) {
  std::vector<Entry> both(entries.begin(), entries.end());
  for (const auto [row, column] : entries) both.push_back({column, row});
  return both;
}

Lists by_rows(int n, std::span<const Entry> entries) {
  return gather(n, [&](const auto& visit) {
    for (const auto [row, column] : entries) visit(row, column);
  });
}

Lists entries_by_rows(int n, std::span<const Entry> entries) {
  return gather(n, [&](const auto& visit) {
    for (int number = 0; const Entry entry : entries) visit(entry.row, number++);
  });
}

Lists entries_by_columns(int n, std::span<const Entry> entries) {
  return gather(n, [&](const auto& visit) {
    for (int number = 0; const Entry entry : entries) visit(entry.column, number++);
  });
}

Lists transposed(const Lists& lists) {
  return gather(lists.size(), [&](const auto& visit) {
    for (int owner = 0; owner < lists.size(); ++owner) {
      for (const int item : lists[owner]) visit(item, owner);
    }
  });
}

std::vector<int> natural_order(int n) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<int> inverse(std::span<const int> permutation) {
  std::vector<int> result(permutation.size());
  for (int k = 0; k < std::ssize(permutation); ++k) result[permutation[k]] = k;
  return result;
}

}  // namespace lanewise::detail::sparse

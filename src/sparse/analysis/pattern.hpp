// Positions of entries, and the two ways in which the analysis holds them.
#pragma once

#include <lanewise/sparsity.hpp>

#include <span>
#include <vector>

namespace lanewise::detail::sparse {

/// The most entries that a lane's factors may have. Every index into a lane then fits in an int.
inline constexpr Index kMostEntries = Index{1} << 28;

struct Entry {
  int row;
  int column;
};

/// The entries of a lane in the caller's order, followed by any that only a shift's identity fills.
struct Pattern {
  int n = 0;
  int given = 0;  ///< How many are the caller's.
  std::vector<Entry> entries;
};

/// Throws OutOfMemory beyond kMostEntries.
Pattern pattern_of(const Sparsity& sparsity);

Pattern with_diagonal(Pattern pattern);

Index count_diagonal(std::span<const Entry> entries);

/// Each entry and its mirror image. Some may then appear twice.
std::vector<Entry> mirrored(std::span<const Entry> entries);

/// A list of numbers for each of several owners, end to end.
struct Lists {
  std::vector<int> starts{0};
  std::vector<int> items;

  [[nodiscard]] int size() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] std::span<const int> operator[](int owner) const {
    return std::span(items).subspan(starts[owner], starts[owner + 1] - starts[owner]);
  }

  /// Gives the items added since the last call to a new owner.
  void close() { starts.push_back(static_cast<int>(items.size())); }
};

/// The columns of each row, in the order given.
Lists by_rows(int n, std::span<const Entry> entries);

/// The numbers of each row's entries, in the order given.
Lists entries_by_rows(int n, std::span<const Entry> entries);

Lists entries_by_columns(int n, std::span<const Entry> entries);

/// Lists each owner under each of its items, in ascending order.
Lists transposed(const Lists& lists);

std::vector<int> natural_order(int n);
std::vector<int> inverse(std::span<const int> permutation);

}  // namespace lanewise::detail::sparse

// The analysis of a sparse LU, done by the compiler: a matching, Markowitz's ordering, and the fill.
#pragma once

#include <lanewise/kernel/pattern.hpp>

namespace lanewise::detail::unrolled_lu {

/// The code of more products than this takes minutes to compile, and overflows every instruction cache.
inline constexpr int kMostProducts = 10'000;

/// Gives each column a row of its own, by augmenting paths. It starts from the diagonal, and so leaves that
/// only where it must.
template <int N>
class Matching {
 public:
  LANEWISE_ANYWHERE constexpr explicit Matching(const kernel::Pattern<N>& pattern) {
    for (int k = 0; k < N; ++k) row_of[k] = pattern.has(k, k) ? k : -1;
    for (int row = 0; row < N && complete; ++row) {
      bool visited[N] = {};
      if (!pattern.has(row, row)) complete = augment(pattern, row, visited);
    }
  }

  int row_of[N] = {};
  bool complete = true;

 private:
  LANEWISE_ANYWHERE constexpr bool augment(const kernel::Pattern<N>& pattern, int start, bool (&visited)[N]) {
    int queue[N] = {};   // Columns, breadth first, so that the path is the shortest.
    int before[N] = {};  // The column whose row reached each, or -1 for the start.
    int length = 0;
    for (int next = -1; next < length; ++next) {
      int from = next < 0 ? -1 : queue[next];
      if (from >= 0 && row_of[from] < 0) {
        for (; before[from] >= 0; from = before[from]) row_of[from] = row_of[before[from]];
        row_of[from] = start;
        return true;
      }
      for (int column = 0; column < N; ++column) {
        if (visited[column] || !pattern.has(from < 0 ? start : row_of[from], column)) continue;
        visited[column] = true;
        before[column] = from;
        queue[length++] = column;
      }
    }
    return false;
  }
};

/// Some of N columns.
template <int N>
struct ColumnSet {
  unsigned long long words[(N + 63) / 64] = {};

  [[nodiscard]] LANEWISE_ANYWHERE constexpr bool has(int k) const {
    return (words[k / 64] >> k % 64 & 1) != 0;
  }
  LANEWISE_ANYWHERE constexpr void add(int k) { words[k / 64] |= 1ULL << k % 64; }
};

/// The order of the pivots, and the entries of L + U. Row k of `filled` is the row that is matched to column
/// k.
template <int N>
struct Ordering {
  int row_of[N] = {};     ///< At each step.
  int column_of[N] = {};  ///< At each step.
  int length[N] = {};     ///< Of each step's row of L + U.
  ColumnSet<N> filled[N] = {};
  int entries = 0;
  int products = 0;
  bool has_matching = false;

  /// Each step takes the pivot whose row and column give the fewest products.
  LANEWISE_ANYWHERE constexpr explicit Ordering(const kernel::Pattern<N>& pattern,
                                                int most_products = kMostProducts) {
    const Matching<N> matching(pattern);
    has_matching = matching.complete;
    if (!has_matching) return;

    int in_row[N] = {};  // Counts of the entries that are not eliminated yet.
    int in_column[N] = {};
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) {
        if (pattern.has(matching.row_of[i], j)) fill(i, j, in_row, in_column);
      }
    }

    bool done[N] = {};
    int in_lower[N] = {};
    for (int step = 0; step < N; ++step) {
      int pivot = -1;
      int fewest = N * N;
      for (int k = 0; k < N; ++k) {
        const int count = (in_row[k] - 1) * (in_column[k] - 1);
        if (done[k] || count >= fewest) continue;
        pivot = k;
        fewest = count;
      }
      products += fewest;
      if (products > most_products) return;
      row_of[step] = matching.row_of[pivot];
      column_of[step] = pivot;
      length[step] = in_lower[pivot] + in_row[pivot];
      done[pivot] = true;

      int columns[N] = {};
      int count = 0;
      for (int j = 0; j < N; ++j) {
        if (!done[j] && filled[pivot].has(j)) --in_column[columns[count++] = j];
      }
      for (int i = 0; i < N; ++i) {
        if (done[i] || !filled[i].has(pivot)) continue;
        --in_row[i];
        ++in_lower[i];
        for (int c = 0; c < count; ++c) fill(i, columns[c], in_row, in_column);
      }
    }
  }

  [[nodiscard]] LANEWISE_ANYWHERE constexpr bool usable() const {
    return has_matching && products <= kMostProducts;
  }

 private:
  LANEWISE_ANYWHERE constexpr void fill(int i, int j, int (&in_row)[N], int (&in_column)[N]) {
    if (filled[i].has(j)) return;
    filled[i].add(j);
    ++in_row[i];
    ++in_column[j];
    ++entries;
  }
};

/// An entry of L + U.
struct Entry {
  int slot;         ///< Its place among the factors.
  int i, j;         ///< Its row and column, numbered by their steps,
  int row, column;  ///< and as the caller numbers them.
  bool given;       ///< It is an entry of the matrix, and not fill.
};

/// One row of L + U. Compilers copy a whole constant to read a part of it, so each row is one of its own.
template <int Length>
struct RowLayout {
  Entry entries[Length] = {};
  int diagonal = 0;  ///< Its place among those entries.

  template <int N>
  LANEWISE_ANYWHERE constexpr RowLayout(const kernel::Pattern<N>& pattern, const Ordering<N>& ordering,
                                        int i) {
    if (!ordering.usable()) return;
    const int row = ordering.row_of[i];
    int first = 0;
    for (int earlier = 0; earlier < i; ++earlier) first += ordering.length[earlier];
    for (int j = 0, k = 0; j < N; ++j) {
      const int column = ordering.column_of[j];
      if (!ordering.filled[ordering.column_of[i]].has(column)) continue;
      if (i == j) diagonal = k;
      entries[k] = {first + k, i, j, row, column, pattern.has(row, column)};
      ++k;
    }
  }
};

}  // namespace lanewise::detail::unrolled_lu

#include "sparse/analysis/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace lanewise::detail::sparse {
namespace {

/// The usual pivots fill in least, so they count as this many times larger than they are.
constexpr double kPreference = 4;
constexpr double kFar = std::numeric_limits<double>::infinity();

/// The assignment of least cost, by shortest augmenting paths. Prices on rows and columns keep every
/// entry's slack at 0 or more, and at 0 where it is matched.
class Assignment {
 public:
  Assignment(int n, std::span<const Entry> entries, std::vector<double> costs)
      : entries_(entries),
        costs_(std::move(costs)),
        entries_of_row_(entries_by_rows(n, entries)),
        row_price_(n, kFar),
        column_price_(n, 0),
        row_of_(n, -1),
        column_of_(n, -1),
        distance_(n, kFar),
        reached_from_(n),
        settled_(n) {
    for (int entry = 0; entry < std::ssize(entries); ++entry) {
      double& price = row_price_[entries[entry].row];
      price = std::min(price, costs_[entry]);
    }
  }

  Matching solve() {
    match_cheapest();
    for (int row = 0; row < entries_of_row_.size(); ++row) {
      if (column_of_[row] < 0 && !augment(row)) return {.unmatched_row = row};
    }
    return {.pivot_rows = row_of_, .log_row_scales = row_price_, .log_column_scales = column_price_};
  }

 private:
  /// Gives each row its cheapest column, if that is still free.
  void match_cheapest() {
    for (int entry = 0; entry < std::ssize(entries_); ++entry) {
      const auto [row, column] = entries_[entry];
      if (costs_[entry] > row_price_[row] || column_of_[row] >= 0 || row_of_[column] >= 0) continue;
      column_of_[row] = column;
      row_of_[column] = row;
    }
  }

  /// Dijkstra's search from a free row to the nearest free column, which it returns, or -1.
  int search(int row, std::vector<int>& reached) {
    using Candidate = std::pair<double, int>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    for (double so_far = 0;;) {
      for (const int entry : entries_of_row_[row]) {
        const int column = entries_[entry].column;
        const double distance = so_far + costs_[entry] - row_price_[row] - column_price_[column];
        if (settled_[column] || distance >= distance_[column]) continue;
        if (distance_[column] == kFar) reached.push_back(column);
        distance_[column] = distance;
        reached_from_[column] = row;
        if (row_of_[column] < 0 && distance <= so_far) return column;
        queue.emplace(distance, column);
      }
      while (!queue.empty() && settled_[queue.top().second]) queue.pop();
      if (queue.empty()) return -1;
      const int nearest = queue.top().second;
      if (row_of_[nearest] < 0) return nearest;
      settled_[nearest] = true;
      so_far = distance_[nearest];
      row = row_of_[nearest];
    }
  }

  bool augment(int free_row) {
    std::vector<int> reached;
    const int free_column = search(free_row, reached);
    if (free_column < 0) return false;

    const double length = distance_[free_column];
    row_price_[free_row] += length;
    for (const int column : reached) {
      if (settled_[column]) {
        row_price_[row_of_[column]] += length - distance_[column];
        column_price_[column] -= length - distance_[column];
      }
      settled_[column] = false;
      distance_[column] = kFar;
    }
    for (int column = free_column; column >= 0;) {
      row_of_[column] = reached_from_[column];
      column = std::exchange(column_of_[row_of_[column]], column);
    }
    return true;
  }

  std::span<const Entry> entries_;
  std::vector<double> costs_;
  Lists entries_of_row_;
  std::vector<double> row_price_;
  std::vector<double> column_price_;
  std::vector<int> row_of_;
  std::vector<int> column_of_;
  std::vector<double> distance_;
  std::vector<int> reached_from_;
  std::vector<bool> settled_;
};

/// Matches the row with the fewest free columns to the one of them with the fewest free rows, again and again
/// (Karp and Sipser, 1981). That peels a band or a mesh from its corners, and so finds the diagonal that its
/// equations had before they were shuffled. Returns each row's column, or -1.
std::vector<int> match_greedily(int n, std::span<const Entry> entries) {
  constexpr Index kLongestToCompare = 32;
  const Lists rows = by_rows(n, entries);
  const Lists columns = transposed(rows);
  std::vector<int> free_columns(n);
  std::vector<int> free_rows(n);
  using Candidate = std::pair<int, int>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  for (int k = 0; k < n; ++k) {
    free_columns[k] = static_cast<int>(rows[k].size());
    free_rows[k] = static_cast<int>(columns[k].size());
    queue.emplace(free_columns[k], k);
  }

  std::vector<int> column_of(n, -1);
  std::vector<bool> taken(n);
  std::vector<int> last_seen_in(n, -1);
  while (!queue.empty()) {
    const int row = queue.top().second;
    queue.pop();
    if (column_of[row] >= 0 || free_columns[row] == 0) continue;
    for (const int column : rows[row]) last_seen_in[column] = row;
    // Between equals, the column that mirrors most of the row's entries keeps the pattern symmetric.
    const auto mirrors = [&](int column) {
      if (std::ssize(columns[column]) > kLongestToCompare) return Index{0};
      return std::ranges::count_if(columns[column], [&](int other) {
        return column_of[other] >= 0 && last_seen_in[column_of[other]] == row;
      });
    };
    const int chosen = std::ranges::min(rows[row], [&](int a, int b) {
      if (taken[a] != taken[b]) return !taken[a];
      return free_rows[a] != free_rows[b] ? free_rows[a] < free_rows[b] : mirrors(a) > mirrors(b);
    });
    column_of[row] = chosen;
    taken[chosen] = true;
    for (const int column : rows[row]) --free_rows[column];
    for (const int other : columns[chosen]) {
      if (column_of[other] < 0) queue.emplace(--free_columns[other], other);
    }
  }
  return column_of;
}

}  // namespace

Matching match_pattern(int n, std::span<const Entry> entries) {
  // Shuffled equations have a few entries on the diagonal too, but only by chance.
  const std::vector<int> preferred =
      2 * count_diagonal(entries) >= n ? natural_order(n) : match_greedily(n, entries);
  std::vector<double> costs;
  for (const auto [row, column] : entries) costs.push_back(preferred[row] == column ? 0 : 1);
  return Assignment(n, entries, std::move(costs)).solve();
}

Matching match_values(int n, std::span<const Entry> entries, std::span<const double> log_sizes,
                      std::span<const int> usual_pivot_rows) {
  std::vector<Entry> nonzeros;
  std::vector<double> costs;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    if (!std::isfinite(log_sizes[k])) continue;
    const bool is_usual = usual_pivot_rows[entries[k].column] == entries[k].row;
    nonzeros.push_back(entries[k]);
    costs.push_back(-log_sizes[k] - (is_usual ? std::log2(kPreference) : 0));
  }
  return Assignment(n, nonzeros, std::move(costs)).solve();
}

}  // namespace lanewise::detail::sparse

#include "sparse/analysis/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

namespace lanewise::detail::sparse {
namespace {

/// The diagonal usually fills in least, so it counts as this many times larger than it is.
constexpr double kDiagonalPreference = 4;
constexpr double kFar = std::numeric_limits<double>::infinity();

/// The assignment of least cost, by shortest augmenting paths. Prices on rows and columns keep every
/// entry's slack at 0 or more, and at 0 where it is matched.
class Assignment {
 public:
  Assignment(int n, std::span<const Entry> entries, std::vector<double> costs)
      : entries_(entries),
        costs_(std::move(costs)),
        row_price_(n, kFar),
        column_price_(n, 0),
        row_of_(n, -1),
        column_of_(n, -1),
        distance_(n, kFar),
        reached_from_(n),
        settled_(n) {
    std::vector<Entry> numbered;
    for (const auto [row, column] : entries) {
      row_price_[row] = std::min(row_price_[row], costs_[numbered.size()]);
      numbered.push_back({row, static_cast<int>(numbered.size())});
    }
    entries_of_row_ = by_rows(n, numbered);
  }

  Matching solve() {
    for (int row = 0; row < entries_of_row_.size(); ++row) {
      if (!augment(row)) return {.unmatched_row = row};
    }
    return {.pivot_rows = row_of_};
  }

 private:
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

}  // namespace

Matching match(int n, std::span<const Entry> entries) {
  return match(n, entries, std::vector<double>(entries.size()));
}

Matching match(int n, std::span<const Entry> entries, std::span<const double> log_sizes) {
  std::vector<double> costs;
  for (const auto [row, column] : entries) {
    costs.push_back(-log_sizes[costs.size()] - (row == column ? std::log(kDiagonalPreference) : 0));
  }
  return Assignment(n, entries, std::move(costs)).solve();
}

}  // namespace lanewise::detail::sparse

// A Sparsity as difference quotients need it, on the host.
#pragma once

#include <lanewise/sparsity.hpp>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace lanewise::detail {

struct Position {
  Index row;
  Index column;
  auto operator<=>(const Position&) const = default;
};

/// Of each entry in turn.
inline std::vector<Position> positions_of(const Sparsity& pattern) {
  const bool by_rows = pattern.order() == Order::row_major;
  const auto start = [&](Index line) {
    return pattern.is_dense() ? line * pattern.n() : pattern.starts()[line];
  };
  std::vector<Position> positions;
  for (Index line = 0; line < pattern.n(); ++line) {
    for (Index entry = start(line); entry < start(line + 1); ++entry) {
      const Index along = pattern.is_dense() ? entry - start(line) : pattern.indices()[entry];
      positions.push_back(by_rows ? Position{line, along} : Position{along, line});
    }
  }
  return positions;
}

/// A colour for each column of a pattern, from 0 and without gaps. No row has two entries of one colour.
inline std::vector<int> colour_columns(const Sparsity& pattern) {
  const auto n = static_cast<int>(pattern.n());
  std::vector<std::vector<Index>> columns_of(n);
  std::vector<std::vector<Index>> rows_of(n);
  for (const auto [row, column] : positions_of(pattern)) {
    columns_of[row].push_back(column);
    rows_of[column].push_back(row);
  }

  // Greedy, with the fullest columns first, while they still have a choice.
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int column) { return std::pair(-std::ssize(rows_of[column]), column); });
  std::vector<int> colours(n, n);
  std::vector<int> barred_for(n + 1, -1);
  for (const int column : order) {
    for (const Index row : rows_of[column]) {
      for (const Index neighbour : columns_of[row]) barred_for[colours[neighbour]] = column;
    }
    int colour = 0;
    while (barred_for[colour] == column) ++colour;
    colours[column] = colour;
  }
  return colours;
}

}  // namespace lanewise::detail

#include "colouring.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "structure.hpp"

namespace lanewise::sundials {

std::vector<int> colour_columns(const Sparsity& pattern) {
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

}  // namespace lanewise::sundials

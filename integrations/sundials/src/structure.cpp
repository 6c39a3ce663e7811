#include "structure.hpp"

#include <algorithm>

namespace lanewise::sundials {

std::vector<Position> positions_of(const Sparsity& pattern) {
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

bool same_pattern(const Sparsity& a, const Sparsity& b) {
  if (a.n() != b.n() || a.order() != b.order()) return false;
  return a.starts().data() == b.starts().data() ||
         (std::ranges::equal(a.starts(), b.starts()) && std::ranges::equal(a.indices(), b.indices()));
}

}  // namespace lanewise::sundials

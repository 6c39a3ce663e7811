// The block triangular form of a pattern whose pivots are on its diagonal. An ordering of the undirected
// graph cannot see it, and may fill in a matrix that is triangular already.
#pragma once

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

/// Two ways to number the nodes by blocks, which are to be eliminated in ascending order. Both start with the
/// singletons, a block each: nodes that are alone in their row or their column, and so cause no fill.
struct Blocks {
  std::vector<int> coarse;  ///< All the other nodes are one block.
  std::vector<int> fine;    ///< They are split into their strongly connected components.
};

Blocks triangular_blocks(int n, std::span<const Entry> entries);

}  // namespace lanewise::detail::sparse

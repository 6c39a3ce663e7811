// Where the factors have entries. All that these functions take is already in pivot order.
#pragma once

#include <span>
#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

/// The rows of each column below and above the diagonal, in ascending order. Where column k has row i
/// below and column j has row k above, (i, j) is present too: step k always finds its targets.
struct Fill {
  Lists lower;
  Lists upper;
};

/// The entries below the diagonal of an undirected graph's Cholesky factor, counted without forming it.
Index count_fill(int n, std::span<const Entry> edges);

/// The factors of elimination on the diagonal.
Fill elimination_fill(int n, std::span<const Entry> entries);

/// Joins each row's first column to its others. This graph fills in to the upper factor of merged_fill().
std::vector<Entry> row_stars(int n, std::span<const Entry> entries);

/// The factors when each step mixes all the rows that it touches. That holds a Householder QR, and an LU
/// whatever rows it exchanges (George and Ng, 1987). The diagonal must be complete.
Fill merged_fill(int n, std::span<const Entry> entries);

}  // namespace lanewise::detail::sparse

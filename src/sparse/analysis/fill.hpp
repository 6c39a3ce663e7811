// Where the factors have entries. All that these functions take is already in pivot order.
#pragma once

#include <optional>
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

/// The entries below the diagonal of an undirected graph's Cholesky factor, counted from its elimination tree
/// without forming it (Gilbert, Ng and Peyton, 1994).
Index count_cholesky_fill(int n, std::span<const Entry> edges);

/// The factors of elimination on the diagonal, by Gilbert and Peierls' search (1988) with Eisenstat and Liu's
/// symmetric pruning (1992). Nothing if they have more than `limit` entries, the diagonal included.
std::optional<Fill> elimination_fill(int n, std::span<const Entry> entries, Index limit);

/// The number of entries in those factors. It is exact up to `limit`, and beyond that an upper bound.
Index count_lu_entries(int n, std::span<const Entry> entries, Index limit);

/// Joins each row's first column to its others. This graph fills in to the upper factor of merged_fill().
std::vector<Entry> row_stars(int n, std::span<const Entry> entries);

/// The factors when each step mixes all the rows that it touches. That holds a Householder QR, and an LU
/// whatever rows it exchanges (George and Ng, 1987). The diagonal must be complete.
Fill merged_fill(int n, std::span<const Entry> entries);

Fill cholesky_fill(int n, std::span<const Entry> edges);

}  // namespace lanewise::detail::sparse

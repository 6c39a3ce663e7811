#pragma once

#include <lanewise/sparsity.hpp>

#include <span>
#include <vector>

#include "support/systems.hpp"

namespace lanewise::support {

/// Systems on the host with one CSR pattern, lane after lane.
struct SparseSystems {
  Index n = 0;
  Index lanes = 0;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> a;
  std::vector<double> b;

  [[nodiscard]] Index entries() const { return std::ssize(columns); }
  [[nodiscard]] Sparsity sparsity() const { return Sparsity::csr(n, starts, columns); }
  [[nodiscard]] std::span<const double> matrix(Index lane) const {
    return std::span(a).subspan(lane * entries(), entries());
  }

  [[nodiscard]] Systems<double> dense() const {
    Systems<double> full{n, lanes, std::vector<double>(lanes * n * n), b};
    for (Index lane = 0; lane < lanes; ++lane) {
      for (Index row = 0; row < n; ++row) {
        for (int k = starts[row]; k < starts[row + 1]; ++k)
          full.entry(lane, row, columns[k]) = matrix(lane)[k];
      }
    }
    return full;
  }
};

/// The five-point Laplacian on a square grid, with zero on the boundary. It has no right-hand side.
inline SparseSystems laplacian(int side) {
  SparseSystems grid{.n = Index{side} * side, .lanes = 1};
  for (int node = 0; node < grid.n; ++node) {
    const auto add = [&](bool inside, int column) {
      if (!inside) return;
      grid.columns.push_back(column);
      grid.a.push_back(column == node ? 4 : -1);
    };
    add(node >= side, node - side);
    add(node % side > 0, node - 1);
    add(true, node);
    add(node % side < side - 1, node + 1);
    add(node + side < grid.n, node + side);
    grid.starts.push_back(static_cast<int>(grid.entries()));
  }
  return grid;
}

struct Triplet {
  int row;
  int column;
  double value;
};

/// One lane, without a right-hand side. Entries in one place are added up, and zeros stay in the pattern.
SparseSystems from_triplets(int n, std::vector<Triplet> triplets);

std::vector<Triplet> triplets_of(const SparseSystems& systems, Index lane = 0);

/// The same equations in a random order.
SparseSystems shuffled(const SparseSystems& one);

/// [I 1; -1^T 1], the identity plus a skew matrix. Its condition number is the root of n.
SparseSystems arrow(int n);

/// The Laplacian with no flux through the boundary, and a last row and column that make the mean zero.
SparseSystems bordered_laplacian(int side);

/// [A B^T; B 0] for Stokes flow on a staggered grid, with one pressure left out.
SparseSystems stokes(int side);

/// As forward_error in oracle.hpp, for one lane, through Eigen's sparse LU in long double.
double forward_error(const SparseSystems& systems, Index lane, std::span<const double> x,
                     std::span<const double> weights);

}  // namespace lanewise::support

#include "support/sparse_systems.hpp"

#include <Eigen/SparseLU>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace lanewise::support {

SparseSystems from_triplets(int n, std::vector<Triplet> triplets) {
  std::ranges::sort(triplets, {}, [](const Triplet& entry) { return std::pair(entry.row, entry.column); });
  SparseSystems one{.n = n, .lanes = 1};
  auto next = triplets.begin();
  for (int row = 0; row < n; ++row) {
    for (int previous = -1; next != triplets.end() && next->row == row; ++next) {
      if (std::exchange(previous, next->column) != next->column) {
        one.columns.push_back(next->column);
        one.a.push_back(0);
      }
      one.a.back() += next->value;
    }
    one.starts.push_back(static_cast<int>(one.entries()));
  }
  return one;
}

std::vector<Triplet> triplets_of(const SparseSystems& systems, Index lane) {
  std::vector<Triplet> triplets;
  for (int row = 0; row < systems.n; ++row) {
    for (int k = systems.starts[row]; k < systems.starts[row + 1]; ++k) {
      triplets.push_back({row, systems.columns[k], systems.matrix(lane)[k]});
    }
  }
  return triplets;
}

SparseSystems shuffled(const SparseSystems& one) {
  std::vector<int> rows(one.n);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, std::mt19937(1));
  std::vector<Triplet> triplets = triplets_of(one);
  for (Triplet& entry : triplets) entry.row = rows[entry.row];
  return from_triplets(static_cast<int>(one.n), triplets);
}

SparseSystems arrow(int n) {
  std::vector<Triplet> triplets{{n - 1, n - 1, 1}};
  for (int i = 0; i < n - 1; ++i) triplets.insert(triplets.end(), {{i, i, 1}, {i, n - 1, 1}, {n - 1, i, -1}});
  return from_triplets(n, triplets);
}

SparseSystems bordered_laplacian(int side) {
  const int nodes = side * side;
  std::vector<Triplet> triplets;
  for (const auto [row, column, value] : triplets_of(laplacian(side))) {
    if (row == column) {
      triplets.insert(triplets.end(), {{row, nodes, 1}, {nodes, row, 1}});
    } else {
      triplets.insert(triplets.end(), {{row, column, value}, {row, row, -value}});
    }
  }
  return from_triplets(nodes + 1, triplets);
}

SparseSystems stokes(int side) {
  const int cells = side * side;
  std::vector<Triplet> triplets;
  for (const int direction : {0, 1}) {
    const int first = direction * cells;
    for (const auto [row, column, value] : triplets_of(laplacian(side))) {
      triplets.push_back({first + row, first + column, value});
    }
    const auto couple = [&](int face, int cell, double sign) {
      if (cell == cells - 1) return;
      triplets.insert(triplets.end(),
                      {{first + face, 2 * cells + cell, sign}, {2 * cells + cell, first + face, sign}});
    };
    for (int cell = 0; cell < cells; ++cell) {
      if ((direction == 0 ? cell % side : cell / side) == side - 1) continue;
      couple(cell, cell, 1);
      couple(cell, cell + (direction == 0 ? 1 : side), -1);
    }
  }
  return from_triplets(3 * cells - 1, triplets);
}

double forward_error(const SparseSystems& systems, Index lane, std::span<const double> x,
                     std::span<const double> weights) {
  const Index n = systems.n;
  const auto wide = [n](const double* values) {
    return Eigen::Map<const Eigen::VectorXd>(values, n).cast<long double>().eval();
  };
  const Eigen::SparseMatrix<long double> a =
      Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>(
          n, n, systems.entries(), systems.starts.data(), systems.columns.data(), systems.matrix(lane).data())
          .cast<long double>();
  const Eigen::SparseLU<Eigen::SparseMatrix<long double>> lu(a);
  const auto b = wide(&systems.b[lane * n]);
  Eigen::VectorX<long double> exact = lu.solve(b);
  exact += lu.solve((b - a * exact).eval()).eval();
  const auto w = wide(weights.data());
  const long double error = (wide(x.data()) - exact).cwiseProduct(w).norm() / exact.cwiseProduct(w).norm();
  return std::isnan(error) ? INFINITY : static_cast<double>(error);
}

}  // namespace lanewise::support

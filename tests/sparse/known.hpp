// Sparse systems whose right-hand sides are made from their solutions, so that any size can be judged.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "conformance/conformance.hpp"
#include "support/sparse_systems.hpp"

namespace lanewise::conformance {

using support::SparseSystems;
using support::Triplet;

/// The solver gets entry (i, j) times 2^(rows[i] + columns[j]). Empty lists stand for zeros.
struct Scaling {
  std::vector<int> rows{};
  std::vector<int> columns{};
};

/// One lane's. Both errors are in the infinity norm, and in the units before scaling.
struct Outcome {
  LaneStatus status;
  double error = 0;  ///< Of a solution whose entries are up to 1.
  double backward_error = 0;
  bool is_all_nan = true;
};

inline SparseSystems repeat(SparseSystems one, Index lanes) {
  one.a = support::tile(Device::cpu(), one.a, lanes * one.entries()).to_host();
  one.lanes = lanes;
  return one;
}

template <class T>
std::vector<Outcome> solve_known(LinearSolver<T>& shaped, const Device& device, const SparseSystems& systems,
                                 bool transposed = false, Scaling scaling = {}) {
  const Index n = systems.n, lanes = systems.lanes;
  scaling.rows.resize(n);
  scaling.columns.resize(n);
  const std::vector<int>& of_b = transposed ? scaling.columns : scaling.rows;
  const std::vector<int>& of_x = transposed ? scaling.rows : scaling.columns;
  const auto for_each_entry = [&](const auto& visit) {
    for (Index lane = 0; lane < lanes; ++lane) {
      for (const auto [row, column, value] : triplets_of(systems, lane)) {
        visit(lane * n + (transposed ? column : row), lane * n + (transposed ? row : column),
              static_cast<T>(value));
      }
    }
  };

  const std::vector<double> expected = support::random_values<double>(lanes * n, 1);
  std::vector<T> a, b(lanes * n);
  std::vector<long double> residual(lanes * n), sizes(lanes * n);
  for_each_entry([&](Index i, Index j, T value) {
    a.push_back(std::ldexp(value, of_b[i % n] + of_x[j % n]));
    residual[i] += static_cast<long double>(value) * expected[j];
    sizes[i] += std::abs(value);
  });
  for (Index i = 0; i < lanes * n; ++i) b[i] = static_cast<T>(std::ldexp(residual[i], of_b[i % n]));

  const Buffer<T> matrices(device, a);
  Buffer<T> vectors(device, b);
  shaped.factor(contiguous(matrices.data(), lanes, systems.entries()));
  const Batch<T> view = contiguous(vectors.data(), lanes, n);
  transposed ? shaped.solve_transposed(view) : shaped.solve(view);
  std::vector<LaneStatus> status(lanes);
  device.copy(status.data(), shaped.lane_status().data, lanes * sizeof(LaneStatus));
  std::vector<long double> x;
  for (const T value : vectors.to_host())
    x.push_back(std::ldexp(static_cast<long double>(value), of_x[x.size() % n]));
  for_each_entry([&](Index i, Index j, T value) { residual[i] -= value * x[j]; });

  const auto raise = [](double& largest, long double value) {
    largest = std::isnan(value) ? INFINITY : std::max(largest, static_cast<double>(std::abs(value)));
  };
  std::vector<Outcome> outcomes;
  for (Index lane = 0; lane < lanes; ++lane) {
    Outcome outcome{status[lane]};
    double norm = std::numeric_limits<double>::min(), size = 1;
    for (Index i = lane * n; i < (lane + 1) * n; ++i) {
      raise(outcome.error, x[i] - expected[i]);
      raise(outcome.backward_error, residual[i]);
      raise(norm, sizes[i]);
      raise(size, x[i]);
      outcome.is_all_nan = outcome.is_all_nan && std::isnan(x[i]);
    }
    outcome.backward_error /= norm * size;
    outcomes.push_back(outcome);
  }
  return outcomes;
}

inline ::testing::AssertionResult are_within(std::span<const Outcome> outcomes, double tolerance) {
  for (int lane = 0; const Outcome& outcome : outcomes) {
    if (outcome.status.reason != Reason::none || !(outcome.error <= tolerance)) {
      return ::testing::AssertionFailure()
             << "lane " << lane << ": " << to_string(outcome.status.reason) << ", fell back "
             << outcome.status.fell_back << ", error " << outcome.error;
    }
    ++lane;
  }
  return ::testing::AssertionSuccess();
}

class KnownSolutions : public Conformance {
 protected:
  template <class T = double>
  static std::unique_ptr<LinearSolver<T>> shaped_for(const SparseSystems& systems,
                                                     const Options& options = {}) {
    auto made = solver<T>(options);
    made->set_sparsity(systems.sparsity(), systems.lanes);
    return made;
  }

  /// Plain and transposed.
  template <class T>
  static ::testing::AssertionResult solves_within(LinearSolver<T>& shaped, const SparseSystems& systems,
                                                  double tolerance, const Scaling& scaling = {}) {
    if (auto plain = are_within(solve_known(shaped, device(), systems, false, scaling), tolerance); !plain)
      return plain;
    return are_within(solve_known(shaped, device(), systems, true, scaling), tolerance) << ", transposed";
  }
};

}  // namespace lanewise::conformance

#pragma once

#include <lanewise/ode/staged.hpp>

#include "ode/staged/quotients.hpp"
#include "ode/staged/workspace.hpp"

namespace lanewise::ode::detail {

/// All that a staged integrator keeps between its advances.
template <class T>
struct Stage {
  StagedModel<T> model;
  std::shared_ptr<LinearSolver<T>> solver;
  bool solver_drops_lanes = false;  ///< A user's own solver may lack either.
  bool solver_has_statuses = false;
  Index places = 0;
  Workspace<T> workspace{};
  const T* mass = nullptr;        ///< On the device, with the entries of the sparsity.
  std::vector<Colour> colours{};  ///< Empty if the model has a Jacobian.
  int* sources = nullptr;         ///< See MoveForward.
  int* answer = nullptr;          ///< Where a kernel says that a test held.

  /// M - gamma*J for the first so many places.
  [[nodiscard]] Shifted<T> shifted(Index count) const {
    const Index entries = workspace.jacobian_entries;
    return {.jacobian = contiguous(workspace.jacobians, count, entries),
            .lane_gamma = contiguous(workspace.gammas, count, 1),
            .mass = mass ? repeated(mass, count, entries) : Batch<const T>{}};
  }
};

template <class T>
void run_staged_on_cpu(const Stage<T>& stage, const Job<T>& job, const Device& device, Host& host);

template <class T>
void run_staged_on_gpu(const Stage<T>& stage, const Job<T>& job, const Device& device, Host& host);

}  // namespace lanewise::ode::detail

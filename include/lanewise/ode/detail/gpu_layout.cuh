// Which kernels a fused model gets.
#pragma once

#include <lanewise/ode/detail/team_kernel.cuh>
#include <lanewise/ode/detail/thread_kernel.cuh>

namespace lanewise::ode::detail {

/// A pattern that the compiler knows, and did not unroll, is too full for a thread.
template <class Model>
inline constexpr bool kHasThreads =
    kEliminationFor<Model> != Elimination::tabled || !HasConstantPattern<Model>;

template <class Model>
inline constexpr bool kHasTeams = kEliminationFor<Model> != Elimination::pivoted;

/// The placement of a tabled LU is left to the host.
template <class Model, class T>
__host__ __device__ constexpr GpuLayout gpu_layout() {
  GpuLayout layout{.elimination = kEliminationFor<Model>,
                   .has_threads = kHasThreads<Model>,
                   .has_teams = kHasTeams<Model>,
                   .depends_on_time = !IsAutonomous<Model>,
                   .placement = constant_placement<Model, T>()};
  if constexpr (kHasTeams<Model>) {
    using Storage = TeamStorage<Model, T>;
    layout.block_threads = Storage::Kind::kBlockThreads;
    layout.teams_in_block = Storage::kTeamsPerBlock;
    layout.team_shared_bytes = sizeof(Storage);
    layout.team_workspace = Storage::kWorkspace;
  }
  return layout;
}

}  // namespace lanewise::ode::detail

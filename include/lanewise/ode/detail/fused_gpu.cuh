// The kernels of a fused model that nvcc compiles with the program.
#pragma once

#include <lanewise/ode/detail/fused_cpu.hpp>
#include <lanewise/ode/detail/gpu_engine.hpp>
#include <lanewise/ode/detail/gpu_layout.cuh>

namespace lanewise::ode::detail {

template <class Model, class T>
__global__ void __launch_bounds__(kWarp)
    thread_kernel(const __grid_constant__ Job<T> job, const ThreadPlan<T> plan) {
  integrate_by_threads<Model>(job, plan);
}

template <class Model, class T>
__global__ void __launch_bounds__(TeamOf<Model, T>::kBlockThreads)
    team_kernel(const __grid_constant__ Job<T> job, const TeamPlan<T> plan) {
  integrate_by_teams<Model>(job, plan);
}

template <class Model, class T>
GpuProgram gpu_program(Arrays& arrays, const Structure<Model::states>& structure) {
  GpuProgram program{.layout = gpu_layout<Model, T>()};
  program.layout.depends_on_time = structure.depends_on_time;
  if constexpr (kHasThreads<Model>)
    program.by_threads = reinterpret_cast<const void*>(thread_kernel<Model, T>);
  if constexpr (kHasTeams<Model>) program.by_teams = reinterpret_cast<const void*>(team_kernel<Model, T>);
  if constexpr (kHasThreads<Model> && kEliminationFor<Model> == Elimination::tabled) {
    const auto ordering = order_at_run_time(structure.pattern);
    program.layout.has_threads = suits_a_thread(*ordering);
    if (!program.layout.has_threads) return program;
    using Matrix = ThreadTabledMatrix<Model, T>;
    program.tables =
        arrays.upload(std::make_unique<typename Matrix::Tables>(structure.pattern, *ordering).get(), 1);
    program.layout.placement =
        Placement::of(Matrix::storage_entries(ordering->entries), Model::states, sizeof(T), true);
  }
  return program;
}

}  // namespace lanewise::ode::detail

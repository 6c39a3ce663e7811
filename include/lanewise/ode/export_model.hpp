// Makes a file into a Module: a fused model that a running program can load. NVRTC compiles it for a GPU, and
// a C++ compiler into a shared library for the CPU. It links to nothing. docs/ode.md has the commands.
#pragma once

#include <lanewise/ode/detail/description.hpp>

#ifdef __CUDACC__
#include <lanewise/ode/detail/gpu_layout.cuh>
#else
#include <lanewise/ode/detail/fused_cpu.hpp>
#endif

namespace lanewise::ode::detail {

template <class Model, class T>
LANEWISE_ANYWHERE constexpr Description describe() {
  static_assert(RealNumber<T>, "A model is exported in double or float");
  static_assert(Model::states >= 1 && Model::states <= 128, "An exported model has 1 to 128 states");
  static_assert(Model::states <= kLargestPivoted || HasConstantPattern<Model>,
                "An exported model of more than 6 states needs a pattern, or a constexpr slope");
  Description description{.scalar_bytes = sizeof(T),
                          .states = Model::states,
                          .parameters = kParametersOf<Model>,
                          .events = kEventsOf<Model>,
                          .has_mass = HasMass<Model>};
#ifdef __CUDACC__
  description.layout = gpu_layout<Model, T>();
#endif
  return description;
}

template <class Model>
struct ExportedMass {
  static constexpr int kN = HasMass<Model> ? Model::states : 1;
  double entries[kN * kN];

  LANEWISE_ANYWHERE static constexpr ExportedMass make() {
    ExportedMass mass{};
    for (int k = 0; k < kN * kN; ++k) mass.entries[k] = mass_entry<Model, double>(k / kN, k % kN);
    return mass;
  }
};

template <class Model>
struct ExportedEvents {
  Event events[at_least_one(kEventsOf<Model>)];

  LANEWISE_ANYWHERE static constexpr ExportedEvents make() {
    ExportedEvents list{};
    if constexpr (kEventsOf<Model> > 0) {
      for (int k = 0; k < kEventsOf<Model>; ++k) list.events[k] = Model::events[k];
    }
    return list;
  }
};

#ifdef __CUDACC__
/// A module has both kernels, and one that its model does not get is empty.
template <class Model, class T>
__device__ __forceinline__ void integrate_if_planned(const Job<T>& job, const ThreadPlan<T>& plan) {
  if constexpr (kHasThreads<Model>) integrate_by_threads<Model>(job, plan);
}

template <class Model, class T>
__device__ __forceinline__ void integrate_if_planned(const Job<T>& job, const TeamPlan<T>& plan) {
  if constexpr (kHasTeams<Model>) integrate_by_teams<Model>(job, plan);
}
#endif

}  // namespace lanewise::ode::detail

#ifdef __CUDACC__
#define LANEWISE_EXPORTED __device__
#define LANEWISE_EXPORT_CODE(Model, T)                                                      \
  __global__ void __launch_bounds__(lanewise::detail::kWarp)                                \
      lanewise_by_threads(const __grid_constant__ lanewise::ode::detail::Job<T> job,        \
                          const lanewise::ode::detail::ThreadPlan<T> plan) {                \
    lanewise::ode::detail::integrate_if_planned<Model>(job, plan);                          \
  }                                                                                         \
  __global__ void __launch_bounds__(lanewise::ode::detail::TeamOf<Model, T>::kBlockThreads) \
      lanewise_by_teams(const __grid_constant__ lanewise::ode::detail::Job<T> job,          \
                        const lanewise::ode::detail::TeamPlan<T> plan) {                    \
    lanewise::ode::detail::integrate_if_planned<Model>(job, plan);                          \
  }
#else
#define LANEWISE_EXPORTED LANEWISE_API
#define LANEWISE_EXPORT_CODE(Model, T)                                                \
  LANEWISE_API void lanewise_program(lanewise::ode::detail::CpuProgram<T>* program) { \
    *program = lanewise::ode::detail::FusedCpu<Model, T, false>::native();            \
  }
#endif

/// Use it once in a file, outside any namespace. T is double or float.
#define LANEWISE_EXPORT_MODEL(Model, T)                                            \
  extern "C" {                                                                     \
  LANEWISE_EXPORTED lanewise::ode::detail::Description lanewise_description =      \
      lanewise::ode::detail::describe<Model, T>();                                 \
  LANEWISE_EXPORTED lanewise::ode::detail::ExportedMass<Model> lanewise_mass =     \
      lanewise::ode::detail::ExportedMass<Model>::make();                          \
  LANEWISE_EXPORTED lanewise::ode::detail::ExportedEvents<Model> lanewise_events = \
      lanewise::ode::detail::ExportedEvents<Model>::make();                        \
  LANEWISE_EXPORT_CODE(Model, T)                                                   \
  }

#pragma once

#include <lanewise/error.hpp>
#include <lanewise/ode/detail/fused_cpu.hpp>
#include <lanewise/ode/integrator_base.hpp>

#ifdef __CUDACC__
#include <lanewise/ode/detail/fused_gpu.cuh>
#endif

namespace lanewise::ode {

// Only nvcc's Integrator has kernels, so a program may hold both.
#ifdef __CUDACC__
inline namespace with_kernels {
#else
inline namespace without_kernels {
#endif

/// Integrates M y' = f(t, y, p) in every lane, with the model compiled into the integrator. docs/ode.md says
/// what a Model has. T is double or float.
template <class Model, class T = double>
class Integrator : public IntegratorBase<T> {
  static_assert(detail::RealNumber<T>, "An Integrator takes double or float");
  static_assert(Model::states >= 1 && Model::states <= 128,
                "An Integrator takes 1 to 128 states. Beyond, use StagedIntegrator");
  static_assert(
      detail::HasJacobian<Model> || !requires { &Model::template jacobian<double>; },
      "A model's jacobian is called as jacobian(t, y, p, matrix), and takes its matrix as auto&");

  static constexpr int kN = Model::states;

 public:
  /// Takes all the memory that advance needs.
  Integrator(const Device& device, Index lanes, const Options& options = {})
      : IntegratorBase<T>(device, lanes, facts(), options, make_engine) {}

  /// Moves each lane's state in y from one time to the other. A failed lane's becomes NaN. On a GPU the work
  /// is only enqueued.
  void advance(Batch<T> y, Batch<const T> parameters, const Time<T>& from, const Time<T>& to) {
    this->run(y, parameters, from, to);
  }

  void advance(Batch<T> y, const Time<T>& from, const Time<T>& to)
    requires(detail::kParametersOf<Model> == 0)
  {
    this->run(y, {}, from, to);
  }

 private:
  static detail::Facts facts() {
    detail::Facts found{
        .states = kN, .parameters = detail::kParametersOf<Model>, .has_mass = detail::HasMass<Model>};
    if constexpr (detail::kEventsOf<Model> > 0)
      found.events.assign(std::begin(Model::events), std::end(Model::events));
    for (int i = 0; i < kN && found.has_mass; ++i) {
      for (int j = 0; j < kN; ++j) found.mass.push_back({i, j, detail::mass_entry<Model, T>(i, j)});
    }
    return found;
  }

  /// A pattern that lacks an entry would make the steps wrong, and their error estimate too.
  static void check_pattern(const kernel::Pattern<kN>& needed) {
    const kernel::Pattern<kN> given = detail::constant_pattern<Model>();
    for (int i = 0; i < kN; ++i) {
      for (int j = 0; j < kN; ++j) {
        if (!needed.has(i, j) || given.has(i, j)) continue;
        throw UsageError("the model's pattern lacks row " + std::to_string(i) + " and column " +
                         std::to_string(j) + ", but its slope " + std::to_string(i) +
                         " is computed from state " + std::to_string(j));
      }
    }
  }

  static detail::Structure<kN> checked_structure() {
    if constexpr (detail::IsBuiltIn<Model>) {
      return {Model::pattern, !detail::IsAutonomous<Model>};
    } else {
      const detail::Structure<kN> structure = detail::trace<Model>();
      if constexpr (detail::HasPattern<Model>) check_pattern(structure.pattern);
      if (detail::IsAutonomous<Model> && structure.depends_on_time)
        throw UsageError("the model is marked autonomous, but its slope is computed from the time");
      return structure;
    }
  }

  static std::unique_ptr<detail::Engine<T>> make_engine(detail::Arrays& arrays, const detail::Job<T>& job) {
    [[maybe_unused]] const detail::Structure<kN> structure = checked_structure();
    if (!arrays.device().is_gpu())
      return detail::make_cpu_engine(arrays, job,
                                     detail::FusedCpu<Model, T, !detail::IsBuiltIn<Model>>::widest());
#ifdef __CUDACC__
    return std::make_unique<detail::GpuEngine<T>>(arrays, job,
                                                  detail::gpu_program<Model, T>(arrays, structure));
#else
    throw UsageError(
        "the device is a GPU, but this model has no kernel: compile the file that makes its Integrator "
        "with nvcc, or use Device::cpu");
#endif
  }
};

}  // namespace

}  // namespace lanewise::ode

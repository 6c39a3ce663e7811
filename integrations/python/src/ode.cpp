#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <numeric>
#include <optional>
#include <variant>

#include "arrays.hpp"
#include "copies.hpp"
#include "staged.hpp"

namespace lanewise::python {
namespace {

/// One for all lanes, or an array with the lane axis first.
template <class Shared>
using OrEachLane = std::variant<Shared, Input>;

/// The arguments of one run. The arrays are on its device.
struct Run {
  ode::Options options;
  Input y0, parameters, first_steps;
  OrEachLane<double> from, to;
  OrEachLane<std::vector<double>> save_times, stops;
  std::function<bool(double)> progress;

  Output y, saves, event_times, event_numbers, event_states;
  Output outcome, steps, rejected, events, time, step;
};

template <class T>
Batch<T> by_lane(const Output& array) {
  if (!array.is_valid()) return {};
  const auto lanes = static_cast<Index>(array.shape(0));
  return contiguous(data_of<T>(array), lanes, static_cast<Index>(array.size()) / lanes);
}

/// An array of one lane serves them all.
template <class T>
Batch<const T> by_lane(const Input& array, Index lanes) {
  Batch<const T> rows = rows_of<T>(array);
  if (rows.lanes == 1) rows = {rows.data, lanes, rows.entries, 0, rows.entry_stride};
  return rows;
}

template <class T>
ode::Time<T> time_of(const OrEachLane<double>& time, Index lanes) {
  if (const double* const shared = std::get_if<double>(&time)) return static_cast<T>(*shared);
  return by_lane<T>(std::get<Input>(time), lanes);
}

template <class T>
void configure(ode::IntegratorBase<T>& integrator, const Run& run, Index lanes) {
  if (const auto* const shared = std::get_if<std::vector<double>>(&run.stops)) {
    if (!shared->empty()) integrator.set_stops({shared->begin(), shared->end()});
  } else {
    integrator.set_lane_stops(by_lane<T>(std::get<Input>(run.stops), lanes));
  }
  if (const auto* const shared = std::get_if<std::vector<double>>(&run.save_times)) {
    if (!shared->empty()) integrator.set_saves({shared->begin(), shared->end()}, by_lane<T>(run.saves));
  } else {
    integrator.set_lane_saves(by_lane<T>(std::get<Input>(run.save_times), lanes), by_lane<T>(run.saves));
  }
  if (run.event_times.is_valid())
    integrator.set_event_log(
        {by_lane<T>(run.event_times), by_lane<int>(run.event_numbers), by_lane<T>(run.event_states)});
  integrator.set_first_steps(by_lane<T>(run.first_steps, lanes));
  integrator.set_progress(run.progress);
}

/// Returns the integrator's mapping.
std::string integrate(const Device& device, const ode::Module& module,
                      const std::optional<StagedModule>& staged, const Run& run) {
  return with_real(run.y0, [&]<class T>(T) {
    const Batch<T> y = by_lane<T>(run.y);
    const Batch<const T> parameters = by_lane<T>(run.parameters, y.lanes);
    const auto advance = [&](auto&& integrator, const auto&... given) {
      configure<T>(integrator, run, y.lanes);
      copy_matrices(device, as_matrices(by_lane<T>(run.y0, y.lanes), 1, y.entries), y.data);
      integrator.advance(y, given..., time_of<T>(run.from, y.lanes), time_of<T>(run.to, y.lanes));
      copy_results<T>(
          device, integrator.lane_results(),
          {data_of<ode::Outcome>(run.outcome), data_of<int>(run.steps), data_of<int>(run.rejected),
           data_of<int>(run.events), data_of<T>(run.time), data_of<T>(run.step)});
      return integrator.mapping();
    };
    if (!staged) return advance(ode::ModuleIntegrator<T>(device, y.lanes, module, run.options), parameters);
    return advance(ode::StagedIntegrator<T>(device, y.lanes,
                                            staged_model(device, module, *staged, parameters), run.options));
  });
}

/// Calls a staged model's slope or Jacobian once, at time zero.
void evaluate(const Device& device, const ode::Module& module, const StagedModule& staged, bool jacobian,
              const Input& y, const Input& parameters, const Output& out) {
  const Index count = extent(y, 0);
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Buffer<Index> lanes(device, numbers);
  Buffer<double> states(device, count * extent(y, 1));
  copy_matrices(device, matrices_of<double>(y), states.data());
  const auto model = staged_model(device, module, staged, by_lane<double>(parameters, count));
  const Buffer<double> times(device, std::vector<double>(count));
  (jacobian ? model.jacobian : model.slope)(
      {count, lanes.data(), times.data(), contiguous(states.data(), count, extent(y, 1)), device.stream()},
      by_lane<double>(out));
}

}  // namespace

void bind_ode(nb::module_& module) {
  nb::enum_<ode::Method>(module, "OdeMethod")
      .value("rodas5p", ode::Method::rodas5p)
      .value("rodas4p2", ode::Method::rodas4p2)
      .value("rodas3p", ode::Method::rodas3p);
  nb::class_<ode::Options>(module, "Options")
      .def(nb::new_([](double rtol, const std::vector<double>& atol, ode::Method method, double first_step,
                       double max_step, int max_steps, const std::vector<Index>& non_negative) {
        return ode::Options{rtol, atol, method, first_step, max_step, max_steps, non_negative};
      }));
  nb::class_<ode::Event>(module, "Event").def(nb::new_([](int direction, bool terminal) {
    return ode::Event{static_cast<ode::Direction>(direction), terminal};
  }));
  nb::class_<ode::Module>(module, "Module").def(nb::init<const Device&, const std::string&>(), WithoutGil());
  nb::class_<Launch>(module, "Launch").def(nb::init<int, int, int, Index>());
  nb::class_<StagedModule>(module, "StagedModule")
      .def(nb::init<Sparsity, std::map<std::string, Launch>, std::vector<double>, std::vector<ode::Event>>());
  nb::class_<Run>(module, "Run")
      .def(nb::init())
      .def_rw("options", &Run::options)
      .def_rw("y0", &Run::y0)
      .def_rw("parameters", &Run::parameters)
      .def_rw("first_steps", &Run::first_steps)
      .def_rw("t0", &Run::from)
      .def_rw("t1", &Run::to)
      .def_rw("save_times", &Run::save_times)
      .def_rw("stops", &Run::stops)
      .def_rw("progress", &Run::progress)
      .def_rw("y", &Run::y)
      .def_rw("saves", &Run::saves)
      .def_rw("event_times", &Run::event_times)
      .def_rw("event_numbers", &Run::event_numbers)
      .def_rw("event_states", &Run::event_states)
      .def_rw("outcome", &Run::outcome)
      .def_rw("steps", &Run::steps)
      .def_rw("rejected", &Run::rejected)
      .def_rw("events", &Run::events)
      .def_rw("time", &Run::time)
      .def_rw("step", &Run::step);
  module.def("integrate", integrate, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  module.def("evaluate", evaluate, WithoutGil());
  module.def("advice", [](int outcome) { return ode::advice(static_cast<ode::Outcome>(outcome)); });
}

}  // namespace lanewise::python

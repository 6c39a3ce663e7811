// Checks a staged model, and sets up its workspace and its solver.
#include <lanewise/detail/colouring.hpp>

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/message.hpp"
#include "core/scalars.hpp"
#include "ode/staged/stage.hpp"
#include "ode/watch.hpp"

namespace lanewise::ode {
namespace detail {
namespace {

/// Calls visit(index, row, column) for each entry.
template <class Visit>
void for_each_entry(const Sparsity& sparsity, const Visit& visit) {
  for (Index index = 0; const auto [row, column] : positions_of(sparsity))
    visit(index++, static_cast<int>(row), static_cast<int>(column));
}

template <class T>
Facts facts_of(const StagedModel<T>& model) {
  if (!model.slope) throw UsageError("model.slope is empty");
  if (model.events.empty() == static_cast<bool>(model.event_values)) {
    throw UsageError(message("model.events has ", model.events.size(), " entries, but model.event_values is ",
                             model.event_values ? "given" : "empty"));
  }
  if (model.autonomous && model.time_derivative)
    throw UsageError("model.autonomous is set, but model.time_derivative is given");
  const Index n = model.sparsity.n();
  if (n > INT_MAX / kMostStages)
    throw UsageError(message("n is ", n, ", expected at most ", INT_MAX / kMostStages));
  Facts facts{.states = n, .events = model.events, .has_mass = !model.mass.empty()};
  if (!facts.has_mass) return facts;
  if (std::ssize(model.mass) != model.sparsity.entries()) {
    throw UsageError(message("model.mass has ", model.mass.size(), " entries, but the sparsity has ",
                             model.sparsity.entries()));
  }
  for_each_entry(model.sparsity, [&](Index index, int row, int column) {
    if (model.mass[index] != 0) facts.mass.push_back({row, column, model.mass[index]});
  });
  return facts;
}

/// A GPU needs many lanes to be busy, and the CPU is fastest with as few as its caches hold.
template <class T>
Index places_for(const Device& device, const Sparsity& sparsity) {
  const Index bytes_each = Index{sizeof(T)} * (16 * sparsity.n() + 3 * sparsity.entries());
  if (device.is_gpu()) return std::clamp<Index>((Index{2} << 30) / bytes_each, 1, Index{1} << 18);
  const Index fit = (Index{1} << 20) / bytes_each;
  return device.threads() *
         (sparsity.is_dense() && sparsity.n() > 128 ? 1 : std::clamp<Index>(fit / 16, 1, 32) * 16);
}

std::vector<Colour> colours_of(Arrays& arrays, const Sparsity& sparsity) {
  std::vector<Colour> colours;
  if (sparsity.is_dense()) {
    for (int j = 0; j < sparsity.n(); ++j)
      colours.push_back({.number = j, .row_major = sparsity.order() == Order::row_major});
    return colours;
  }
  const std::vector<int> of_columns = colour_columns(sparsity);
  std::vector<Colour::Entry> entries;
  for_each_entry(sparsity, [&](Index index, int row, int column) {
    entries.push_back({static_cast<int>(index), row, column});
  });
  std::ranges::sort(entries, {}, [&](const Colour::Entry& entry) {
    return std::pair(of_columns[entry.column], entry.index);
  });
  const int* const columns_on_device = arrays.upload(of_columns);
  const Colour::Entry* on_device = arrays.upload(entries);
  for (const Colour::Entry& entry : entries) {
    const int number = of_columns[entry.column];
    if (colours.empty() || colours.back().number != number)
      colours.push_back({number, columns_on_device, on_device});
    ++colours.back().count;
    ++on_device;
  }
  return colours;
}

template <class T>
class StagedEngine final : public Engine<T> {
 public:
  StagedEngine(Arrays& arrays, const Job<T>& job, const StagedModel<T>& model, const Staging<T>& staging)
      : stage_{.model = model, .solver = staging.solver} {
    if (staging.most_live_lanes < 0 || staging.most_live_lanes > INT_MAX)
      throw UsageError(message("most_live_lanes is ", staging.most_live_lanes, ", expected 0 to ", INT_MAX));
    const Index usual = places_for<T>(arrays.device(), model.sparsity);
    stage_.places =
        std::clamp<Index>(job.lanes, 1, staging.most_live_lanes > 0 ? staging.most_live_lanes : usual);
    allocate(arrays, job);
    if (!stage_.solver) stage_.solver = our_solver(arrays.device(), usual);
    shape_solver(arrays.device(), job);
  }

  void run(const Job<T>& job, const Device& device, Host& host) override {
    if constexpr (LANEWISE_WITH_CUDA) {
      if (device.is_gpu()) return run_staged_on_gpu(stage_, job, device, host);
    }
    run_staged_on_cpu(stage_, job, device, host);
  }

  [[nodiscard]] std::string mapping() const override {
    return message("up to ", stage_.places, " lanes in flight, with the backend ", stage_.solver->backend());
  }

  void set_stream(CUstream_st* stream) override { stage_.solver->set_stream(stream); }
  [[nodiscard]] std::size_t other_bytes() const override { return solver_bytes_; }

 private:
  void allocate(Arrays& arrays, const Job<T>& job) {
    const StagedModel<T>& model = stage_.model;
    const auto each = [&]<class U>(U*& array, Index count) {
      array = arrays.allocate<U>(stage_.places * count);
      clear(arrays.device(), array, stage_.places * count * sizeof(U));
    };
    Workspace<T>& w = stage_.workspace;
    Vectors<T>& v = w.vectors;
    const Index n = job.n;
    for (T** vector : {&v.y, &v.u, &v.x, &v.c}) each(*vector, n);
    for (T** vector : {&v.shift, &v.move}) each(*vector, job.mass.constraints.starts ? n : 0);
    each(v.time_rate, model.autonomous ? 0 : n);
    each(v.copy, model.jacobian && (model.autonomous || model.time_derivative) ? 0 : n);
    each(v.stages, (job.method.stages - 1) * n);
    each(v.g, 3 * job.event_count);
    each(w.jacobians, w.jacobian_entries = model.sparsity.entries());
    each(w.controls, 1);
    each(w.steps, 1);
    each(w.lanes, 1);
    each(w.times, 1);
    each(w.gammas, 1);
    each(w.modes, 1);
    each(stage_.sources, 1);
    stage_.answer = arrays.allocate<int>(1);
    stage_.mass = arrays.upload(model.mass);
    if (!model.jacobian) stage_.colours = colours_of(arrays, model.sparsity);
  }

  /// The backend is that of a full workspace, so that a lane's bits do not depend on how many there are.
  [[nodiscard]] std::unique_ptr<LinearSolver<T>> our_solver(const Device& device, Index lanes) const {
    lanewise::Options options{.pivoting = Pivoting::diagonal_first};
    options.backend = make_solver<T>(device, options)->describe(stage_.model.sparsity, lanes).backend;
    return make_solver<T>(device, options);
  }

  void shape_solver(const Device& device, const Job<T>& job) {
    LinearSolver<T>& solver = *stage_.solver;
    solver.set_sparsity(stage_.model.sparsity, stage_.places);
    if (!stage_.model.sparsity.is_dense()) choose_pivots(device, job);
    const auto has = [](const auto& member) {
      try {
        member();
        return true;
      } catch (const UsageError&) {
        return false;
      }
    };
    stage_.solver_drops_lanes = has([&] { solver.set_active_lanes(stage_.places); });
    stage_.solver_has_statuses = has([&] { static_cast<void>(solver.lane_status()); });
    has([&] { solver_bytes_ = solver.description().bytes; });
  }

  /// A sparse solver takes its shared pivots from the first values that it sees. They are those of a short
  /// step of a made-up model, so that no lane's bits depend on which lanes came first.
  void choose_pivots(const Device& device, const Job<T>& job) {
    const Sparsity& sparsity = stage_.model.sparsity;
    std::vector<T> values(sparsity.entries());
    for_each_entry(sparsity, [&](Index index, int row, int column) {
      const double scattered = 1 + std::fmod(static_cast<double>(index * index) * 0.6180339887, 1.0);
      values[index] = static_cast<T>(row == column ? -1 : scattered / (4.0 * job.n));
    });
    const Buffer<T> jacobian(device, values);
    Shifted<T> shifted = stage_.shifted(stage_.places);
    shifted.jacobian = repeated(jacobian.data(), stage_.places, jacobian.size());
    shifted.gamma = job.mass.largest / 1000;
    shifted.lane_gamma = {};
    stage_.solver->factor(shifted);
    device.synchronize();
  }

  Stage<T> stage_;
  std::size_t solver_bytes_ = 0;
};

}  // namespace
}  // namespace detail

template <class T>
StagedIntegrator<T>::StagedIntegrator(const Device& device, Index lanes, const StagedModel<T>& model,
                                      const Options& options, const Staging<T>& staging)
    : IntegratorBase<T>(device, lanes, detail::facts_of(model), options,
                        [&](detail::Arrays& arrays, const detail::Job<T>& job) {
                          return std::make_unique<detail::StagedEngine<T>>(arrays, job, model, staging);
                        }) {}

#define LANEWISE_INSTANTIATE(T) template class StagedIntegrator<T>;
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode

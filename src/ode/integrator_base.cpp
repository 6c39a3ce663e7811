#include <lanewise/ode/integrator_base.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "api/validate.hpp"
#include "core/message.hpp"
#include "core/scalars.hpp"
#include "ode/options.hpp"
#include "ode/watch.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::ode {

using namespace detail;

namespace {

template <class T>
void validate_finite(std::string_view name, const std::vector<T>& times) {
  const auto bad = std::ranges::find_if(times, [](T time) { return !std::isfinite(time); });
  if (bad == times.end()) return;
  throw UsageError(message(name, "[", bad - times.begin(), "] is ", *bad, ", expected a finite time"));
}

template <class T>
void validate_in_order(const std::vector<T>& times) {
  if (times.empty()) return;
  const bool ascend = times.front() <= times.back();
  const auto bad = std::ranges::adjacent_find(times, [&](T a, T b) { return ascend ? b < a : a < b; });
  if (bad == times.end()) return;
  throw UsageError(message("the save times must ascend or descend, but times[", bad - times.begin(), "] is ",
                           *bad, " and the next is ", bad[1]));
}

/// The first so many lanes of a view that may be empty.
template <class View>
View first_lanes(View view, Index lanes) {
  view.lanes = std::min(view.lanes, lanes);
  return view;
}

}  // namespace

template <class T>
struct IntegratorBase<T>::State {
  explicit State(const Device& on) : arrays(on), stops(on, 0), save_times(on, 0) {}

  [[nodiscard]] const Device& device() const { return arrays.device(); }

  /// Any number of entries in each lane. With none, nothing else of the view counts.
  template <class U>
  [[nodiscard]] Batch<U> list(std::string_view name, const Batch<U>& view) const {
    if (view.entries == 0) return {};
    if (view.entries < 0 || view.entries > INT_MAX)
      throw UsageError(message(name, ".entries is ", view.entries, ", expected 0 to ", INT_MAX));
    if constexpr (std::is_const_v<U>) {
      validate_input(name, view, lanes, view.entries, device());
    } else {
      validate_output(name, view, lanes, view.entries, device());
    }
    return view;
  }

  [[nodiscard]] MatrixBatch<T> rows_of_states(std::string_view name, const Batch<T>& view, Index rows) const {
    if (rows == 0 && view.entries == 0) return {};
    validate_output(name, view, lanes, rows * job.n, device());
    return as_matrices(view, rows, job.n, Order::row_major);
  }

  /// Keeps a list for all lanes on the device.
  Batch<const T> share(Buffer<T>& buffer, const std::vector<T>& times) const {
    Buffer<T> copy(device(), times);  // It waits, so no kernel still reads the old list.
    if (times.empty()) device().synchronize();
    buffer = std::move(copy);
    return repeated<const T>(buffer.data(), lanes, buffer.size());
  }

  void validate_time(std::string_view name, const Time<T>& time) const {
    if (time.per_lane) return validate_input(name, time.values, job.lanes, 1, device());
    if (!std::isfinite(time.value))
      throw UsageError(message(name, " is ", time.value, ", expected a finite time"));
  }

  static void validate_no_overlap(const Job<T>& job) {
    const auto active = [&](const auto& view) { return AnyView(first_lanes(view, job.lanes)); };
    constexpr std::size_t kOutputs = 5;
    const std::vector<std::pair<std::string_view, AnyView>> views{
        {"y", job.y},
        {"the saved states", active(job.saves)},
        {"log.times", active(job.log.times)},
        {"log.which", active(job.log.which)},
        {"log.states", active(job.log.states)},
        {"parameters", job.parameters},
        {"from", job.from.values},
        {"to", job.to.values},
        {"the stops", active(job.stops)},
        {"the save times", active(job.save_times)},
        {"the first steps", active(job.first_steps)}};
    for (std::size_t k = 0; k < kOutputs; ++k) {
      for (std::size_t other = k + 1; other < views.size(); ++other)
        validate_apart(views[k].first, views[k].second, views[other].first, views[other].second);
    }
  }

  Arrays arrays;
  Buffer<T> stops;
  Buffer<T> save_times;
  Index lanes = 0;  ///< Those of the constructor. The job has the active ones.
  Index parameters = 0;
  Job<T> job{};
  std::unique_ptr<Engine<T>> engine;
  std::function<bool(double)> progress;
  bool has_run = false;
};

template <class T>
IntegratorBase<T>::IntegratorBase(const Device& device, Index lanes, const Facts& facts,
                                  const Options& options, const MakeEngine& make_engine)
    : state_(std::make_unique<State>(device)) {
  const cuda::UseGpu use(device);
  state_->lanes = lanes;
  state_->parameters = facts.parameters;
  state_->job = make_job<T>(state_->arrays, lanes, facts, options);
  state_->engine = make_engine(state_->arrays, state_->job);
}

template <class T>
IntegratorBase<T>::IntegratorBase(IntegratorBase&&) noexcept = default;
template <class T>
IntegratorBase<T>& IntegratorBase<T>::operator=(IntegratorBase&&) noexcept = default;
template <class T>
IntegratorBase<T>::~IntegratorBase() = default;

template <class T>
auto IntegratorBase<T>::state() const -> State& {
  if (!state_) throw UsageError("the integrator was moved from");
  return *state_;
}

template <class T>
void IntegratorBase<T>::set_stops(const std::vector<T>& times) {
  validate_finite("stops", times);
  std::vector<T> sorted = times;
  std::ranges::sort(sorted);
  state().job.stops = state().share(state().stops, sorted);
}

template <class T>
void IntegratorBase<T>::set_lane_stops(Batch<const T> times) {
  state().job.stops = state().list("times", times);
}

template <class T>
void IntegratorBase<T>::set_saves(const std::vector<T>& times, Batch<T> states) {
  validate_finite("times", times);
  validate_in_order(times);
  State& s = state();
  const MatrixBatch<T> saves = s.rows_of_states("states", states, std::ssize(times));
  s.job.save_times = s.share(s.save_times, times);
  s.job.saves = saves;
}

template <class T>
void IntegratorBase<T>::set_lane_saves(Batch<const T> times, Batch<T> states) {
  State& s = state();
  const Batch<const T> list = s.list("times", times);
  s.job.saves = s.rows_of_states("states", states, list.entries);
  s.job.save_times = list;
}

template <class T>
void IntegratorBase<T>::set_event_log(const EventLog<T>& log) {
  State& s = state();
  if (s.job.event_count == 0) throw UsageError("set_event_log was called, but the model has no events");
  if (log.states.entries % s.job.n != 0)
    throw UsageError(
        message("log.states.entries is ", log.states.entries, ", expected a multiple of ", s.job.n));
  s.job.log = {
      s.list("log.times", log.times), s.list("log.which", log.which),
      s.rows_of_states("log.states", s.list("log.states", log.states), log.states.entries / s.job.n)};
}

template <class T>
void IntegratorBase<T>::set_first_steps(Batch<const T> steps) {
  State& s = state();
  if (steps.entries != 0) validate_input("steps", steps, s.lanes, 1, s.device());
  s.job.first_steps = s.list("steps", steps);
}

template <class T>
void IntegratorBase<T>::set_progress(std::function<bool(double)> progress) {
  state().job.is_watched = static_cast<bool>(progress);
  state().progress = std::move(progress);
}

template <class T>
void IntegratorBase<T>::set_active_lanes(Index lanes) {
  State& s = state();
  if (lanes < 0 || lanes > s.lanes)
    throw UsageError(message("lanes is ", lanes, ", expected 0 to the ", s.lanes, " of the constructor"));
  if (std::exchange(s.job.lanes, lanes) != lanes) s.has_run = false;
}

template <class T>
void IntegratorBase<T>::set_stream(CUstream_st* stream) {
  State& s = state();
  if (stream == s.device().stream()) return;
  const Device next = s.device().with_stream(stream);
  s.engine->set_stream(next.stream());
  cuda::order_streams(s.device(), stream);
  s.arrays.set_stream(stream);
  s.stops.set_stream(stream);
  s.save_times.set_stream(stream);
}

template <class T>
void IntegratorBase<T>::run(Batch<T> y, Batch<const T> parameters, const Time<T>& from, const Time<T>& to) {
  State& s = state();
  Job<T> job = s.job;
  validate_output("y", y, job.lanes, job.n, s.device());
  if (s.parameters > 0 || parameters.entries != 0) {
    validate_input("parameters", parameters, job.lanes, s.parameters, s.device());
    job.parameters = parameters;
  }
  s.validate_time("from", from);
  s.validate_time("to", to);
  job.y = y;
  job.from = from;
  job.to = to;
  State::validate_no_overlap(job);

  const cuda::Call call(s.device(), "lanewise advance");
  Watch watch(s.device(), job.counters, job.lanes, s.progress);
  s.has_run = true;
  if (job.lanes > 0) s.engine->run(job, s.device(), watch);
  watch.finish();
}

template <class T>
Report IntegratorBase<T>::check() {
  const State& s = state();
  if (!s.has_run) throw UsageError("check was called before advance");
  Counters counters{};
  s.device().copy(&counters, s.job.counters, sizeof counters);
  Report report{.failed = static_cast<Index>(counters.failed),
                .fell_back = static_cast<Index>(counters.handed_over)};
  if (report.ok()) return report;
  report.first_lane = static_cast<Index>(~counters.first_failed);
  LaneResult first;
  s.device().copy(&first, s.job.results + report.first_lane, sizeof first);
  report.outcome = first.outcome;
  report.time = first.time;
  return report;
}

template <class T>
Batch<const LaneResult> IntegratorBase<T>::lane_results() const {
  return contiguous<const LaneResult>(state().job.results, state().job.lanes, 1);
}

template <class T>
std::vector<LaneResult> IntegratorBase<T>::results() const {
  std::vector<LaneResult> copy(state().job.lanes);
  state().device().copy(copy.data(), state().job.results, copy.size() * sizeof(LaneResult));
  return copy;
}

template <class T>
std::string IntegratorBase<T>::mapping() const {
  return state().engine->mapping();
}

template <class T>
std::size_t IntegratorBase<T>::bytes() const {
  const State& s = state();
  return s.arrays.bytes() + s.engine->other_bytes() + (s.stops.size() + s.save_times.size()) * sizeof(T);
}

#define LANEWISE_INSTANTIATE(T) template class IntegratorBase<T>;
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode

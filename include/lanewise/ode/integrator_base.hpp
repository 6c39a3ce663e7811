#pragma once

#include <lanewise/export.h>
#include <lanewise/device.hpp>
#include <lanewise/ode/detail/engine.hpp>
#include <lanewise/ode/event.hpp>
#include <lanewise/ode/options.hpp>
#include <lanewise/ode/outcome.hpp>
#include <lanewise/ode/time.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace lanewise::ode {

/// The outcome over all lanes.
struct LANEWISE_API Report {
  Index failed = 0;                    ///< How many lanes failed, or were cancelled.
  Index first_lane = -1;               ///< The lowest of them,
  Outcome outcome = Outcome::success;  ///< its outcome,
  double time = 0;                     ///< and the time that it reached.
  Index fell_back = 0;                 ///< How many lanes were run again, with partial pivoting.

  [[nodiscard]] bool ok() const { return failed == 0; }

  /// All this in a sentence or two, with what to change.
  [[nodiscard]] std::string message() const;
};

/// What Integrator and StagedIntegrator share. Views point to the device's memory, and those given to a
/// setter are used by every later advance. An integrator can be moved, and belongs to one thread at a time.
template <class T>
class LANEWISE_API IntegratorBase {
 public:
  IntegratorBase(IntegratorBase&&) noexcept;
  IntegratorBase& operator=(IntegratorBase&&) noexcept;

  /// Times at which the model jumps, in any order. No step crosses one.
  void set_stops(const std::vector<T>& times);
  /// The same with a list for each lane, which must ascend or descend.
  void set_lane_stops(Batch<const T> times);

  /// Component i at `times[k]` goes to entry k*n + i of `states`, or NaN if the lane does not pass that time.
  /// The times must ascend or descend. With no times, nothing is saved.
  void set_saves(const std::vector<T>& times, Batch<T> states);
  /// The same with a list for each lane.
  void set_lane_saves(Batch<const T> times, Batch<T> states);

  void set_event_log(const EventLog<T>& log);

  /// One entry a lane, such as a LaneResult::step that was kept. It replaces Options::first_step, unless it
  /// is 0. A step in which the first slope would change the state beyond recognition is cut down.
  void set_first_steps(Batch<const T> steps);

  /// From now on advance waits, and tells `progress` the share of the lanes that are done, about 50 times a
  /// second and from the calling thread. Returning false cancels the lanes that are not. An exception does
  /// too, and then leaves advance.
  void set_progress(std::function<bool(double)> progress);

  /// Later advances take only the first so many lanes, from 0 up to those that the integrator was made for.
  void set_active_lanes(Index lanes);

  /// As LinearSolver::set_stream.
  void set_stream(CUstream_st* stream);

  /// Waits for the device, and sums up the latest advance. Throws UsageError if there is none.
  Report check();

  /// One result a lane, in the device's memory, written in stream order. Does not wait.
  [[nodiscard]] Batch<const LaneResult> lane_results() const;

  /// Waits for the device, and copies them to the host.
  [[nodiscard]] std::vector<LaneResult> results() const;

  /// How lanes are mapped to the device and factored, in words for a log.
  [[nodiscard]] std::string mapping() const;

  /// All that it holds from the device's allocator.
  [[nodiscard]] std::size_t bytes() const;

 protected:
  using MakeEngine =
      std::function<std::unique_ptr<detail::Engine<T>>(detail::Arrays&, const detail::Job<T>&)>;

  IntegratorBase(const Device& device, Index lanes, const detail::Facts& facts, const Options& options,
                 const MakeEngine& make_engine);
  ~IntegratorBase();

  void run(Batch<T> y, Batch<const T> parameters, const Time<T>& from, const Time<T>& to);

 private:
  struct State;

  /// Throws UsageError once the integrator was moved from.
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace lanewise::ode

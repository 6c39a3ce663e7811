// The scalars of one lane in flight.
#pragma once

#include <lanewise/ode/detail/job.hpp>
#include <lanewise/status.hpp>

namespace lanewise::ode::detail {

enum class Mode : unsigned char {
  idle,      ///< The place is free.
  loading,   ///< It has a lane, but not yet its state.
  settling,  ///< Newton's method is making the algebraic variables consistent.
  starting,  ///< The next step is the first of a leg.
  stepping,
  done,  ///< The outcome is known, and not yet written.
};

/// The outcome of a lane that is left to the second run. No user sees it.
inline constexpr auto kHandedOver = static_cast<Outcome>(0xff);

/// Stops divide an advance into legs. Time is counted from the start of the leg, in double and always
/// upwards, so that a fast transient can be resolved however late it starts.
template <class T>
struct Leg {
  T start, end;
  double length;
  double elapsed;
  int next_stop;
  bool backwards, from_stop, to_stop;

  [[nodiscard]] LANEWISE_PORTABLE double offset_of(T time) const {
    return backwards ? static_cast<double>(start) - time : static_cast<double>(time) - start;
  }
  [[nodiscard]] LANEWISE_PORTABLE double time_at(double offset) const {
    return offset >= length ? end : backwards ? start - offset : start + offset;
  }
  /// A model is never asked for a stop's own time, so it does not matter which side of a jump owns that.
  [[nodiscard]] LANEWISE_PORTABLE T model_time_at(double offset) const {
    const auto time = static_cast<T>(time_at(offset));
    if (from_stop && time == start) return nextafter(start, end);
    return to_stop && time == end ? nextafter(end, start) : time;
  }
};

/// The search for events within an accepted step. Places are shares of the step, from 0 to 1.
struct Search {
  double left, right, trial;
  double left_weight;  ///< Illinois' correction to the secant.
  int evaluations;
  int in_bracket;  ///< Evaluations since a root was found between `left` and `right`, or 0.
  int found;       ///< Events at `left` whose states are not yet in the log.
  signed char last_side;
  bool is_on, has_values, after_terminal, met_terminal;
};

struct Settling {
  double residual, correction;  ///< Sizes at the last Newton step.
  int iterations;
  bool has_drifted, has_converged;
  enum class Move : unsigned char { none, newton, back } move;
};

template <class T>
struct Control {
  Index lane;
  Mode mode;
  Outcome outcome;  ///< Until the lane is done: why its last step was rejected.
  Leg<T> leg;

  double size, proposal, last_size;
  double reach;  ///< The share of the step that the lane advances by. It is 0 if the step is rejected.
  float error;   ///< The mean square, in tolerances.
  float last_log_error;
  Reason matrix;
  bool ends_leg, interpolates, went_negative;
  int steps, rejected, rejected_in_a_row, rejected_as_negative, unstable_pivots, events;

  int next_save;
  double next_save_offset;
  Search search;
  Settling settling;

  [[nodiscard]] LANEWISE_PORTABLE bool is_running() const {
    return mode > Mode::loading && mode < Mode::done;
  }

  LANEWISE_PORTABLE void finish(Outcome how) {
    mode = Mode::done;
    outcome = how;
  }

  /// Where the step ends. The last of a leg ends exactly.
  [[nodiscard]] LANEWISE_PORTABLE double offset_at(double share) const {
    return ends_leg && share == 1 ? leg.length : leg.elapsed + share * size;
  }
};

// What a driver can be asked of its lanes.

struct IsRunning {
  LANEWISE_PORTABLE bool operator()(const auto& c) const { return c.is_running(); }
};

struct IsIn {
  Mode mode;
  LANEWISE_PORTABLE bool operator()(const auto& c) const { return c.mode == mode; }
};

struct Interpolates {
  LANEWISE_PORTABLE bool operator()(const auto& c) const {
    return c.mode == Mode::stepping && c.interpolates;
  }
};

struct LacksEventValues {
  LANEWISE_PORTABLE bool operator()(const auto& c) const {
    return c.mode == Mode::starting && !c.search.has_values;
  }
};

struct IsSearching {
  LANEWISE_PORTABLE bool operator()(const auto& c) const {
    return c.mode == Mode::stepping && c.search.is_on;
  }
};

}  // namespace lanewise::ode::detail

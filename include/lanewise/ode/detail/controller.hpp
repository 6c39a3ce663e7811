// The choice of each step's size, and the verdict on it.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>

namespace lanewise::ode::detail {

/// Changes of the step size, as powers of two.
struct Limits {
  static constexpr float kSafety = -0.152F;         // 0.9
  static constexpr float kLeast = -2.32F;           // 0.2
  static constexpr float kMost = 2.58F;             // 6
  static constexpr float kMostAtFirst = 6.64F;      // 100, because the first step is a cautious guess.
  static constexpr float kLeastPastError = -6.64F;  // Smaller errors say nothing about the trend.
  static constexpr int kRejectionsInARow = 100;
  static constexpr int kUnstablePivots = 3;
};

LANEWISE_PORTABLE float rough_log2(float x) {
#ifdef __CUDA_ARCH__
  return __log2f(x);
#else
  return log2f(x);
#endif
}

/// The first step of a lane. `state` and `slope` are the largest entries of y and f, in tolerances. A step
/// that is far too long can fool the error estimate, so only the caller's own choice is taken as it is.
template <class T>
LANEWISE_PORTABLE double first_proposal(const Job<T>& job, const Control<T>& c, double state, double slope) {
  const double scale = state > 1 ? state : 1;
  const double per_tolerance = job.mass.largest / slope;  // The time in which y changes by one.
  if (c.proposal > 0) return fmin(c.proposal, scale * per_tolerance);
  if (job.first_step > 0) return job.first_step;
  const double guess = slope > 0 ? 0.01 * sqrt(scale) * per_tolerance : 1e-4 * c.leg.length;
  // A shorter step would lose a sum of rows of J in the rounding of the mass.
  return job.mass.rows_are_apart ? guess : fmax(guess, 1e-6 * c.leg.length);
}

/// Fits the proposal to the leg.
template <class T>
LANEWISE_PORTABLE void plan_step(const Job<T>& job, Control<T>& c) {
  constexpr double kShortest = kSame<T, float> ? 1e-36 : 1e-300;
  const double left = c.leg.length - c.leg.elapsed;
  const double wanted = c.proposal < job.max_step ? c.proposal : job.max_step;
  c.ends_leg = wanted * (1 + 1e-9) >= left;
  if (c.ends_leg) {
    c.size = left;
  } else {
    // Two equal steps are better than a long one and a sliver. The sum makes the size one that time can take.
    c.size = (c.leg.elapsed + (2 * wanted > left ? left / 2 : wanted)) - c.leg.elapsed;
    if (!(wanted > 8 * kEpsilon<double> * c.leg.elapsed + kShortest))
      c.finish(c.rejected_in_a_row > 0 ? c.outcome : Outcome::step_too_small);
  }
  if (c.mode != Mode::done && c.steps + c.rejected >= job.max_steps)
    c.finish(c.rejected_as_negative > job.max_steps / 4 ? Outcome::negative : Outcome::too_many_steps);
}

template <class T>
LANEWISE_PORTABLE void reject(const Job<T>& job, Control<T>& c, float change) {
  c.outcome = Outcome::step_too_small;
  if (c.matrix != Reason::none) {
    c.outcome = c.matrix == Reason::not_finite ? Outcome::not_finite : Outcome::singular;
  } else if (c.error != c.error) {
    c.outcome = Outcome::not_finite;
  } else if (c.error <= 1) {
    c.outcome = Outcome::negative;
    ++c.rejected_as_negative;
    change = -1;
  }
  c.proposal = c.size * exp2f(change > Limits::kLeast ? change : Limits::kLeast);
  ++c.rejected;
  if (++c.rejected_in_a_row >= Limits::kRejectionsInARow) c.finish(c.outcome);
  if (c.matrix == Reason::unstable && job.may_hand_over && ++c.unstable_pivots >= Limits::kUnstablePivots)
    c.finish(kHandedOver);
}

/// The classical controller, held back by Gustafsson's prediction where errors are growing (ACM TOMS 20,
/// 1994).
template <class T>
LANEWISE_PORTABLE void judge(const Job<T>& job, Control<T>& c) {
  const float log_error = rough_log2(c.error + 1e-30F) / 2;
  float change = Limits::kSafety - job.method.error_exponent * log_error;
  if (!(c.error <= 1) || c.went_negative) return reject(job, c, change);

  if (c.last_size > 0) {
    const float trend = rough_log2(static_cast<float>(rough_ratio(c.size, c.last_size))) +
                        job.method.error_exponent * (c.last_log_error - log_error);
    if (trend < 0) change += trend;
  }
  const float ceiling = c.rejected_in_a_row > 0 ? 0 : c.steps == 0 ? Limits::kMostAtFirst : Limits::kMost;
  const double next = c.size * exp2f(Min{}(Max{}(change, Limits::kLeast), ceiling));
  // A step that was cut short to fit the leg says little about the next.
  const bool was_cut = c.size < 0.5 * c.proposal;
  c.proposal = was_cut && change > 0 ? fmax(next, c.proposal) : next;
  c.last_size = was_cut ? 0 : c.size;
  c.last_log_error = Max{}(log_error, Limits::kLeastPastError);
  c.rejected_in_a_row = 0;
  ++c.steps;
  c.reach = 1;
}

}  // namespace lanewise::ode::detail

// How each lane's integration ended.
#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>

namespace lanewise::ode {

/// The first two are successes. advice() says what to change after each of the others.
enum class Outcome : unsigned char {
  success,         ///< The lane reached its end.
  event,           ///< A terminal event stopped it.
  not_started,     ///< No advance has reached it yet.
  cancelled,       ///< The progress callback stopped the run. The state is right for the time reached.
  too_many_steps,  ///< It used up Options::max_steps.
  step_too_small,  ///< No step that the time can resolve meets the tolerances.
  not_finite,      ///< The state or the model gave a NaN or an infinity, and smaller steps did not help.
  singular,        ///< mass - gamma*J could not be factored at any step size.
  inconsistent,    ///< No state was found that satisfies the algebraic equations.
  negative,        ///< A component that must not be negative is, or is driven below zero.
  bad_times,       ///< One of the lane's own times is not finite, or its lists are not in order.
};

LANEWISE_ANYWHERE constexpr bool succeeded(Outcome outcome) { return outcome <= Outcome::event; }

#ifndef __CUDACC_RTC__
/// Such as "too many steps". The text is static.
LANEWISE_API const char* to_string(Outcome outcome);

/// What the outcome means, and what to change. The text is static.
LANEWISE_API const char* advice(Outcome outcome);
#endif

/// One lane's latest advance. Each step, accepted or not, takes one Jacobian and one factorisation.
struct LaneResult {
  Outcome outcome = Outcome::not_started;
  bool fell_back = false;  ///< Fixed pivots did not suit the lane, so it was run again with partial pivoting.
  int steps = 0;           ///< Those that were accepted.
  int rejected = 0;
  int events = 0;   ///< All that occurred, even if the log had no room for them.
  double time = 0;  ///< The time reached.
  double step = 0;  ///< The size of the step that the lane would take next, or 0. It is never negative.
};

}  // namespace lanewise::ode

#include <lanewise/ode/integrator_base.hpp>

#include <array>

#include "core/message.hpp"

namespace lanewise::ode {
namespace {

struct Words {
  const char* name;
  const char* advice;
};

Words words_for(Outcome outcome) {
  static constexpr std::array<Words, 11> kWords{{
      {"success", "The lane reached its end."},
      {"event", "A terminal event stopped the lane."},
      {"not started", "Call advance first."},
      {"cancelled", "The run was cancelled. To go on, advance from the time reached."},
      {"too many steps",
       "Raise max_steps, or loosen the tolerances. If the model jumps at known times, give those as stops."},
      {"step too small",
       "The solution may blow up here. If it does not, loosen the tolerances, give any jump in the model as "
       "a stop, and check the Jacobian."},
      {"not finite",
       "The state or the model gave a NaN or an infinity. Check the lane's initial state and parameters, and "
       "list as non_negative any component that the model takes a root or a logarithm of."},
      {"singular", "mass - gamma*J is singular at every step size. Check that the DAE has index 1."},
      {"inconsistent",
       "No state that satisfies the algebraic equations was found. Give a better guess for the algebraic "
       "variables, and check that the DAE has index 1."},
      {"negative",
       "A non_negative component starts below -atol, or the model drives it below zero. Correct the state, "
       "or make that component's slope zero or more where it is zero."},
      {"bad times",
       "Give the lane a finite start and end, and finite stops and save times that ascend or descend."},
  }};
  static_assert(kWords.size() == static_cast<std::size_t>(Outcome::bad_times) + 1);
  const auto index = static_cast<std::size_t>(outcome);
  return index < kWords.size() ? kWords[index] : Words{"unknown", "This is no outcome."};
}

}  // namespace

const char* to_string(Outcome outcome) { return words_for(outcome).name; }
const char* advice(Outcome outcome) { return words_for(outcome).advice; }

std::string Report::message() const {
  if (ok()) return "Every lane succeeded.";
  return lanewise::detail::message(failed, failed == 1 ? " lane" : " lanes",
                                   " did not succeed. The first is lane ", first_lane, ", at t = ", time,
                                   ": ", to_string(outcome), ". ", advice(outcome));
}

}  // namespace lanewise::ode

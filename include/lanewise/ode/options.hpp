#pragma once

#include <lanewise/batch.hpp>

#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

namespace lanewise::ode {

/// Steinebach's stiffly accurate Rosenbrock methods. The digit is the order.
enum class Method {
  rodas5p,
  rodas4p2,
  rodas3p,  ///< For loose tolerances.
};

/// One number for all components, or one for each.
struct PerComponent {
  PerComponent(double all) : values{all} {}
  PerComponent(std::initializer_list<double> each) : values(each) {}
  PerComponent(std::vector<double> each) : values(std::move(each)) {}

  std::vector<double> values;
};

/// Step sizes are magnitudes, whichever way time runs.
struct Options {
  /// A step is accepted if the root mean square of error / (atol + rtol*|y|) is at most 1.
  double rtol = 1e-6;
  PerComponent atol = 1e-9;
  Method method = Method::rodas5p;
  double first_step = 0;  ///< 0 lets each lane choose.
  double max_step = std::numeric_limits<double>::infinity();
  int max_steps = 100'000;            ///< For one lane in one advance, rejected steps included.
  std::vector<Index> non_negative{};  ///< The components that must not go below zero.
  bool reuse_steps = false;         ///< Each lane starts with the step size at which its last advance ended.
  bool keep_failed_states = false;  ///< A failed lane keeps its state at the time reached, in place of NaN.
};

}  // namespace lanewise::ode

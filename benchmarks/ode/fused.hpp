#pragma once

#include <lanewise/ode.hpp>

#include "contestant.hpp"

namespace lanewise::bench {

template <class Model>
Timed fused(const Device& device, const ode::Options& options, const Advance& advance) {
  ode::Integrator<Model> integrator(device, advance.y.lanes, options);
  return time_advance(integrator,
                      [&] { integrator.advance(advance.y, advance.parameters, 0.0, advance.end); });
}

}  // namespace lanewise::bench

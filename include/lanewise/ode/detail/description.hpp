// How a Module describes the model that it exports.
#pragma once

#include <lanewise/version.h>
#include <lanewise/ode/detail/program.hpp>

namespace lanewise::ode::detail {

/// The module's `lanewise_mass` has the mass by rows, and its `lanewise_events` the events.
struct Description {
  // These come first in every version, so that a module of another one is refused.
  int version = LANEWISE_VERSION;
  int job_bytes = sizeof(Job<double>);

  int scalar_bytes = 0;
  int states = 0, parameters = 0, events = 0;
  bool has_mass = false;
  GpuLayout layout{};
};

}  // namespace lanewise::ode::detail

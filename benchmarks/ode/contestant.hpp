#pragma once

#include <lanewise/ode/staged.hpp>

#include <functional>
#include <string>
#include <vector>

namespace lanewise::bench {

/// One advance of a sweep from time 0, with its data on the device.
struct Advance {
  Batch<double> y;
  Batch<const double> parameters;
  double end;
};

struct Timed {
  double seconds;
  std::size_t bytes;
  std::string mapping;
  std::vector<ode::LaneResult> results;
};

using Contestant = Timed(const Device& device, const ode::Options& options, const Advance& advance);

/// `run` starts the advance, which is timed until its report is on the host.
Timed time_advance(ode::IntegratorBase<double>& integrator, const std::function<void()>& run);

Contestant robertson;
Contestant pollu_plain_slope, pollu_constexpr_slope, pollu_with_jacobian;
Contestant column_with_jacobian, column_staged;

}  // namespace lanewise::bench

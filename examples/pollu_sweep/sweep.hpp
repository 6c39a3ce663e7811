#pragma once

#include <lanewise/device.hpp>

#include <functional>
#include <string>
#include <vector>

#include "pollu.hpp"

namespace pollu {

struct Settings {
  double rtol = 1e-8;
  double atol = 1e-14;
  bool with_cvode = false;  ///< The next two are for CVODE alone.
  std::string backend = "auto";
  Index batch = 0;  ///< The lanes that share an integrator, and so a step size. 0 suits the device.
};

struct Results {
  std::vector<double> species;  ///< At the end time, lane after lane.
  std::string backend;
  long most_steps = 0;  ///< Of any lane, or under CVODE of any batch.
};

using Progress = std::function<void(double)>;

/// Each integrates lanes [first, first + lanes) of the sweep, and tells `progress` the share that is done.
Results sweep_with_own_steps(const lanewise::Device& device, Index first, Index lanes,
                             const Settings& settings, const Progress& progress);
Results sweep_with_cvode(const lanewise::Device& device, Index first, Index lanes, const Settings& settings,
                         const Progress& progress);

inline Results sweep(const lanewise::Device& device, Index first, Index lanes, const Settings& settings,
                     const Progress& progress) {
  return (settings.with_cvode ? sweep_with_cvode : sweep_with_own_steps)(device, first, lanes, settings,
                                                                         progress);
}

}  // namespace pollu

// Contestants are compared at equal measured error, against stock CVODE at rtol 1e-11.
#pragma once

#include "sweep.hpp"

namespace lanewise::bench {

/// Each contestant's tolerance is tuned until its worst species in the sample is off by just under this.
inline constexpr double kAccuracy = 1e-5;

Plan one_cvode_a_lane(const Model& model, Index lanes, int threads);

/// The sample's right result.
const std::vector<double>& reference(const Model& model);

/// The worst error in the sample, relative to |y| + 1e-6.
double error_of(const Run& run, const Model& model);

/// The loosest of the tolerances tried that is accurate enough. The search starts at `rtol`.
double tune(const std::function<Run(double rtol)>& run, const Model& model, double rtol);

}  // namespace lanewise::bench

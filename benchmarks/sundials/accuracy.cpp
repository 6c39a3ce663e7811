#include "accuracy.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lanewise::bench {

Plan one_cvode_a_lane(const Model& model, Index lanes, int threads) {
  return {lanes, 1, threads, [model](Split*) { return make_stock_dense(model); }};
}

const std::vector<double>& reference(const Model& model) {
  static std::map<std::string, Run> references;
  if (!references.contains(model.name)) {
    references[model.name] =
        Sweep(model, one_cvode_a_lane(model, kSampleLanes, omp_get_max_threads())).run(1e-11);
  }
  return references[model.name].sample;
}

double error_of(const Run& run, const Model& model) {
  const std::vector<double>& truth = reference(model);
  double worst = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double error = std::abs(run.sample[i] - truth[i]) / (std::abs(truth[i]) + 1e-6);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  return worst;
}

double tune(const std::function<Run(double rtol)>& run, const Model& model, double rtol) {
  double loosest = 0;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const double share = error_of(run(rtol), model) / kAccuracy;
    if (share <= 1) loosest = std::max(loosest, rtol);
    if (share <= 1 && share > 0.6) break;
    rtol *= std::clamp(0.8 / share, 0.1, 10.0);
  }
  if (loosest == 0) throw Error("no tolerance reached the accuracy");
  return loosest;
}

}  // namespace lanewise::bench

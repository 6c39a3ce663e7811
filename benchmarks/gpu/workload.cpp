#include "workload.hpp"

#include <cuda_runtime_api.h>

#include <cmath>

#include "runtime/cuda/check.hpp"
#include "support/kinetics.hpp"
#include "support/oracle.hpp"

namespace lanewise::bench {
namespace {

using detail::cuda::check;

support::Systems<double> make_period(const std::string& matrices, Index n, std::vector<double>& weights) {
  const Index lanes = n <= 128 ? 61 : n <= 512 ? 3 : 1;
  if (matrices == "random") return support::random_systems<double>(n, lanes);
  if (matrices == "dominant") return support::dominant_systems<double>(n, lanes);
  support::Kinetics set = support::load_kinetics(matrices);
  weights = std::move(set.weights);
  return std::move(set.newton);
}

}  // namespace

Workload::Workload(const std::string& matrices, Index n, Index lanes)
    : period_(make_period(matrices, n, weights_)),
      lanes_(lanes),
      matrices_(support::tile(Device::cuda(), period_.a, lanes * period_.n * period_.n)) {}

void Workload::fill(const Batch<double>& b, Index per_lane) const {
  // A contiguous batch is one run of whole vectors, and an interleaved one is n runs of single entries.
  const Index width = b.entry_stride == 1 ? n() : 1;
  for (Index first = 0; first < n(); first += width) {
    std::vector<double> period;
    for (Index vector = 0; vector < period_.lanes * per_lane; ++vector) {
      const auto start = period_.b.begin() + vector / per_lane * n() + first;
      period.insert(period.end(), start, start + width);
    }
    support::tile(Device::cuda(), period, std::span(b.data + first * b.entry_stride, b.lanes * width));
  }
}

double Workload::error(const Batch<double>& x, Index per_lane) const {
  double worst = 0;
  for (const Index vector : {Index{0}, x.lanes / 3, x.lanes / 2, x.lanes - 1}) {
    std::vector<double> solution(n());
    check(cudaMemcpy2D(solution.data(), sizeof(double), x.data + vector * x.lane_stride,
                       x.entry_stride * sizeof(double), sizeof(double), n(), cudaMemcpyDefault),
          "fetching a solution");
    const Index lane = vector / per_lane % period_.lanes;
    const auto part = [&](const std::vector<double>& all) { return std::span(all).subspan(lane * n(), n()); };
    const double error =
        weights_.empty()
            ? support::backward_error<double>(period_.matrix(lane), part(period_.b), solution)
            : support::forward_error(period_.matrix(lane), part(period_.b), solution, part(weights_));
    if (!(error <= worst)) worst = std::isnan(error) ? INFINITY : error;
  }
  return worst;
}

}  // namespace lanewise::bench

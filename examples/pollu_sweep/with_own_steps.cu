// The sweep with a step size for each lane. This and model.hpp are the parts to copy. nvcc compiles it for
// both devices, and a C++ compiler for the CPU.
#include <algorithm>
#include <stdexcept>

#include "model.hpp"
#include "sweep.hpp"

namespace pollu {

Results sweep_with_own_steps(const lanewise::Device& device, Index first, Index lanes,
                             const Settings& settings, const Progress& progress) {
  using namespace lanewise;
  std::vector<double> starts(lanes * kSpecies);
  std::vector<double> factors(lanes * kReactions);
  for (Index lane = 0; lane < lanes; ++lane) {
    std::ranges::copy(kStart, &starts[lane * kSpecies]);
    for (int k = 0; k < kReactions; ++k) factors[lane * kReactions + k] = factor(first + lane, k);
  }
  Buffer<double> y(device, starts);
  const Buffer<double> p(device, factors);

  ode::Integrator<Model> integrator(device, lanes, {.rtol = settings.rtol, .atol = settings.atol});
  integrator.set_progress([&](double share) {
    progress(share);
    return true;
  });
  integrator.advance(contiguous(y.data(), lanes, kSpecies), contiguous(p.data(), lanes, kReactions), 0.0,
                     kEndTime);
  if (const ode::Report report = integrator.check(); !report.ok()) throw std::runtime_error(report.message());

  Results results{y.to_host(), integrator.mapping()};
  for (const ode::LaneResult& lane : integrator.results())
    results.most_steps = std::max<long>(results.most_steps, lane.steps);
  return results;
}

}  // namespace pollu

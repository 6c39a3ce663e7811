// The chemistry of a CFD code's split step, on a line of cells across a hydrogen flame.
//
// The header is the hydrogen part of GRI-Mech 3.0 (G. P. Smith et al., 1999), as Cantera ships it:
//   python -m lanewise.chemistry h2o2.yaml hydrogen.hpp --name Hydrogen
#include <lanewise/chemistry.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

#include "hydrogen.hpp"

using namespace lanewise;

namespace {

constexpr Index kCells = 1001;
constexpr int kStates = chemistry::Reactor<Hydrogen>::states;

/// Each cell is a blend of the fresh and the burnt gas: T, and then the mass fractions of
/// Hydrogen::species_names.
std::vector<double> flame_front() {
  constexpr double kFresh[kStates] = {300, 0.0285, 0, 0, 0.2264, 0, 0, 0, 0, 0, 0.7451};
  constexpr double kBurnt[kStates] = {2390, 0.0012, 0.0001, 0.0004, 0.0076, 0.0057, 0.2399, 0, 0, 0, 0.7451};
  std::vector<double> cells;
  for (Index cell = 0; cell < kCells; ++cell) {
    const double burnt = (1 + std::tanh(static_cast<double>(2 * cell + 1 - kCells) / 300)) / 2;
    for (int k = 0; k < kStates; ++k) cells.push_back(std::lerp(kFresh[k], kBurnt[k], burnt));
  }
  return cells;
}

}  // namespace

int main() try {
#ifdef __CUDACC__
  const Device device = Device::best();
#else
  const Device device = Device::cpu();
#endif
  Buffer<double> cells(device, flame_front());
  const Buffer<double> pressures(device, std::vector<double>(kCells, 101'325));

  ode::Options options{.atol = 1e-12, .reuse_steps = true};
  for (int species = 1; species < kStates; ++species) options.non_negative.push_back(species);
  ode::Integrator<chemistry::Reactor<Hydrogen>> reactors(device, kCells, options);
  for (int step = 0; step < 10; ++step) {
    // A CFD code would transport the cells here.
    reactors.advance(contiguous(cells.data(), kCells, kStates), contiguous(pressures.data(), kCells, 1), 0.0,
                     1e-6);
    if (const ode::Report report = reactors.check(); !report.ok()) throw Error(report.message());
  }

  std::printf("After 10 microseconds, the middle cell is at %.2f K\n", cells.to_host()[kCells / 2 * kStates]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// format_1.hpp is a header as users keep it, so it is never written again. It was made from every_rate.yaml
// of the Python tests, which compare far more with Cantera. The expected values here are Cantera 3.2's.
#include <lanewise/chemistry.hpp>

#include <gtest/gtest.h>

#include <vector>

#include "format_1.hpp"
#include "support/gpu.hpp"

namespace lanewise::ode_tests {
namespace {

std::vector<double> start() {
  std::vector<double> y(13, 1.0 / 12);
  y[0] = 1500;
  return y;
}

TEST(Chemistry, AHeaderOfFormat1GivesItsSlope) {
  constexpr double kExpected[] = {
      117203977076.27484, -298731.77523684705, -2838692.932661589, 1689590.5483233824, 539260.0964160125,
      95294947.73538357,  4255306.620316227,   -98100093.2862678,  153371.15911950395, 0.0,
      1240690.3465791272, -632259.8807592875,  -1303388.6312122587};
  const double pressure = 2e5;
  double slope[13];
  chemistry::Reactor<Format1>::slope(0.0, start().data(), &pressure, slope);
  for (int k = 0; k < 13; ++k) EXPECT_NEAR(slope[k], kExpected[k], 1e-10 * std::abs(kExpected[k])) << k;
}

void expect_staged_reactor_to_burn(const Device& device) {
  std::vector<double> bordered = start();
  bordered.push_back(1);
  Buffer<double> y(device, bordered);
  const Buffer<double> pressure(device, std::vector{2e5});
  ode::StagedIntegrator<double> integrator(
      device, 1, chemistry::staged_reactor<Format1>(device, contiguous(pressure.data(), 1, 1)),
      {.atol = 1e-12});
  integrator.advance(contiguous(y.data(), 1, 14), 0, 1e-6);
  EXPECT_NEAR(y.to_host()[0], 2125.431001642004, 2e-3);
  EXPECT_NEAR(y.to_host()[12], 0.002257768436264169, 2e-8);
}

TEST(Chemistry, AStagedReactorBurns) { expect_staged_reactor_to_burn(Device::cpu()); }

#ifdef __CUDACC__
class ChemistryOnGpu : public testing::Test {
  void SetUp() override { support::need_gpu(); }
};

TEST_F(ChemistryOnGpu, gpu_AStagedReactorBurns) { expect_staged_reactor_to_burn(Device::cuda()); }
#endif

TEST(Chemistry, AStagedReactorCountsItsParameters) {
  const double two[] = {2e5, 1};
  EXPECT_THROW(chemistry::staged_reactor<Format1>(Device::cpu(), contiguous(two, 1, 2)), UsageError);
}

}  // namespace
}  // namespace lanewise::ode_tests

#include <numbers>

#include "fixture.hpp"

namespace lanewise::ode_tests {
namespace {

using namespace models;

LANEWISE_ON_EVERY_DRIVER(OdeDaes);

TEST_P(OdeDaes, AlgebraicVariablesAreRightBetweenSteps) {
  for (const ode::Method method : kMethods) {
    Problem problem{.y = {1, 1}, .p = {0.01, 0, 0, 1, 1, 0, 0}, .to = {2}, .options = {1e-5, 1e-5, method}};
    Numbers expected;
    for (int k = 0; k <= 8; ++k) {
      const double t = problem.saves.emplace_back(k / 4.0);
      expected.insert(expected.end(), {std::exp(-t / 100), std::exp(-t / 100) + std::sin(20 * t)});
    }
    EXPECT_LE(tolerances_off(solve<Dae>(problem).saves, expected, 1e-5, 1e-5), 5) << static_cast<int>(method);
  }
}

TEST_P(OdeDaes, AStartIsMadeConsistentOrRefused) {
  // Lane 1 has 0 = z^2 + 1, lane 2 has no equation for z at all, and lane 3 starts far off.
  const Solution s =
      solve<Dae>({.y = {2, 0, 2, 3, 2, 0, 2, -1e4},
                  .p = {0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0},
                  .options = {.rtol = 1e-8},
                  .saves = {0}});
  for (const int lane : {0, 3}) {
    EXPECT_EQ(s.saves[2 * lane], 2);
    EXPECT_NEAR(s.saves[2 * lane + 1], 2, 1e-9);
    EXPECT_NEAR(s.y[2 * lane + 1], 2 / std::numbers::e, 1e-7);
  }
  for (const int lane : {1, 2}) {
    EXPECT_EQ(s.results[lane].outcome, Outcome::inconsistent);
    EXPECT_TRUE(std::isnan(s.y[2 * lane]) && std::isnan(s.saves[2 * lane]));
  }
}

TEST_P(OdeDaes, AnEmptySpanOnlyMakesTheStartConsistent) {
  const Solution s = solve<Dae>({.y = {2, 0}, .p = {0, 1, 1, 1, 0, 0, 0}, .to = {0}});
  EXPECT_LE(tolerances_off(s.y, {2, 2}, 1e-6, 0), 0.1);
}

TEST_P(OdeDaes, AnAlgebraicVariableJumpsAtAStop) {
  // x' = -z, and z is x until t = 1 and x + 5 after it.
  const Solution s = solve<Dae>({.y = {1, 1}, .p = {0, 1, 0, 1, 0, 0, 5}, .to = {2}, .stops = {1}});
  const double z = (std::exp(-1) + 5) * std::exp(-1);
  EXPECT_LE(tolerances_off(s.y, {z - 5, z}, 1e-6, 1e-9), 3);
}

TEST_P(OdeDaes, SparseOnesWithAPoorDiagonal) {
  const Problem problem{.y = {1, 0, 0, 0, 0, 0, 0, 0}, .p = {3, 1e-9, 0}, .saves = {0.5}};
  Numbers expected;
  for (const double p : problem.p) {
    const double a = (2 - p) / (1 - p * p);
    for (const double share : {1.0, a, (1 - 2 * p) / (1 - p * p), 0.0, a, 2 * a, 3 * a, 4 * a})
      expected.push_back(share / std::numbers::e);
  }
  for (const Solution& s : {solve<SparseDae>(problem), solve<TabledDae>(problem)}) {
    EXPECT_LE(tolerances_off(s.y, expected, 1e-6, 1e-9), 3) << s.mapping << ": " << s.report.message();
    EXPECT_NEAR(s.saves[23], 8 * std::exp(-0.5), 1e-4);
    EXPECT_EQ(s.report.fell_back, GetParam().staged ? 0 : 2);
  }
}

TEST_P(OdeDaes, AConstraintMayBeASumOfRows) {
  // The capacitor keeps the 4 V that it starts with, while the nodes move to where the currents balance.
  const Numbers ends{0.004, 1e-9, 1e3, -0.002};
  const Solution s = solve<Capacitor>({.y = {4, 0}, .to = ends, .saves = {0}});
  Numbers expected;
  for (const double end : ends)
    expected.insert(expected.end(), {std::exp(-end / 0.004), -3 * std::exp(-end / 0.004)});
  EXPECT_TRUE(s.report.ok()) << s.report.message();
  EXPECT_LE(tolerances_off(s.saves, {1, -3, 1, -3, 1, -3, 1, -3}, 1e-6, 0), 1);
  EXPECT_LE(tolerances_off(s.y, expected, 1e-6, 1e-9), 5);
}

}  // namespace
}  // namespace lanewise::ode_tests

// Lanes that fail, and what that does to the others.
#include <algorithm>

#include "fixture.hpp"
#include "published.hpp"

namespace lanewise::ode_tests {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using namespace models;

LANEWISE_ON_EVERY_DRIVER(OdeFailures);

TEST_P(OdeFailures, EachLaneFailsAlone) {
  const std::vector<Scalar::Terms> lanes{{.q = -1}, {.q = 1}, {.q = NAN}, {.w = 1e7}, {.q = 0.25}};
  Problem problem{
      .y = {1}, .p = terms_of(lanes), .to = {2}, .options = {.max_steps = 600}, .saves = {0.5, 1.5}};
  const Solution s = solve<Scalar>(problem);
  EXPECT_THAT(s.y, ElementsAre(DoubleNear(1.0 / 3, 1e-6), IsNan(), IsNan(), IsNan(), DoubleNear(2, 1e-5)));
  EXPECT_EQ(s.results[1].outcome, Outcome::step_too_small);
  EXPECT_NEAR(s.results[1].time, 1, 1e-4);
  EXPECT_THAT(Numbers(&s.saves[2], &s.saves[8]),
              ElementsAre(DoubleNear(2, 1e-5), IsNan(), IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_EQ(s.results[2].outcome, Outcome::not_finite);
  EXPECT_EQ(s.results[2].time, 0);
  EXPECT_EQ(s.results[3].outcome, Outcome::too_many_steps);
  EXPECT_EQ(s.results[3].steps + s.results[3].rejected, 600);
  EXPECT_EQ(s.report.failed, 3);
  EXPECT_THAT(s.report.message(), HasSubstr("lane 1, at t = 1"));

  for (const int lane : {0, 4}) {
    problem.p = terms_of({lanes[lane]});
    const Solution alone = solve<Scalar>(problem);
    EXPECT_EQ(alone.y[0], s.y[lane]);
    EXPECT_EQ(alone.saves[1], s.saves[2 * lane + 1]);
  }
}

TEST_P(OdeFailures, BitsDependOnNeitherNeighboursNorOrder) {
  constexpr int kLanes = 150;
  Problem problem{.to = {}, .options = {.rtol = 1e-4}, .saves = {0.01, 1}, .most_live_lanes = 64};
  for (int lane = 0; lane < kLanes; ++lane) {
    for (const double y : Hires::published().start)
      problem.y.push_back(lane % 11 == 3 ? NAN : y * (1 + lane));
    problem.to.push_back(1 + lane % 7);
  }
  const Solution forwards = solve<Hires>(problem);
  std::ranges::reverse(problem.to);
  for (int lane = 0; lane < kLanes / 2; ++lane)
    std::swap_ranges(&problem.y[8 * lane], &problem.y[8 * lane + 8], &problem.y[8 * (kLanes - 1 - lane)]);
  problem.most_live_lanes = 37;
  const Solution backwards = solve<Hires>(problem);

  EXPECT_EQ(forwards.report.failed, 14);
  EXPECT_EQ(forwards.report.first_lane, 3);
  for (int k = 0; k < 8 * kLanes; ++k) {
    if (k / 8 % 11 == 3) continue;
    ASSERT_EQ(forwards.y[k], backwards.y[8 * (kLanes - 1 - k / 8) + k % 8]) << "lane " << k / 8;
  }
  problem.y.resize(8);
  problem.to.resize(1);
  EXPECT_EQ(solve<Hires>(problem).y, Numbers(backwards.y.begin(), backwards.y.begin() + 8));
}

TEST_P(OdeFailures, BadInputOfOneLaneIsItsOwnAffair) {
  const Solution s = solve<Scalar>({.y = {1, INFINITY, 1, 1, 1e300},
                                    .p = terms_of({{.a = -1}, {}, {}, {}, {.a = 100}}),
                                    .from = {0, 0, NAN, 0, 0},
                                    .to = {1, 1, 1, INFINITY, 1}});
  EXPECT_THAT(s.y, ElementsAre(DoubleNear(std::exp(-1), 1e-6), IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_EQ(s.results[1].outcome, Outcome::not_finite);
  EXPECT_EQ(s.results[2].outcome, Outcome::bad_times);
  EXPECT_EQ(s.results[3].outcome, Outcome::bad_times);
  EXPECT_EQ(s.results[4].outcome, Outcome::not_finite);
}

TEST_P(OdeFailures, AFailedLaneMayKeepItsState) {
  const Solution s =
      solve<Scalar>({.y = {1},
                     .p = terms_of({{.a = -1}}),
                     .options = {.max_step = 0.01, .max_steps = 20, .keep_failed_states = true}});
  EXPECT_EQ(s.report.outcome, Outcome::too_many_steps);
  EXPECT_GT(s.report.time, 0.1);
  EXPECT_NEAR(s.y[0], std::exp(-s.report.time), 1e-7);
}

TEST_P(OdeFailures, ComponentsStayNonNegative) {
  for (const ode::Method method : kMethods) {
    // Second and first order, then a start just below zero, one far below, and a constant drain.
    const Solution s = solve<Conversion>(
        {.y = {1, 0, 1, 0, -1e-7, 1, -1e-5, 1, 1, 0},
         .p = {1e6, 0, 0, 0, 1e6, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1},
         .to = {1e6},
         .options = {.rtol = 1e-3, .atol = 1e-6, .method = method, .max_steps = 1000, .non_negative = {0}},
         .saves = {1e-5, 1e-3, 1, 1e3}});
    for (const int lane : {0, 1, 2}) {
      EXPECT_EQ(s.results[lane].outcome, Outcome::success);
      EXPECT_GE(s.y[2 * lane], 0);
      EXPECT_NEAR(s.y[2 * lane] + s.y[2 * lane + 1], 1, 1e-13);
      for (int k = 0; k < 4; ++k) EXPECT_GE(s.saves[8 * lane + 2 * k], 0);
    }
    EXPECT_EQ(s.results[3].outcome, Outcome::negative);
    EXPECT_EQ(s.results[4].outcome, Outcome::negative);
    EXPECT_NEAR(s.results[4].time, 1, 1e-6);
  }
}

}  // namespace
}  // namespace lanewise::ode_tests

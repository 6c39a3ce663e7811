// Events, stops and saves.
#include "fixture.hpp"

namespace lanewise::ode_tests {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsNan;
using namespace models;

constexpr double kNever = 1e30;

LANEWISE_ON_EVERY_DRIVER(OdeEvents);

TEST_P(OdeEvents, AnEmptySpanSucceeds) {
  const Solution s = solve<Scalar>({.y = {5},
                                    .p = terms_of({{.a = -1}}),
                                    .from = {2},
                                    .to = {2, std::nextafter(2, 3), 3},
                                    .saves = {1, 2, 3}});
  EXPECT_TRUE(s.report.ok()) << s.report.message();
  const auto end = DoubleNear(1.839397205857, 2e-6);
  EXPECT_THAT(s.y, ElementsAre(5, DoubleNear(5, 1e-14), end));
  EXPECT_THAT(s.saves, ElementsAre(IsNan(), 5, IsNan(), IsNan(), 5, IsNan(), IsNan(), 5, s.y[2]));
  EXPECT_EQ(s.results[0].steps, 0);
  EXPECT_EQ(s.results[1].time, std::nextafter(2, 3));
}

TEST_P(OdeEvents, SavesServeLanesOfBothDirections) {
  for (const Numbers& times : {Numbers{-1, 0, 0.5, 0.5, 1}, Numbers{1, 0.5, 0.5, 0, -1}}) {
    const Solution s = solve<Scalar>({.y = {1, std::exp(1)},
                                      .p = terms_of({{.a = -1}}),
                                      .from = {0, -1},
                                      .to = {-1, 0.7},
                                      .saves = times});
    for (std::size_t k = 0; k < times.size(); ++k) {
      const auto exact = DoubleNear(std::exp(-times[k]), 1e-5);
      EXPECT_TRUE(times[k] <= 0 ? ::testing::Value(s.saves[k], exact) : std::isnan(s.saves[k])) << times[k];
      EXPECT_TRUE(times[k] < 1 ? ::testing::Value(s.saves[5 + k], exact) : std::isnan(s.saves[5 + k]))
          << times[k];
    }
  }
}

TEST_P(OdeEvents, APulseIsNotSteppedOver) {
  const Solution s = solve<Pulse>({.y = {0},
                                   .p = {1, 0},
                                   .to = {1000},
                                   .options = {.rtol = 1e-9, .atol = 1e-13},
                                   .stops = {500.001, 2000, 500}});
  EXPECT_LE(tolerances_off(s.y, {0.006737980689, 0.006737980689}, 1e-8, 0), 1);
  EXPECT_LT(s.results[0].rejected + s.results[1].rejected, 10);
}

TEST_P(OdeEvents, CloseRootsComeInOrder) {
  // y = (t - 4.9)(t - 5)(t - 5.1). Lane 1 stops at its first root.
  const Solution s = solve<Crossings>({.y = {-124.95},
                                       .p = {3, -30, 74.99, 0, 0, kNever, kNever, kNever,  //
                                             3, -30, 74.99, 0, kNever, kNever, 0, kNever},
                                       .to = {6},
                                       .options = {.max_step = 0.02},
                                       .saves = {4.89, 4.901},
                                       .log = 6});
  const auto at = [](double time) { return DoubleNear(time, 1e-7); };
  EXPECT_THAT(s.which, ElementsAre(0, 4, 0, 0, 4, -1, 2, -1, -1, -1, -1, -1));
  EXPECT_THAT(s.event_times, ElementsAre(at(4.9), at(4.9), at(5), at(5.1), at(5.1), IsNan(), at(4.9), IsNan(),
                                         IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_NEAR(s.event_states[2], 0, 1e-12);
  EXPECT_TRUE(std::isnan(s.event_states[5]));
  EXPECT_EQ(s.results[1].outcome, Outcome::event);
  EXPECT_THAT(s.results[1].time, at(4.9));
  EXPECT_THAT(s.saves, ElementsAre(at(-0.000231), at(1.9701e-5), at(-0.000231), IsNan()));
  EXPECT_TRUE(s.report.ok());
}

TEST_P(OdeEvents, AFullLogStillCounts) {
  const Solution s = solve<Crossings>({.y = {-6},
                                       .p = {3, -12, 11, 0, 0, kNever, kNever, kNever},
                                       .to = {4},
                                       .options = {.max_step = 0.5},
                                       .log = 1});
  EXPECT_THAT(s.event_times, ElementsAre(DoubleNear(1, 1e-7)));  // y = (t - 1)(t - 2)(t - 3).
  EXPECT_EQ(s.results[0].events, 5);
}

TEST_P(OdeEvents, InBackwardTime) {
  const Solution s = solve<Crossings>({.y = {1},
                                       .p = {0, 0, 0, 2, kNever, 1.000001, kNever, 1},
                                       .from = {2},
                                       .to = {-1},
                                       .options = {.rtol = 1e-9, .atol = 1e-12},
                                       .log = 3});
  EXPECT_THAT(s.which, ElementsAre(1, 3, -1));
  EXPECT_THAT(s.event_times, ElementsAre(DoubleNear(1.000001, 1e-14), DoubleNear(1, 1e-14), IsNan()));
  EXPECT_NEAR(s.y[0], std::exp(-3), 1e-9);
}

TEST_P(OdeEvents, AZeroAtTheStartIsNoRoot) {
  for (const double first_step : {0.0, 100.0}) {
    const Solution s = solve<Ball>({.y = {0, 1}, .to = {100}, .options = {.first_step = first_step}});
    EXPECT_EQ(s.results[0].outcome, Outcome::event);
    EXPECT_NEAR(s.results[0].time, 1, 1e-9);
  }
}

TEST_P(OdeEvents, ABallBouncesFromRootToRoot) {
  const auto ball = subject<Ball>(1, {.reuse_steps = true});
  Numbers state{0, 1};
  double time = 0;
  for (const double landing : {1.0, 1.5, 1.75, 1.875}) {
    Buffer<double> y(device(), state);
    ball->advance(contiguous(y.data(), 1, 2), {}, time, 10);
    time = ball->integrator().results()[0].time;
    EXPECT_NEAR(time, landing, 1e-9);
    state = y.to_host();
    state[1] *= -0.5;
  }
}

TEST_P(OdeEvents, AnEventValueThatIsNaNFailsItsLane) {
  const Solution s = solve<Crossings>({.y = {0}, .p = {0, 0, 1, 0, NAN, kNever, kNever, kNever}});
  EXPECT_EQ(s.results[0].outcome, Outcome::not_finite);
}

}  // namespace
}  // namespace lanewise::ode_tests

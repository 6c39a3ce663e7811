// Published problems, closed forms at every size, and the order of each method.
#include <numbers>

#include "fixture.hpp"
#include "pollu_sweep/model.hpp"
#include "published.hpp"

namespace lanewise::ode_tests {
namespace {

using ::testing::HasSubstr;
using namespace models;

LANEWISE_ON_EVERY_DRIVER(OdeAccuracy);

Problem problem_of(const Published& published, const Numbers& p, const ode::Options& options) {
  return {.y = published.start, .p = p, .to = {published.end_time}, .options = options};
}

Published pollu_published() {
  return {{pollu::kStart.begin(), pollu::kStart.end()},
          pollu::kEndTime,
          {pollu::kPublishedEnd.begin(), pollu::kPublishedEnd.end()}};
}

TEST_P(OdeAccuracy, PublishedProblems) {
  for (const ode::Method method : kMethods) {
    const double rtol = method == ode::Method::rodas3p ? 1e-4 : 1e-7;
    const auto check = [&]<class Model>(Model /*model*/, const Published& published, const Numbers& p,
                                        double atol) {
      const Solution s =
          solve<Model>(problem_of(published, p, {.rtol = rtol, .atol = atol, .method = method}));
      EXPECT_TRUE(s.report.ok()) << s.report.message();
      EXPECT_EQ(s.report.fell_back, 0);
      // The tolerances are for one step, and the third order takes many.
      EXPECT_LE(tolerances_off(s.y, published.end, rtol, atol), method == ode::Method::rodas3p ? 30 : 10)
          << Model::states << " states, method " << static_cast<int>(method);
      EXPECT_LT(s.results[0].steps + s.results[0].rejected, 1500);
    };
    check(Robertson{}, Robertson::published(), {0.04}, rtol * 1e-10);
    check(Hires{}, Hires::published(), {}, rtol * 1e-4);
    check(AkzoNobel{}, AkzoNobel::published(), {}, rtol * 1e-4);
    check(pollu::Model{}, pollu_published(), Numbers(pollu::kReactions, 1), rtol * 1e-4);
  }
}

TEST_P(OdeAccuracy, InFloat) {
  const Published published = Robertson::published();
  const Solution s =
      solve<Robertson, float>(problem_of(published, {0.04}, {.rtol = 1e-4, .atol = {1e-10, 1e-14, 1e-10}}));
  EXPECT_TRUE(s.report.ok()) << s.report.message();
  EXPECT_LE(tolerances_off(s.y, published.end, 1e-4, 1e-10), 10);
}

TEST_P(OdeAccuracy, AgreesWithTheOtherDriverOnTheCpu) {
  Problem problem = problem_of(pollu_published(), {}, {.rtol = 1e-7, .atol = 1e-12});
  for (int k = 0; k < 37 * pollu::kReactions; ++k)
    problem.p.push_back(pollu::factor(k / pollu::kReactions, k % pollu::kReactions));
  problem.saves = {0.001, 1, 30};
  problem.most_live_lanes = 16;
  const Solution ours = solve<pollu::Model>(problem);
  const Solution other = solve<pollu::Model>(problem, {.staged = !GetParam().staged});
  EXPECT_LE(tolerances_off(ours.y, other.y, 1e-7, 1e-12), 3);
  EXPECT_LE(tolerances_off(ours.saves, other.saves, 1e-7, 1e-12), 10);
}

TEST_P(OdeAccuracy, ALongRodKeepsItsModes) {
  constexpr int kN = 100;
  const Numbers rates{1, 300, 1e4};
  const auto mode = [](int m, int i, double rate_times_t) {
    const double angle = m * std::numbers::pi / (kN + 1);
    return std::sin((i + 1) * angle) * std::exp(-2 * (1 - std::cos(angle)) * rate_times_t);
  };
  Problem problem{.p = rates, .options = {.rtol = 1e-7, .atol = 1e-9}};
  Numbers expected;
  for (int i = 0; i < kN; ++i) problem.y.push_back(mode(1, i, 0) + mode(77, i, 0));
  for (const double rate : rates) {
    for (int i = 0; i < kN; ++i) expected.push_back(mode(1, i, rate) + mode(77, i, rate));
  }
  const Solution s = solve<Rod<kN>>(problem);
  EXPECT_LE(tolerances_off(s.y, expected, 1e-7, 1e-9), 10);
  EXPECT_THAT(s.mapping, HasSubstr("sparse"));
}

TEST_P(OdeAccuracy, DenseModelsOfEachMapping) {
  const auto check = [&]<int N, class T>(Mixer<N> /*model*/, T rtol, const char* on_gpu) {
    // Lane 0 runs to the end. In lane 1 all states are soon the mean, and stop where that has grown by a
    // half.
    const double mean = (N - 1.0) / 2 / N;
    Problem problem{.p = {3, 9, 1e3, mean + 0.5},
                    .options = {.rtol = rtol, .atol = rtol, .non_negative = {0}},
                    .saves = {0.25}};
    Numbers expected(2 * N, mean + 0.5);
    Numbers saved(2 * N, mean + std::sin(0.25));
    for (int i = 0; i < N; ++i) {
      problem.y.push_back(static_cast<double>(N - 1 - i) / N);
      expected[i] = mean + (problem.y[i] - mean) * std::exp(-3) + std::sin(1);
      saved[i] += (problem.y[i] - mean) * std::exp(-0.75);
    }
    const Solution s = solve<Mixer<N>, T>(problem);
    EXPECT_LE(tolerances_off(s.y, expected, rtol, rtol), 5) << N;
    EXPECT_LE(tolerances_off(s.saves, saved, rtol, rtol), 5) << N;
    EXPECT_NEAR(s.results[1].time, std::numbers::pi / 6, 20 * rtol);
    if (GetParam().gpu && !GetParam().staged) {
      EXPECT_THAT(s.mapping, HasSubstr(on_gpu));
    }
  };
  check(Mixer<20>{}, 1e-7, "warp");
  check(Mixer<40>{}, 1e-4F, "block");
  check(Mixer<128>{}, 1e-5, "block");
}

TEST_P(OdeAccuracy, LanesThatNeedPivotingGetIt) {
  const Solution s = solve<Rotor>({.y = {1, 1, 0, 1, 0, 0}, .p = {2, 1e9}, .options = {.rtol = 1e-8}});
  EXPECT_LE(tolerances_off(s.y, {std::exp(-1), std::cos(2), -std::sin(2), std::exp(-1), 0, 0}, 1e-8, 1e-9),
            5);
  EXPECT_LT(s.results[1].steps, 100);
  EXPECT_FALSE(s.results[0].fell_back);
  EXPECT_EQ(s.results[1].fell_back, !GetParam().staged);
  EXPECT_EQ(s.report.fell_back, GetParam().staged ? 0 : 1);
}

/// Tolerances so loose that every step is accepted.
ode::Options fixed_steps(ode::Method method, double size) {
  return {.rtol = 1e3, .atol = 1e3, .method = method, .first_step = size, .max_step = size};
}

int order_of(ode::Method method) { return 5 - static_cast<int>(method); }

TEST_P(OdeAccuracy, EachMethodHasItsOrder) {
  for (const ode::Method method : kMethods) {
    const auto errors = [&](int steps) {
      // y' = -t y, and then y' = -k (y - sin 3t) + 3 cos 3t, which needs df/dt.
      const Solution s =
          solve<Scalar>({.y = {1, 0, 0, 0},
                         .p = terms_of({{.b = -1}, {.c = 1}, {.k = 1, .c = 1}, {.k = 1e6, .c = 1}}),
                         .to = {2},
                         .options = fixed_steps(method, 2.0 / steps)});
      EXPECT_EQ(s.results[0].steps, steps);
      // x' = -z and 0 = z^3 + z - x^3 - x.
      const Solution dae =
          solve<Dae>({.y = {2, 2}, .p = {0, 1, 1, 1, 0, 0, 0}, .options = fixed_steps(method, 2.0 / steps)});
      return Numbers{s.y[0] - std::exp(-2), s.y[1] - std::sin(6), s.y[2] - std::sin(6),
                     dae.y[1] - 2 / std::numbers::e, s.y[3] - std::sin(6)};
    };
    const Numbers coarse = errors(16);
    const Numbers fine = errors(32);
    for (int k = 0; k < 4; ++k)
      EXPECT_GT(std::log2(std::abs(coarse[k] / fine[k])), order_of(method) - 0.4)
          << "problem " << k << ", order " << order_of(method);
    EXPECT_LT(std::abs(fine[4]), 1e-7) << "order " << order_of(method);
  }
}

TEST_P(OdeAccuracy, TheDenseOutputHasItsOrder) {
  for (const ode::Method method : kMethods) {
    // One step of y' = -y^2, and one of y' = -t y.
    const auto errors = [&](double size) {
      const double t = 1 + 0.4 * size;
      const Solution s = solve<Scalar>({.y = {1},
                                        .p = terms_of({{.q = -1}, {.b = -1}}),
                                        .from = {1},
                                        .to = {1 + size},
                                        .options = fixed_steps(method, size),
                                        .saves = {t}});
      return Numbers{s.saves[0] - 1 / t, s.saves[1] - std::exp((1 - t * t) / 2)};
    };
    const Numbers coarse = errors(1.0 / 32);
    const Numbers fine = errors(1.0 / 64);
    const int local_order = method == ode::Method::rodas5p ? 5 : 4;
    for (int k = 0; k < 2; ++k)
      EXPECT_GT(std::log2(std::abs(coarse[k] / fine[k])), local_order - 0.4)
          << "lane " << k << ", order " << order_of(method);
  }
}

TEST_P(OdeAccuracy, AStiffStateIsRightBetweenSteps) {
  Problem problem{.y = {0}, .p = terms_of({{.k = 1e6, .c = 1}}), .to = {2}};
  Numbers expected;
  for (int k = 0; k <= 20; ++k) expected.push_back(std::sin(3 * problem.saves.emplace_back(k / 10.0)));
  EXPECT_LE(tolerances_off(solve<Scalar>(problem).saves, expected, 1e-6, 1e-7), 5);
}

}  // namespace
}  // namespace lanewise::ode_tests

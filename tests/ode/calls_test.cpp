// What can change between advances, progress, memory and misuse.
#include <stdexcept>

#include "fixture.hpp"
#include "published.hpp"

namespace lanewise::ode_tests {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using namespace models;

LANEWISE_ON_EVERY_DRIVER(OdeCalls);

auto refuses(const std::string& text) { return ::testing::ThrowsMessage<UsageError>(HasSubstr(text)); }

TEST_P(OdeCalls, ALastStepCanBeReused) {
  const auto steps_of_second_advance = [&](bool reuse, bool pass_on) {
    const auto robertson = subject<Robertson>(1, {.reuse_steps = reuse});
    Buffer<double> y(device(), Numbers{1, 0, 0});
    const Buffer<double> p(device(), Numbers{0.04});
    robertson->advance(contiguous(y.data(), 1, 3), contiguous(p.data(), 1, 1), 0, 100);
    const Buffer<double> step(device(), Numbers{robertson->integrator().results()[0].step});
    if (pass_on) robertson->integrator().set_first_steps(contiguous(step.data(), 1, 1));
    robertson->advance(contiguous(y.data(), 1, 3), contiguous(p.data(), 1, 1), 100, 101);
    return robertson->integrator().results()[0].steps;
  };
  EXPECT_GT(steps_of_second_advance(false, false), 1);
  EXPECT_EQ(steps_of_second_advance(true, false), 1);
  EXPECT_EQ(steps_of_second_advance(false, true), 1);
}

TEST_P(OdeCalls, InterleavedViewsListsForEachLaneAndFewerLanes) {
  const auto conversion = subject<Conversion>(4);
  auto& integrator = conversion->integrator();
  Buffer<double> y(device(), Numbers{1, 2, 3, 4, 0, 0, 0, 0});
  const Buffer<double> p(device(), Numbers{0, 1, 0, 0, 2, 0, 0, 1, 0});
  const Buffer<double> times(device(), Numbers{0.1, 0.2, 0.3, 0.9, 0.5, 0, 0.1, 0.3, 0.2, 0, 0, 0});
  Buffer<double> saves(device(), Numbers(24, 7));
  integrator.set_lane_saves(contiguous(times.data(), 4, 3), interleaved(saves.data(), 4, 6));
  integrator.set_lane_stops(contiguous(times.data(), 4, 3));
  integrator.set_active_lanes(3);
  conversion->advance(interleaved(y.data(), 4, 2).slice(0, 3), contiguous(p.data(), 3, 3), 0, 1);

  const auto near = [](double value) { return DoubleNear(value, 1e-5); };
  EXPECT_THAT(y.to_host(), ElementsAre(near(std::exp(-1)), near(2 * std::exp(-2)), IsNan(), 4,
                                       near(1 - std::exp(-1)), near(2 - 2 * std::exp(-2)), IsNan(), 0));
  const Numbers saved = saves.to_host();
  EXPECT_THAT(Numbers(&saved[0], &saved[4]),
              ElementsAre(near(std::exp(-0.1)), near(2 * std::exp(-1.8)), IsNan(), 7));
  EXPECT_EQ(integrator.check().outcome, Outcome::bad_times);

  integrator.set_active_lanes(0);
  conversion->advance(contiguous(y.data(), 0, 2), contiguous(p.data(), 0, 3), 0, 1);
  EXPECT_TRUE(integrator.check().ok());
}

TEST_P(OdeCalls, ProgressEndsAtOneAndCanCancel) {
  constexpr Index kLanes = 100;
  const auto scalar = subject<Scalar>(kLanes, {.max_steps = 2'000'000'000}, {.most_live_lanes = 16});
  auto& integrator = scalar->integrator();
  const auto advance = [&](double frequency) {
    Buffer<double> y(device(), Numbers(kLanes, 0));
    const Buffer<double> p(device(), terms_of(std::vector(kLanes, Scalar::Terms{.w = frequency})));
    scalar->advance(contiguous(y.data(), kLanes, 1), contiguous(p.data(), kLanes, 7), 0, 1);
    return y.to_host();
  };

  Numbers shares;
  integrator.set_progress([&](double share) { return shares.emplace_back(share) >= 0; });
  EXPECT_NEAR(advance(1)[kLanes - 1], std::sin(1), 1e-6);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);

  // Each lane would take hundreds of millions of steps.
  integrator.set_progress([](double /*share*/) { return false; });
  const Numbers y = advance(1e8);
  EXPECT_EQ(integrator.check().failed, kLanes);
  for (Index lane = 0; const ode::LaneResult& result : integrator.results()) {
    EXPECT_EQ(result.outcome, Outcome::cancelled);
    EXPECT_NEAR(y[lane++], std::sin(1e8 * result.time), 0.01);
  }

  integrator.set_progress([](double /*share*/) -> bool { throw std::runtime_error("interrupted"); });
  EXPECT_THAT([&] { advance(1e8); }, ::testing::ThrowsMessage<std::runtime_error>("interrupted"));
  integrator.set_progress({});
  EXPECT_NEAR(advance(2)[0], std::sin(2), 1e-6);
}

TEST_P(OdeCalls, TheWorkspaceIsBounded) {
  const auto bytes = [&](Index lanes) { return subject<Rod<100>>(lanes)->integrator().bytes(); };
  EXPECT_EQ(bytes(400'000) - bytes(300'000), 100'000 * sizeof(ode::LaneResult));
}

TEST_P(OdeCalls, BadOptionsAreNamed) {
  const auto with = [&](const ode::Options& options) {
    return [options] { subject<Robertson>(1, options); };
  };
  EXPECT_THAT(with({.rtol = 1e-17}), refuses("options.rtol is 1e-17"));
  EXPECT_THAT(with({.atol = {1, 1}}), refuses("options.atol has 2 entries, expected 1 or 3"));
  EXPECT_THAT(with({.atol = {1, 0, 1}}), refuses("options.atol[1] is 0"));
  EXPECT_THAT(with({.first_step = -1}), refuses("options.first_step is -1"));
  EXPECT_THAT(with({.max_step = NAN}), refuses("options.max_step is nan"));
  EXPECT_THAT(with({.max_steps = 0}), refuses("options.max_steps is 0"));
  EXPECT_THAT(with({.non_negative = {3}}), refuses("names component 3, expected 0 to 2"));
  EXPECT_THAT([] { subject<Robertson>(-1); }, refuses("lanes is -1"));
}

TEST_P(OdeCalls, MisuseThrowsBeforeAnythingIsWritten) {
  const auto robertson = subject<Robertson>(2);
  auto& integrator = robertson->integrator();
  const Numbers start{1, 0, 0, 1, 0, 0};
  Buffer<double> memory(device(), start);
  const Buffer<double> rates(device(), Numbers{0.04, 0.04});
  const Batch<double> y = contiguous(memory.data(), 2, 3);
  const Batch<const double> p = contiguous(rates.data(), 2, 1);

  EXPECT_THAT([&] { integrator.check(); }, refuses("before advance"));
  EXPECT_THAT([&] { robertson->advance(y.slice(0, 1), p, 0, 1); }, refuses("y.lanes is 1"));
  EXPECT_THAT([&] { robertson->advance(repeated(y.data, 2, 3), p, 0, 1); }, refuses("y overlaps itself"));
  EXPECT_THAT([&] { robertson->advance(y, p, 0, INFINITY); }, refuses("to is inf"));
  EXPECT_THAT([&] { robertson->advance(y, p, p.slice(0, 1), 1); }, refuses("from.lanes is 1"));
  EXPECT_THAT([&] { robertson->advance(y, p, 0, contiguous(y.data, 2, 1)); }, refuses("y and to overlap"));
  EXPECT_THAT([&] { integrator.set_stops({1, NAN}); }, refuses("stops[1] is nan"));
  EXPECT_THAT([&] { integrator.set_saves({1, 3, 2}, y); }, refuses("times[1] is 3 and the next is 2"));
  EXPECT_THAT([&] { integrator.set_saves({1, 2}, y); }, refuses("states.entries is 3, expected 6"));
  EXPECT_THAT([&] { integrator.set_event_log({}); }, refuses("no events"));
  EXPECT_THAT([&] { integrator.set_active_lanes(3); }, refuses("lanes is 3"));
  integrator.set_saves({1}, y);
  EXPECT_THAT([&] { robertson->advance(y, p, 0, 1); }, refuses("y and the saved states overlap"));
  EXPECT_EQ(memory.to_host(), start);
  EXPECT_EQ(integrator.results()[1].outcome, Outcome::not_started);
}

}  // namespace
}  // namespace lanewise::ode_tests

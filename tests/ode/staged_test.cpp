// What only the staged driver has: other solvers, callbacks that fail, and the C API.
#include <lanewise/ode.h>

#include <algorithm>

#include "fixture.hpp"

namespace lanewise::ode_tests {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

class OdeStaged : public OdeTest {};
INSTANTIATE_TEST_SUITE_P(Driver, OdeStaged, ::testing::Values(Target{.staged = true}, Target{true, true}),
                         ::testing::PrintToStringParamName());

/// A user's solver, with only the members that it must have.
class LeastSolver final : public LinearSolver<double> {
 public:
  explicit LeastSolver(const Device& device) : qr_(make_solver<double>(device, {.method = Method::qr})) {}

  void set_sparsity(const Sparsity& sparsity, Index lanes) override { qr_->set_sparsity(sparsity, lanes); }
  void set_linearisation(Batch<const double> a) override { qr_->factor(a); }
  void set_linearisation(const Shifted<double>& a) override { qr_->factor(a); }
  void solve_in_place(Batch<double> b) override { qr_->solve(b); }
  Report check() override { return qr_->check(); }
  [[nodiscard]] std::string_view backend() const override { return "least"; }

 private:
  std::unique_ptr<LinearSolver<double>> qr_;
};

TEST_P(OdeStaged, ThroughAUsersOwnSolver) {
  const Problem problem{.y = {1, 0}, .p = {0, 1, 0, 0, 1e3, 0, NAN, 0, 0, 1, 0, 0}};
  const auto make = [&](Index lanes) {
    return subject<models::Conversion>(lanes, {}, {3, std::make_shared<LeastSolver>(device())});
  };
  const Solution s = solve_with<double>(device(), make, 2, 3, problem);
  const auto near = [](double value) { return DoubleNear(value, 1e-6); };
  EXPECT_THAT(s.y, ElementsAre(near(std::exp(-1)), near(1 - std::exp(-1)), near(0), near(1), IsNan(), IsNan(),
                               near(0.5), near(0.5)));
  EXPECT_THAT(s.mapping, HasSubstr("least"));
}

TEST_P(OdeStaged, AnIncompleteModelIsRefused) {
  const auto refuses = [](const ode::StagedModel<double>& model, const char* text) {
    EXPECT_THAT([&] { ode::StagedIntegrator<double>(device(), 1, model); },
                ::testing::ThrowsMessage<UsageError>(HasSubstr(text)));
  };
  const auto nothing = [](const ode::Points<double>& /*at*/, Batch<double> /*out*/) {};
  const Sparsity dense = Sparsity::dense(2);
  refuses({.sparsity = dense}, "model.slope is empty");
  refuses({.sparsity = dense, .slope = nothing, .mass = {1, 0}},
          "model.mass has 2 entries, but the sparsity has 4");
  refuses({.sparsity = dense, .slope = nothing, .mass = {1, NAN, 0, 1}},
          "the mass is nan in row 1 and column 0");
  refuses({.sparsity = dense, .slope = nothing, .events = {{}}}, "model.event_values is empty");
}

/// x' = -z and 0 = z - (lane + 1) x through the C API, with a sparse Jacobian and the event x = 0.25.
class CModel {
 public:
  explicit CModel(Device device) : device_(std::move(device)) {}

  int calls_left = 1 << 30;
  Index fewest_in_flight = 1 << 30;

  lanewise_ode_model describe() {
    static constexpr int kStarts[] = {0, 2, 4};
    static constexpr int kRows[] = {0, 1, 0, 1};
    static constexpr double kMass[] = {1, 0, 0, 0};
    static constexpr lanewise_ode_event kEvent{.direction = -1, .terminal = 1};
    return {.n = 2,
            .starts = kStarts,
            .indices = kRows,
            .slope = call<0>,
            .jacobian = call<1>,
            .autonomous = 1,
            .mass = kMass,
            .event_count = 1,
            .events = &kEvent,
            .event_values = call<2>,
            .user = this};
  }

 private:
  template <int Which>
  static int call(const lanewise_ode_points* at, const lanewise_output* out, void* user) {
    CModel& self = *static_cast<CModel*>(user);
    self.fewest_in_flight = std::min(self.fewest_in_flight, at->count);
    for (Index k = 0; k < at->count; ++k) {
      Index lane = 0;
      double y[2];
      self.device_.copy(&lane, at->lanes + k, sizeof lane);
      self.device_.copy(y, static_cast<const double*>(at->y.data) + k * at->y.lane_stride, sizeof y);
      const auto rate = static_cast<double>(lane + 1);
      const double values[3][4] = {{-y[1], y[1] - rate * y[0]}, {0, -rate, -1, 1}, {y[0] - 0.25}};
      self.device_.copy(static_cast<double*>(out->data) + k * out->lane_stride, values[Which],
                        out->entries * sizeof(double));
    }
    return --self.calls_left > 0 ? 0 : 7;
  }

  Device device_;
};

TEST_P(OdeStaged, FromC) {
  CModel model(device());
  lanewise_device handle = nullptr;
  ASSERT_EQ(GetParam().gpu ? lanewise_device_cuda(nullptr, &handle) : lanewise_device_cpu(1, &handle),
            LANEWISE_OK);
  const lanewise_ode_model described = model.describe();
  const lanewise_ode_options options{.method = LANEWISE_RODAS4P2, .most_live_lanes = 2};
  lanewise_ode ode = nullptr;
  ASSERT_EQ(lanewise_ode_create(handle, 3, &described, &options, &ode), LANEWISE_OK) << lanewise_last_error();
  lanewise_device_free(handle);
  const std::unique_ptr<lanewise_ode_s, decltype(&lanewise_ode_free)> owner(ode, lanewise_ode_free);

  Buffer<double> y(device(), Numbers{1, 0, 1, 0, 1, 0});
  Buffer<double> saves(device(), 6);
  Buffer<double> times(device(), 3);
  const lanewise_output y_view{y.data(), 3, 2, 2, 1};
  const lanewise_output saves_view{saves.data(), 3, 2, 2, 1};
  const lanewise_output times_view{times.data(), 3, 1, 1, 1};
  const double half = 0.5;
  EXPECT_EQ(lanewise_ode_set_saves(ode, 1, &half, &saves_view), LANEWISE_OK);
  EXPECT_EQ(lanewise_ode_set_stops(ode, 1, &half), LANEWISE_OK);
  EXPECT_EQ(lanewise_ode_set_event_log(ode, &times_view, nullptr, nullptr), LANEWISE_OK);
  EXPECT_EQ(lanewise_ode_advance(ode, nullptr, 0, 1), LANEWISE_USAGE_ERROR);

  // A callback that fails leaves every lane at a state from which it could go on.
  model.calls_left = 40;
  EXPECT_EQ(lanewise_ode_advance(ode, &y_view, 0, 1), LANEWISE_OTHER_ERROR);
  EXPECT_THAT(lanewise_last_error(), HasSubstr("returned 7"));
  lanewise_ode_report report{};
  EXPECT_EQ(lanewise_ode_check(ode, &report), LANEWISE_OK);
  EXPECT_EQ(report.failed, 3);
  EXPECT_STREQ(lanewise_ode_outcome_text(report.outcome), "cancelled");
  const lanewise_ode_result* on_device = nullptr;
  EXPECT_EQ(lanewise_ode_lane_results(ode, &on_device), LANEWISE_OK);
  lanewise_ode_result results[3];
  device().copy(results, on_device, sizeof results);

  model.calls_left = 1 << 30;
  const Buffer<double> spans(device(), Numbers{results[0].time, results[1].time, results[2].time, 1});
  const lanewise_input from{spans.data(), 3, 1, 1, 1};
  const lanewise_input to{spans.data() + 3, 3, 1, 0, 1};
  EXPECT_EQ(lanewise_ode_advance_lanes(ode, &y_view, &from, &to), LANEWISE_OK);
  const auto near = [](double value) { return DoubleNear(value, 1e-5); };
  const double e = std::exp(-1);
  EXPECT_THAT(y.to_host(), ElementsAre(near(e), near(e), near(0.25), near(0.5), near(0.25), near(0.75)));
  EXPECT_THAT(saves.to_host(),
              ElementsAre(near(std::sqrt(e)), near(std::sqrt(e)), near(e), near(2 * e), IsNan(), IsNan()));
  EXPECT_THAT(times.to_host(), ElementsAre(IsNan(), near(std::log(4) / 2), near(std::log(4) / 3)));
  EXPECT_EQ(model.fewest_in_flight, 1);
}

}  // namespace
}  // namespace lanewise::ode_tests

// Runs a problem on the driver and the device of a test's parameter.
#pragma once

#include <lanewise/detail/colouring.hpp>
#include <lanewise/ode.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <ostream>
#include <vector>

#include "models.hpp"
#include "subject.hpp"
#include "support/gpu.hpp"

namespace lanewise::ode {
inline void PrintTo(Outcome outcome, std::ostream* out) { *out << to_string(outcome); }  // NOLINT(*-naming)
}  // namespace lanewise::ode

namespace lanewise::ode_tests {

using ode::Outcome;
using Numbers = std::vector<double>;

struct Target {
  bool gpu = false;
  bool staged = false;

  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << (target.gpu ? "gpu_" : "cpu_") << (target.staged ? "staged" : "fused");
  }
};

/// Each of the first four has its entries for one lane, which all then share, or for every lane in turn.
struct Problem {
  Numbers y{};
  Numbers p{};
  Numbers from{0};
  Numbers to{1};
  ode::Options options{};
  Numbers stops{};
  Numbers saves{};
  Index log = 0;  ///< The events to make room for.
  Index most_live_lanes = 0;
};

struct Solution {
  Numbers y, saves, event_times, event_states;
  std::vector<int> which;
  std::vector<ode::LaneResult> results;
  ode::Report report;
  std::string mapping;
};

inline Numbers terms_of(const std::vector<models::Scalar::Terms>& lanes) {
  Numbers p;
  for (const auto& [a, b, q, w, k, c, d] : lanes) p.insert(p.end(), {a, b, q, w, k, c, d});
  return p;
}

/// The largest error in tolerances, or NaN.
inline double tolerances_off(const Numbers& found, const Numbers& expected, double rtol, double atol) {
  double worst = found.size() == expected.size() ? 0 : NAN;
  for (std::size_t k = 0; k < found.size() && !std::isnan(worst); ++k) {
    const double error = std::abs(found[k] - expected[k]) / (atol + rtol * std::abs(expected[k]));
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

/// The staged form of a fused model. It has no derivatives, and is sparse where the model's slope is.
template <class Model, class T>
ode::StagedModel<T> staged_form() {
  constexpr int kN = Model::states;
  const auto structure = ode::detail::trace<Model>();
  std::vector<int> starts{0};
  std::vector<int> columns;
  for (int i = 0; i < kN; ++i) {
    for (int j = 0; j < kN; ++j) {
      if (structure.pattern.has(i, j)) columns.push_back(j);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  const bool sparse = std::ssize(columns) < kN * kN / 2;
  ode::StagedModel<T> model{.sparsity = sparse ? Sparsity::csr(kN, starts, columns) : Sparsity::dense(kN),
                            .autonomous = !structure.depends_on_time};
  if constexpr (ode::detail::HasMass<Model>) {
    for (const auto [i, j] : lanewise::detail::positions_of(model.sparsity))
      model.mass.push_back(static_cast<T>(Model::mass(static_cast<int>(i), static_cast<int>(j))));
  }
  if constexpr (ode::detail::kEventsOf<Model> > 0)
    model.events.assign(std::begin(Model::events), std::end(Model::events));
  return model;
}

template <class T>
using MakeSubject = std::function<std::unique_ptr<Subject<T>>(Index lanes)>;

template <class T>
Solution solve_with(const Device& device, const MakeSubject<T>& make, Index n, Index parameters,
                    const Problem& problem);

class OdeTest : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (GetParam().gpu) support::need_gpu();
  }

  static Device device(const Target& target = GetParam()) {
    return target.gpu ? Device::cuda() : Device::cpu(2);
  }

  template <class Model, class T = double>
  static std::unique_ptr<Subject<T>> subject(Index lanes, const ode::Options& options = {},
                                             const ode::Staging<T>& staging = {},
                                             const Target& target = GetParam()) {
    if (!target.staged) return make_fused<Model, T>(device(target), lanes, options);
    LaneFunction<T> event_values = nullptr;
    if constexpr (ode::detail::kEventsOf<Model> > 0) event_values = Model::template event_values<T>;
    return make_staged<T>(device(target), lanes, options, staged_form<Model, T>(), Model::template slope<T>,
                          event_values, staging);
  }

  template <class Model, class T = double>
  static Solution solve(const Problem& problem, const Target& target = GetParam()) {
    const auto make = [&](Index lanes) {
      return subject<Model, T>(lanes, problem.options, {.most_live_lanes = problem.most_live_lanes}, target);
    };
    return solve_with<T>(device(target), make, Model::states, ode::detail::kParametersOf<Model>, problem);
  }
};

#define LANEWISE_ON_EVERY_DRIVER(Suite)                                                             \
  class Suite : public OdeTest {};                                                                  \
  INSTANTIATE_TEST_SUITE_P(                                                                         \
      Driver, Suite,                                                                                \
      ::testing::Values(Target{}, Target{.staged = true}, Target{.gpu = true}, Target{true, true}), \
      ::testing::PrintToStringParamName())

inline constexpr ode::Method kMethods[] = {ode::Method::rodas5p, ode::Method::rodas4p2, ode::Method::rodas3p};

}  // namespace lanewise::ode_tests

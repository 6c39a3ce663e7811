// Integrations with a step size for each lane. Names are group/model/device/contestant.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>

#include "checked.hpp"
#include "contestant.hpp"
#include "core/message.hpp"
#include "sundials/accuracy.hpp"

namespace lanewise::bench {

Timed time_advance(ode::IntegratorBase<double>& integrator, const std::function<void()>& run) {
  const double began = omp_get_wtime();
  run();
  const ode::Report report = integrator.check();
  const double seconds = omp_get_wtime() - began;
  if (!report.ok()) throw Error(report.message());
  return {seconds, integrator.bytes(), integrator.mapping(), integrator.results()};
}

namespace {

using detail::message;

constexpr std::pair<ode::Method, const char*> kMethods[] = {{ode::Method::rodas5p, "rodas5p"},
                                                            {ode::Method::rodas4p2, "rodas4p2"},
                                                            {ode::Method::rodas3p, "rodas3p"}};

/// The inputs of a sweep, on a device.
class Lanes {
 public:
  Lanes(const Device& device, Index lanes, const Model& model)
      : Lanes(device, lanes, model.n(), model.rates(), pollu::kEndTime, Model::start,
              [&](Index lane, int k) { return model.factor(lane, k); }) {}

  /// Robertson's problem, with the first rate scattered from 0.004 to 0.4.
  Lanes(const Device& device, Index lanes)
      : Lanes(
            device, lanes, 3, 1, 1e5, [](int k) { return k == 0 ? 1.0 : 0.0; },
            [](Index lane, int) {
              return 0.004 * std::pow(100, std::fmod(0.6180339887 * static_cast<double>(lane), 1));
            }) {}

  Run run(Contestant* contestant, const ode::Options& options) {
    device_.copy(y_.data(), start_.data(), y_.size() * sizeof(double));
    last = contestant(
        device_, options,
        {contiguous(y_.data(), lanes_, n_), contiguous(p_.data(), lanes_, p_.size() / lanes_), end_});
    Run run{.seconds = last.seconds, .sample = std::vector<double>(kSampleLanes * n_)};
    device_.copy(run.sample.data(), y_.data(), run.sample.size() * sizeof(double));
    return run;
  }

  /// The median of the benchmark's iterations.
  Run measure(benchmark::State& state, Contestant* contestant, const ode::Options& options) {
    run(contestant, options);
    std::vector<Run> runs;
    while (state.KeepRunning()) state.SetIterationTime(runs.emplace_back(run(contestant, options)).seconds);
    std::ranges::sort(runs, {}, &Run::seconds);
    const auto lanes = static_cast<double>(lanes_);
    double steps = 0;
    for (const ode::LaneResult& result : last.results) steps += result.steps + result.rejected;
    state.counters["ns_a_lane"] = 1e9 * runs[runs.size() / 2].seconds / lanes;
    state.counters["steps"] = steps / lanes;
    state.counters["held_mb"] = 1e-6 * static_cast<double>(last.bytes);
    state.SetLabel(last.mapping);
    return runs[runs.size() / 2];
  }

  Timed last{};

 private:
  Lanes(const Device& device, Index lanes, int n, int parameters, double end,
        const std::function<double(int)>& start, const std::function<double(Index, int)>& parameter)
      : device_(device),
        lanes_(lanes),
        n_(n),
        end_(end),
        start_(fill(n, [&](Index /*lane*/, int k) { return start(k); })),
        y_(device, lanes * n),
        p_(fill(parameters, parameter)) {}

  [[nodiscard]] Buffer<double> fill(int each, const std::function<double(Index, int)>& value) const {
    std::vector<double> values(lanes_ * each);
#pragma omp parallel for
    for (Index k = 0; k < lanes_ * each; ++k) values[k] = value(k / each, static_cast<int>(k % each));
    return {device_, values};
  }

  Device device_;
  Index lanes_;
  int n_;
  double end_;
  Buffer<double> start_, y_, p_;
};

void add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  add_checked(name, 5, body);
}

/// A time counts only if the worst entry of the sample is within three tolerances.
void require_accuracy(benchmark::State& state, const Run& run, const std::vector<double>& truth) {
  double worst = 0;
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const double error = std::abs(run.sample[k] - truth[k]) / (1e-10 + 1e-6 * std::abs(truth[k]));
    if (!(error <= 3)) throw Error(message("entry ", k, " is off by ", error, " tolerances"));
    worst = std::max(worst, error);
  }
  state.counters["tolerances_off"] = worst;
}

void add_fixed_tolerance(const std::string& where, const Device& device, Index scale) {
  for (const auto& [method, name] : {kMethods[0], kMethods[1]}) {
    const ode::Options options{.rtol = 1e-6, .atol = 1e-10, .method = method};
    add(message("tolerance/robertson/", where, '/', name), [=](benchmark::State& state) {
      const Run truth = Lanes(device, kSampleLanes).run(robertson, {.rtol = 1e-11, .atol = 1e-16});
      require_accuracy(state, Lanes(device, 4 * scale).measure(state, robertson, options), truth.sample);
    });
    const auto pollu = [&, name = name](const std::string& gives, Contestant* contestant, Index lanes) {
      add(message("tolerance/pollu/", where, '/', name, '/', gives), [=](benchmark::State& state) {
        require_accuracy(state, Lanes(device, lanes, pollu_box()).measure(state, contestant, options),
                         reference(pollu_box()));
      });
    };
    pollu("jacobian", pollu_with_jacobian, scale);
    if (method != ode::Method::rodas5p) continue;
    pollu("constexpr_slope", pollu_constexpr_slope, scale);
    pollu("plain_slope", pollu_plain_slope, scale);
    pollu("ten_times_the_lanes", pollu_with_jacobian, 10 * scale);
  }
}

ode::Options options_at(double rtol, ode::Method method = ode::Method::rodas5p) {
  return {.rtol = rtol, .atol = 1e-6 * rtol, .method = method};
}

void note_error(benchmark::State& state, const Model& model, const Run& run, double rtol) {
  state.counters["rtol"] = rtol;
  state.counters["error"] = error_of(run, model);
}

/// With no `rtol`, each finds the one that meets kAccuracy.
void add_ours(const std::string& name, const Model& model, const Device& device, Index lanes,
              Contestant* contestant, ode::Method method = ode::Method::rodas5p, double rtol = 0) {
  add(name, [=](benchmark::State& state) {
    Lanes sample(device, kSampleLanes, model);
    const auto at = [&](double tried) { return sample.run(contestant, options_at(tried, method)); };
    const double chosen = rtol > 0 ? rtol : tune(at, model, kAccuracy);
    note_error(state, model,
               Lanes(device, lanes, model).measure(state, contestant, options_at(chosen, method)), chosen);
  });
}

void add_cvode(const std::string& name, const Model& model, double rtol = 0) {
  add(name, [=](benchmark::State& state) {
    Sweep sweep(model, one_cvode_a_lane(model, kSampleLanes, 1));
    const double chosen =
        rtol > 0 ? rtol : tune([&](double tried) { return sweep.run(tried); }, model, kAccuracy / 8);
    std::vector<Run> runs;
    while (state.KeepRunning()) state.SetIterationTime(runs.emplace_back(sweep.run(chosen)).seconds);
    std::ranges::sort(runs, {}, &Run::seconds);
    state.counters["ns_a_lane"] = 1e9 * runs[runs.size() / 2].seconds / kSampleLanes;
    note_error(state, model, runs.front(), chosen);
  });
}

void add_equal_error(const std::string& where, const Device& device, Index lanes) {
  const auto name = [&](const char* model, const char* contestant) {
    return message("equal_error/", model, '/', where, '/', contestant);
  };
  add_ours(name("pollu", "jacobian"), pollu_box(), device, lanes, pollu_with_jacobian);
  add_ours(name("pollu", "plain_slope"), pollu_box(), device, lanes, pollu_plain_slope);
  if (!device.is_gpu()) add_cvode(name("pollu", "cvode"), pollu_box());
  add_ours(name("column", "jacobian"), pollu_column(), device, lanes / 8, column_with_jacobian);
  add_ours(name("column", "staged"), pollu_column(), device, lanes / 8, column_staged);
  if (!device.is_gpu()) add_cvode(name("column", "cvode"), pollu_column());
}

void add_work_precision() {
  for (int digits = 2; digits <= 8; ++digits) {
    const auto name = [&](const char* contestant) {
      return message("precision/pollu/one_core/", contestant, '/', digits);
    };
    for (const auto& [method, method_name] : kMethods)
      add_ours(name(method_name), pollu_box(), Device::cpu(), kSampleLanes, pollu_with_jacobian, method,
               std::pow(10, -digits));
    add_cvode(name("cvode"), pollu_box(), std::pow(10, -digits - 1));
  }
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) try {
  using namespace lanewise::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("sundials", SUNDIALS_VERSION);
  if (const auto gpu = lanewise::Device::best(); gpu.is_gpu()) {
    add_fixed_tolerance("gpu", gpu, 262'144);
    add_equal_error("gpu", gpu, 262'144);
  }
  add_fixed_tolerance("one_core", lanewise::Device::cpu(), 2048);
  add_equal_error("one_core", lanewise::Device::cpu(), 2048);
  add_work_precision();
  benchmark::RunSpecifiedBenchmarks();
  return any_failed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

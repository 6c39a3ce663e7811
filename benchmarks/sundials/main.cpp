// Whole integrations at equal measured accuracy. Names are model/device/contestant.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "accuracy.hpp"
#include "checked.hpp"

namespace lanewise::bench {
namespace {

void measure(benchmark::State& state, const Model& model, const Plan& plan, bool splits) {
  static double rtol = 0.75 * kAccuracy;  // The previous contestant's is a good first guess.
  Run best{.seconds = INFINITY};
  {
    Sweep sweep(model, plan);
    rtol = tune([&](double tried) { return sweep.run(tried); }, model, rtol);
    while (state.KeepRunning()) {
      Run run = sweep.run(rtol);
      state.SetIterationTime(run.seconds);
      if (run.seconds < best.seconds) best = std::move(run);
    }
  }
  state.counters["us_a_lane"] = 1e6 * best.seconds / static_cast<double>(plan.lanes);
  state.counters["rtol"] = rtol;
  state.counters["error"] = error_of(best, model);
  state.counters["steps"] = static_cast<double>(best.counts.steps);
  state.counters["iterations"] = static_cast<double>(best.counts.iterations);
  if (!splits) return;

  Split split;
  const double seconds = Sweep(model, plan, &split).run(rtol).seconds;
  state.counters["solver_share"] = split.solver / seconds;
  state.counters["model_share"] = split.model / seconds;
}

void add(const Model& model, const std::string& name, const Plan& plan, bool splits = false) {
  add_checked(model.name + '/' + name, name.starts_with("gpu") ? 1 : 5,
              [=](benchmark::State& state) { measure(state, model, plan, splits); });
}

void add_cases(const Model& model, Index gpu_lanes, Index cpu_batch) {
  const auto ours = [&](const Device& device, Index lanes, Index batch, const Options& options) {
    return Plan{lanes, batch, 1,
                [=](Split* split) { return make_lanewise(model, batch, device, options, split); }};
  };
  const Options usual{.pivoting = Pivoting::diagonal_first};
  const Options single{.pivoting = Pivoting::diagonal_first, .factors = Precision::single};

  if (const Device gpu = Device::best(); gpu.is_gpu()) {
    add(model, "gpu/lanewise", ours(gpu, gpu_lanes, gpu_lanes, usual), true);
    add(model, "gpu/lanewise_partial", ours(gpu, gpu_lanes, gpu_lanes, {}));
    add(model, "gpu/lanewise_single", ours(gpu, gpu_lanes, gpu_lanes, single));
    add(model, "gpu/cublas_backend", ours(gpu, gpu_lanes, gpu_lanes, {.backend = "cublas"}));
  }
  const int cores = omp_get_max_threads();
  add(model, "all_cores/cvode_a_lane", one_cvode_a_lane(model, kSampleLanes * ((cores + 3) / 4), cores));
  add(model, "one_core/cvode_a_lane", one_cvode_a_lane(model, kSampleLanes, 1));
  for (const Index batch : {cpu_batch / 2, cpu_batch, 2 * cpu_batch}) {
    const std::string size = '/' + std::to_string(batch);
    add(model, "one_core/lanewise" + size, ours(Device::cpu(), kSampleLanes, batch, usual), true);
    add(model, "one_core/lanewise_single" + size, ours(Device::cpu(), kSampleLanes, batch, single));
    add(model, "one_core/lanewise_sparse" + size,
        ours(Device::cpu(), kSampleLanes, batch, {.backend = "sparse"}), true);
    add(model, "one_core/klu" + size,
        {kSampleLanes, batch, 1, [=](Split*) { return make_stock_klu(model, batch); }});
  }
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) try {
  using namespace lanewise::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("sundials", SUNDIALS_VERSION);
  add_cases(pollu_box(), 262'144, 64);
  add_cases(pollu_column(), 32'768, 16);
  benchmark::RunSpecifiedBenchmarks();
  return any_failed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// The Newton cycle on one CPU thread: Lanewise against its peers, and its backends against one another.
#include <lanewise/lanewise.hpp>

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstring>

#include "race.hpp"
#include "support/kinetics.hpp"

namespace lanewise::bench {
namespace {

using support::Systems;

template <class T>
std::string chosen_backend(Index n, Index lanes) {
  return make_solver<T>(Device::cpu())->describe(Sparsity::dense(n), lanes).backend;
}

/// `speedup` is that of `lanewise` over the fastest peer. `single` keeps 32-bit factors, unlike the peers.
void against_peers(benchmark::State& state, Systems<double> systems) {
  const Index n = systems.n;
  const Index lanes = systems.lanes;
  Race<double> race(std::move(systems));
  race.enter("lanewise", std::make_unique<Ours<double>>(Sparsity::dense(n), lanes));
  race.enter("single",
             std::make_unique<Ours<double>>(Sparsity::dense(n), lanes, Options{.factors = Precision::single}),
             0x1p-21);
  race.enter("openblas", make_openblas(n, lanes));
  race.enter("eigen", make_dynamic_eigen(n, lanes));
  Peer fixed = make_fixed_eigen(n, lanes);
  const std::string fixed_name = fixed ? "eigen_fixed" : "eigen";
  if (fixed) race.enter(fixed_name, std::move(fixed));
  race.run(state);
  state.counters["speedup"] =
      std::min({race.seconds("openblas"), race.seconds("eigen"), race.seconds(fixed_name)}) /
      race.seconds("lanewise");
  state.SetLabel(chosen_backend<double>(n, lanes));
}

void random(benchmark::State& state) {
  against_peers(state, support::random_systems<double>(state.range(0), state.range(1)));
}

void random_shapes(benchmark::internal::Benchmark* shapes) {
  for (const Index n : {3, 10, 22, 54, 101}) shapes->Args({n, 1024});
  for (const Index n : {3, 10, 22, 54, 101})
    shapes->Args({n, (Index{1} << 24) / (n * n)});  // 128 MiB of matrices.
  for (const Index n : {3, 10, 22, 54, 101, 256, 1024}) shapes->Args({n, 1});
}

BENCHMARK(random)->Apply(random_shapes)->ArgNames({"n", "lanes"})->Iterations(kTurns);

void kinetics(benchmark::State& state, const std::string& mechanism) {
  constexpr Index kLanes = 1024;
  const Systems<double> few = support::load_kinetics(mechanism).newton;
  const Index n = few.n;
  against_peers(state, {n, kLanes, support::tile(Device::cpu(), few.a, kLanes * n * n).to_host(),
                        support::tile(Device::cpu(), few.b, kLanes * n).to_host()});
}

BENCHMARK_CAPTURE(kinetics, h2o2, "h2o2")->Iterations(kTurns);
BENCHMARK_CAPTURE(kinetics, gri30, "gri30")->Iterations(kTurns);
BENCHMARK_CAPTURE(kinetics, dodecane, "dodecane")->Iterations(kTurns);

/// `regret` is the time of the automatic choice over that of the fastest backend. `pack_cost` is what
/// src/dense/lu/cpu/choose.cpp records: how many lanes "tiled" gets through while "simd" does one 64-byte
/// pack.
template <class T>
void crossover(benchmark::State& state) {
  const Index n = state.range(0);
  const Index lanes = state.range(1);
  Race<T> race(support::random_systems<T>(n, lanes));
  const std::vector<std::string> backends = backend_names(Device::cpu());
  for (const auto& name : backends)
    race.enter(name, std::make_unique<Ours<T>>(Sparsity::dense(n), lanes, Options{.backend = name}));
  race.run(state);
  const std::string chosen = chosen_backend<T>(n, lanes);
  state.counters["regret"] = race.seconds(chosen) / race.best_seconds();
  const auto lanes_per_pack =
      static_cast<double>(lanes) / std::ceil(static_cast<double>(lanes * sizeof(T)) / 64);
  state.counters["pack_cost"] = lanes_per_pack * race.seconds("simd") / race.seconds("tiled");
  state.SetLabel(chosen);
}

void crossover_shapes(benchmark::internal::Benchmark* shapes) {
  for (const Index n : {3, 6, 8, 12, 22, 32, 54, 80, 112, 160}) {
    for (const Index lanes : {1, 2, 3, 4, 6, 9, 16, 64, 512}) shapes->Args({n, lanes});
  }
  shapes->ArgNames({"n", "lanes"})->Iterations(kTurns);
}

BENCHMARK(crossover<double>)->Apply(crossover_shapes);
BENCHMARK(crossover<float>)->Apply(crossover_shapes);

/// The rate at which one thread reads memory beyond the caches, which limits large batches.
void read_memory(benchmark::State& state) {
  const std::vector<char> ones(std::size_t{1} << 29, 1);
  while (state.KeepRunning()) benchmark::DoNotOptimize(std::memchr(ones.data(), 0, ones.size()));
  state.SetBytesProcessed(state.iterations() * std::ssize(ones));
}

BENCHMARK(read_memory)->Iterations(kTurns);

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("openblas", lanewise::bench::describe_openblas());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return lanewise::bench::any_wrong_answer ? 1 : 0;
}

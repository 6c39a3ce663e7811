// Times every GPU backend over a grid of shapes. Prints a new crossovers.inc on standard output,
// and on standard error each point's times and how the table in this build compares with the best.
#include <algorithm>
#include <iostream>
#include <map>

#include "cycle.hpp"

namespace lanewise::bench {
namespace {

using Results = std::map<std::string, Times>;

constexpr Index kSizes[] = {1,   2,   4,   8,   16,  24,  32,  33,   48,   64,   96,
                            128, 168, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096};
constexpr Index kLaneCounts[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 1024, 4096, 16384, 65536, 262144, 1048576};
constexpr Index kMostEntries = Index{1} << 29;

Times measure(const Task& task, const std::string& backend) {
  const ContestantPtr contestant = make_lanewise(task, {.backend = backend});
  verify(*contestant, task, 1e-10);
  std::vector<Times> runs;
  double spent = 0;
  while (spent < 0.005 && runs.size() < 15) spent += runs.emplace_back(time_cycle(*contestant)).cycle();
  return median(runs);
}

/// The backends that take this n. One that mixes two libraries is timed through its halves.
std::vector<std::string> candidates(Index n) {
  std::vector<std::string> names = backend_names(Device::cuda());
  std::erase_if(names, [n](const std::string& name) {
    try {
      const auto solver = make_solver<double>(Device::cuda(), {.backend = name});
      return solver->describe(Sparsity::dense(n), 0).backend.find('+') != std::string::npos;
    } catch (const UsageError&) {
      return true;
    }
  });
  return names;
}

void add_mixes(Results& results) {
  if (!results.contains("cublas") || !results.contains("cusolver")) return;
  results["cublas+cusolver"] = {results["cublas"].factor, results["cusolver"].solve};
  results["cusolver+cublas"] = {results["cusolver"].factor, results["cublas"].solve};
}

/// Prints the rows for one n, and returns the worst ratio of this build's choice to the best.
double survey(Index n) {
  const Index most_lanes = *(std::ranges::upper_bound(kLaneCounts, kMostEntries / (n * n)) - 1);
  const Workload workload("random", n, most_lanes);
  Buffer<double> b(Device::cuda(), most_lanes * n);
  std::vector<std::string> running = candidates(n);
  Results previous;
  std::string listed;
  double worst = 1;

  for (Index previous_lanes = 0; const Index lanes : kLaneCounts) {
    if (lanes > most_lanes) break;
    const Task task{workload, contiguous(b.data(), lanes, n)};
    Results results;
    for (const std::string& name : running) results[name] = measure(task, name);
    add_mixes(results);
    const std::string chosen =
        make_solver<double>(Device::cuda())->describe(Sparsity::dense(n), lanes).backend;
    if (!results.contains(chosen)) results[chosen] = measure(task, chosen);

    const auto fastest =
        std::ranges::min_element(results, {}, [](auto& result) { return result.second.cycle(); });
    const double best = fastest->second.cycle();
    // A lead within the noise is not worth a row, or a change.
    const auto will_do = [&](const std::string& name) {
      return results.contains(name) && results[name].cycle() <= 1.06 * best;
    };
    if (!will_do(listed)) {
      listed = will_do(chosen) ? chosen : fastest->first;
      std::cout << '{' << n << ", " << (previous_lanes + lanes + 1) / 2 << ", \"" << listed << "\"},\n";
    }
    worst = std::max(worst, results[chosen].cycle() / best);
    std::cerr << "n " << n << ", lanes " << lanes << ", auto/best " << results[chosen].cycle() / best
              << ", us:";
    for (const auto& [name, times] : results) std::cerr << ' ' << name << ' ' << times.cycle() * 1e6;
    std::cerr << '\n';

    // A backend that is far behind, and whose time already grows with the lanes, cannot catch up.
    std::erase_if(running, [&](const std::string& name) {
      const double cycle = results[name].cycle();
      const double if_linear = previous[name].cycle() * lanes / std::max<Index>(previous_lanes, 1);
      return previous_lanes >= 8 && cycle > 3 * best && cycle > 0.8 * if_linear;
    });
    previous = results;
    previous_lanes = lanes;
  }
  return worst;
}

}  // namespace
}  // namespace lanewise::bench

int main() try {
  std::cout << "// Written by lanewise_crossovers. See docs/performance.md.\n";
  std::cerr.precision(3);
  double worst = 1;
  for (const lanewise::Index n : lanewise::bench::kSizes) worst = std::max(worst, lanewise::bench::survey(n));
  std::cerr << "At worst, the automatic choice took " << worst << " times as long as the best backend.\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

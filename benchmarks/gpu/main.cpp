// The GPU benchmark. Names are group/matrices/n/lanes/contestant, and counters are nanoseconds a lane.
#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <iostream>
#include <optional>

#include "report.hpp"
#include "runtime/cuda/check.hpp"

namespace lanewise::bench {
namespace {

using detail::message;

struct Shape {
  std::string matrices;
  Index n;
  Index lanes;

  bool operator==(const Shape&) const = default;
};

struct Entry {
  std::string name;
  std::function<ContestantPtr(const Task&)> make;
  double tolerance = 1e-10;
  Index per_lane = 1;
  bool interleaved = false;
  Index most_lanes = INT64_MAX;
};

Entry ours(std::string name, const Options& options = {}) {
  return {std::move(name), [options](const Task& task) { return make_lanewise(task, options); },
          options.factors == Precision::single ? 2e-4 : 1e-10};
}

std::vector<Entry> ours_and_peers() {
  // A loop's cost for each lane does not depend on their number, so a few stand for a large batch.
  std::vector<Entry> entries{ours("lanewise"),
                             {"cublas", make_cublas},
                             {.name = "cusolver_loop", .make = make_cusolver_loop, .most_lanes = 16}};
  if (magma_path() != nullptr) entries.push_back({"magma", make_magma});
  return entries;
}

/// Up to n = 32 the automatic backend has no diagonal pivots, so asking for them would time one kernel twice.
std::vector<Entry> shortcuts(Index n) {
  if (n <= 32) return {ours("lanewise_single", {.factors = Precision::single})};
  return {
      ours("lanewise_diagonal", {.pivoting = Pivoting::diagonal_first}),
      ours("lanewise_diagonal_single", {.pivoting = Pivoting::diagonal_first, .factors = Precision::single})};
}

class Suite {
 public:
  void add(const std::string& group, const Shape& shape, const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      const std::string name =
          message(group, '/', shape.matrices, '/', shape.n, '/', shape.lanes, '/', entry.name);
      add_case(name, [this, shape, entry](benchmark::State& state) { run(state, shape, entry); });
    }
  }

 private:
  void run(benchmark::State& state, const Shape& shape, const Entry& entry) {
    if (!workload_ || shape != shape_) workload_.emplace(shape.matrices, shape.n, shape.lanes);
    shape_ = shape;
    const Index lanes = std::min(shape.lanes, entry.most_lanes);
    Buffer<double> b(Device::cuda(), lanes * entry.per_lane * shape.n);
    const auto layout = entry.interleaved ? interleaved<double> : contiguous<double>;
    const Task task{*workload_, layout(b.data(), lanes * entry.per_lane, shape.n), entry.per_lane};
    const ContestantPtr contestant = entry.make(task);
    verify(*contestant, task, entry.tolerance);

    time_contestant(state, *contestant, lanes);
    state.counters["floor"] = peaks().floor(shape.n).cycle() * 1e9;
  }

  Shape shape_{};
  std::optional<Workload> workload_;  ///< Kept between the contestants of a shape.
};

using Sizes = std::initializer_list<std::pair<Index, Index>>;

void add_cases(Suite& suite) {
  for (const auto& [n, lanes] : Sizes{{3, 4'000'000},
                                      {8, 1'000'000},
                                      {10, 500'000},
                                      {16, 262'144},
                                      {22, 131'072},
                                      {32, 65'536},
                                      {33, 65'536},
                                      {54, 32'768},
                                      {64, 16'384},
                                      {89, 8192},
                                      {101, 8192},
                                      {128, 4096},
                                      {256, 1024},
                                      {512, 256},
                                      {1024, 64}}) {
    suite.add("large", {"random", n, lanes}, ours_and_peers());
    if (n < 22 || n > 128) continue;
    if (n > 32) suite.add("fallback", {"random", n, lanes}, {shortcuts(n).front()});
    suite.add("large", {"dominant", n, lanes}, shortcuts(n));
  }
  for (const Shape& shape : {Shape{"h2o2", 11, 524'288}, {"gri30", 54, 32'768}, {"dodecane", 101, 8192}}) {
    suite.add("real", shape, ours_and_peers());
    suite.add("real", shape, shortcuts(shape.n));
  }
  for (const auto& [n, lanes] : Sizes{{8, 1024},
                                      {32, 1024},
                                      {54, 1024},
                                      {256, 2},
                                      {256, 16},
                                      {512, 2},
                                      {1024, 2},
                                      {1024, 8},
                                      {2048, 16}}) {
    suite.add("few", {"random", n, lanes}, ours_and_peers());
  }

  Entry lane_fastest = ours("lanewise_interleaved");
  lane_fastest.interleaved = true;
  for (Index n = 1; n <= 32; ++n) {
    suite.add("sizes", {"random", n, (1 << 26) / (n * n + n) / 64 * 64}, {ours("lanewise"), lane_fastest});
  }
  Entry eight = ours("lanewise_8_vectors");
  eight.per_lane = 8;
  for (const auto& [n, lanes] : Sizes{{22, 131'072}, {54, 32'768}}) {
    suite.add("layouts", {"random", n, lanes}, {ours("lanewise"), lane_fastest, eight});
  }
  for (const Index lanes : {26'000, 260'000, 2'600'000})
    suite.add("scaling", {"random", 22, lanes}, {ours("lanewise")});
}

void describe_machine(const Peaks& peaks) {
  cudaDeviceProp properties{};
  detail::cuda::check(cudaGetDeviceProperties(&properties, Device::cuda().gpu()), "naming the GPU");
  benchmark::AddCustomContext("gpu", properties.name);
  benchmark::AddCustomContext("copy_gb_per_s", message(peaks.bytes_per_second * 1e-9));
  benchmark::AddCustomContext("dgemm_tflop_per_s", message(peaks.flops_per_second * 1e-12));
  benchmark::AddCustomContext("magma", magma_path() != nullptr ? magma_version() : "absent: set MAGMA_LIB");
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  lanewise::bench::Suite suite;
  lanewise::bench::describe_machine(lanewise::bench::peaks());
  lanewise::bench::add_cases(suite);
  benchmark::RunSpecifiedBenchmarks();
  return lanewise::bench::any_failure ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

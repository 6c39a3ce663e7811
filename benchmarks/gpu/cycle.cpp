#include "cycle.hpp"

#include <algorithm>
#include <array>

#include "runtime/cuda/libraries.hpp"

namespace lanewise::bench {
namespace {

namespace cuda = detail::cuda;

/// The seconds that each of the steps takes on the default stream, enqueued one right after the other.
template <class... Steps>
std::array<double, sizeof...(Steps)> time_steps(const Steps&... steps) {
  std::array<cuda::Owned<cudaEvent_t, cudaEventDestroy>, sizeof...(Steps) + 1> events;
  for (auto& event : events) {
    cudaEvent_t created = nullptr;
    cuda::check(cudaEventCreate(&created), "creating an event");
    event.reset(created);
  }
  auto next = events.begin();
  const auto mark = [&] { cuda::check(cudaEventRecord(next++->get(), nullptr), "recording an event"); };
  mark();
  ((steps(), mark()), ...);
  cuda::check(cudaEventSynchronize(events.back().get()), "waiting for the GPU");

  std::array<double, sizeof...(Steps)> seconds{};
  for (std::size_t step = 0; step < seconds.size(); ++step) {
    float milliseconds = 0;
    cuda::check(cudaEventElapsedTime(&milliseconds, events[step].get(), events[step + 1].get()), "timing");
    seconds[step] = milliseconds * 1e-3;
  }
  return seconds;
}

template <class Step>
double shortest_time(const Step& step) {
  return std::ranges::min(time_steps(step, step, step, step, step));
}

}  // namespace

void verify(Contestant& contestant, const Task& task, double tolerance) {
  task.workload.fill(task.b, task.per_lane);
  contestant.prepare();
  contestant.factor();
  contestant.solve();
  const double error = task.workload.error(task.b, task.per_lane);
  if (error > tolerance) throw Error(detail::message("wrong answer: error ", error, " > ", tolerance));
}

Times time_cycle(Contestant& contestant) {
  contestant.prepare();
  const auto solves = [&] {
    for (int solve = 0; solve < kSolvesPerCycle; ++solve) contestant.solve();
  };
  const auto [factor, all_solves] = time_steps([&] { contestant.factor(); }, solves);
  return {factor, all_solves / kSolvesPerCycle};
}

Times median(std::vector<Times> runs) {
  std::ranges::sort(runs, {}, &Times::cycle);
  return runs[(runs.size() - 1) / 2];
}

Peaks Peaks::measure() {
  constexpr int kN = 8192;
  constexpr std::size_t kBytes = sizeof(double) * kN * kN;
  const Device gpu = Device::cuda();
  const Buffer<double> from = support::tile(gpu, support::random_values<double>(1009, 1), kN * kN);
  Buffer<double> to(gpu, kN * kN);
  const cuda::CublasHandle handle = cuda::make_cublas();
  const double one = 1;
  const double zero = 0;

  const double product = shortest_time([&] {
    cuda::check(cublasDgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, kN, kN, kN, &one, from.data(), kN,
                            from.data(), kN, &zero, to.data(), kN),
                "gemm");
  });
  const double copy = shortest_time(
      [&] { cuda::check(cudaMemcpyAsync(to.data(), from.data(), kBytes, cudaMemcpyDefault), "copying"); });
  return {2 * kBytes / copy, 2.0 * kN * kN * kN / product};
}

Times Peaks::floor(Index n) const {
  const auto size = static_cast<double>(n);
  return {std::max(16 * size * size / bytes_per_second, 2 * size * size * size / 3 / flops_per_second),
          (8 * size * size + 16 * size) / bytes_per_second};
}

}  // namespace lanewise::bench

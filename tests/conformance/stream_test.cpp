// Work is ordered on the caller's stream, and our own kernels can be captured in a graph.
#include <cuda_runtime_api.h>

#include <chrono>
#include <cmath>
#include <thread>

#include "conformance.hpp"

namespace lanewise::conformance {
namespace {

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

Stream non_blocking_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  return {stream, cudaStreamDestroy};
}

void enqueue_copy(const Device& device, Buffer<double>& to, const Buffer<double>& from) {
  ASSERT_CUDA(cudaMemcpyAsync(to.data(), from.data(), to.size() * sizeof(double), cudaMemcpyDefault,
                              device.stream()));
}

void enqueue_delay(cudaStream_t stream) {
  const auto delay = [](void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
  ASSERT_CUDA(cudaLaunchHostFunc(stream, delay, nullptr));
}

class Streams : public Conformance {
 protected:
  /// The right matrices arrive only after a delay on the stream, so work on any other stream misses them.
  static void solve_behind_a_delay(Index n, bool moves_to_the_stream = false) {
    constexpr Index kLanes = 3;
    const Stream stream = non_blocking_stream();
    const Device gpu = Device::cuda(stream.get());
    const auto real = support::random_systems<double>(n, kLanes);
    const Buffer<double> real_a(gpu, real.a);
    const Buffer<double> real_b(gpu, real.b);
    Buffer<double> a(gpu, support::dominant_systems<double>(n, kLanes).a);
    Buffer<double> b(gpu, std::vector(kLanes * n, 0.0));
    const auto lu = solver({}, moves_to_the_stream ? Device::cuda() : gpu);
    lu->set_sparsity(Sparsity::dense(n), kLanes);
    lu->set_stream(stream.get());

    // The first round loads the kernels, which would wait out the delay.
    for (const bool delayed : {false, true}) {
      if (delayed) {
        enqueue_delay(stream.get());
        enqueue_copy(gpu, a, real_a);
        enqueue_copy(gpu, b, real_b);
      }
      lu->set_linearisation(contiguous(a.data(), kLanes, n * n));
      lu->solve_in_place(contiguous(b.data(), kLanes, n));
    }
    EXPECT_TRUE(solves(real, {b.to_host(), {}, std::vector<LaneStatus>(kLanes)}));
  }
};

std::vector<Target> gpu_targets() {
  std::vector<Target> all = targets();
  std::erase_if(all, [](const Target& target) { return !target.gpu; });
  return all;
}
INSTANTIATE_TEST_SUITE_P(Backend, Streams, ::testing::ValuesIn(gpu_targets()),
                         ::testing::PrintToStringParamName());

TEST_P(Streams, WorkFollowsTheCallersStream) {
  // At the larger size, cuSOLVER's calls branch out over several streams.
  for (const Index n : supported({3, 300})) solve_behind_a_delay(n);
}

TEST_P(Streams, WorkFollowsANewStream) {
  for (const Index n : supported({3, 300})) solve_behind_a_delay(n, true);
}

TEST_P(Streams, ANewStreamWaitsForTheOld) {
  const Stream first = non_blocking_stream();
  const Stream second = non_blocking_stream();
  const Device gpu = Device::cuda(first.get());
  const auto systems = support::random_systems<double>(5, 3);
  const Buffer<double> a(gpu, systems.a);
  Buffer<double> b(gpu.with_stream(second.get()), systems.b);
  const auto lu = solver({}, gpu);
  lu->set_sparsity(Sparsity::dense(5), 3);
  lu->factor(repeated(a.data(), 3, 25));  // Wrong factors, and the loading of the kernels.
  Buffer<double> spare(gpu, systems.b);
  lu->solve(contiguous(spare.data(), 3, 5));

  enqueue_delay(first.get());
  lu->factor(contiguous(a.data(), 3, 25));
  lu->set_stream(second.get());
  lu->solve(contiguous(b.data(), 3, 5));
  EXPECT_TRUE(solves(systems, {b.to_host(), {}, std::vector<LaneStatus>(3)}));
}

TEST_P(Streams, PlansFollowANewStream) {
  if (GetParam().backend != "auto") GTEST_SKIP() << "plans have no backends";
  constexpr Index kN = 70;
  const Stream stream = non_blocking_stream();
  const Device gpu = Device::cuda(stream.get());
  std::vector doubling(kN * kN, 0.0);
  for (Index i = 0; i < kN; ++i) doubling[i * kN + i] = 2;
  const Buffer<double> late(gpu, doubling);
  Buffer<double> a(gpu, std::vector(kN * kN, 0.0)), inverse(gpu, kN * kN), r(gpu, kN * kN), values(gpu, kN);
  Inverse<double> inverter(Device::cuda(), kN, 1);
  Qr<double> qr(Device::cuda(), kN, kN, 1);
  SymmetricEigen<double> eigen(Device::cuda(), kN, 1);
  for (Plan* plan : std::initializer_list<Plan*>{&inverter, &qr, &eigen}) plan->set_stream(stream.get());
  for (const bool delayed : {false, true}) {
    if (delayed) {
      enqueue_delay(stream.get());
      enqueue_copy(gpu, a, late);
    }
    inverter.compute(contiguous(a.data(), 1, kN * kN), contiguous(inverse.data(), 1, kN * kN));
    qr.factor(contiguous(a.data(), 1, kN * kN));
    qr.form_r(contiguous(r.data(), 1, kN * kN));
    eigen.compute(contiguous(a.data(), 1, kN * kN), contiguous(values.data(), 1, kN));
  }
  EXPECT_EQ(inverse.to_host().back(), 0.5);
  EXPECT_NEAR(std::abs(r.to_host().back()), 2, 1e-14);
  EXPECT_THAT(values.to_host(), near(std::vector(kN, 2.0)));
}

TEST_P(Streams, TwoSolversOnTwoThreads) {
  const std::jthread other(solve_behind_a_delay, 3, false);
  solve_behind_a_delay(3);
}

TEST_P(Streams, FactorAndSolveReplayFromAGraph) {
  if (GetParam().backend.starts_with("cu") || GetParam().backend == "blocked") {
    GTEST_SKIP() << "capture is promised only for backends that call no vendor library";
  }
  const Stream stream = non_blocking_stream();
  const Device gpu = Device::cuda(stream.get());
  for (const Index n : supported({3, 77})) {
    auto systems = support::random_systems<double>(n, 3);
    Buffer<double> a(gpu, 3 * n * n);
    Buffer<double> b(gpu, 3 * n);
    const auto lu = solver({.pivoting = Pivoting::diagonal_first}, gpu);
    lu->set_sparsity(Sparsity::dense(n), 3);

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    lu->set_linearisation(contiguous(a.data(), 3, n * n));
    lu->solve_in_place(contiguous(b.data(), 3, n));
    ASSERT_CUDA(cudaStreamEndCapture(stream.get(), &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));

    std::vector<LaneStatus> expected(3);
    for (const bool singular : {false, false, true}) {
      for (double& value : systems.a) value *= 2;
      if (singular) {
        for (Index i = 0; i < n; ++i) systems.entry(1, i, 0) = 0;
        expected[1].reason = Reason::singular;
      }
      gpu.copy(a.data(), systems.a.data(), systems.a.size() * sizeof(double));
      gpu.copy(b.data(), systems.b.data(), systems.b.size() * sizeof(double));
      ASSERT_CUDA(cudaGraphLaunch(runnable, stream.get()));
      EXPECT_EQ(lu->check().first_lane, singular ? 1 : -1);
      EXPECT_TRUE(solves(systems, {b.to_host(), {}, expected}, false, 1e-13));
    }
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
    ASSERT_CUDA(cudaGraphDestroy(graph));
  }
}

}  // namespace
}  // namespace lanewise::conformance

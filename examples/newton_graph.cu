// A hand-written Newton loop on the program's own stream, captured once in a CUDA graph. Each replay is one
// implicit Euler step of Robertson's reactions, in every lane, with no work left for the host.
#include <lanewise/lanewise.hpp>

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

using namespace lanewise;

namespace {

constexpr int kLanes = 65'536;
constexpr int kThreads = 256;
constexpr int kSteps = 400;
constexpr int kIterations = 8;
constexpr double kStep = 1e-3;

void check(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

// Mapping: in both kernels, a thread per lane.
// Layout:  interleaved, so a warp's accesses are contiguous. The solver takes that as it is.
// Limit:   launch latency, which the graph removes.
__global__ void linearise(Batch<const double> before, Batch<const double> state, Batch<double> jacobians,
                          Batch<double> residuals) {
  const unsigned lane = blockIdx.x * blockDim.x + threadIdx.x;
  const double k = 0.04 * (1 + lane / double{kLanes});
  const double y[] = {state(lane, 0), state(lane, 1), state(lane, 2)};
  const double back = 1e4 * y[1] * y[2] - k * y[0];
  const double fast = 3e7 * y[1] * y[1];
  const double slope[] = {back, -back - fast, fast};
  const double jacobian[] = {-k,         k,          0,           1e4 * y[2], -1e4 * y[2] - 6e7 * y[1],
                             6e7 * y[1], 1e4 * y[1], -1e4 * y[1], 0};
  for (int i = 0; i < 3; ++i) residuals(lane, i) = before(lane, i) + kStep * slope[i] - y[i];
  for (int i = 0; i < 9; ++i) jacobians(lane, i) = jacobian[i];
}

__global__ void correct(Batch<double> state, Batch<const double> corrections) {
  const unsigned lane = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < 3; ++i) state(lane, i) += corrections(lane, i);
}

Batch<double> view(Buffer<double>& buffer) {
  return interleaved(buffer.data(), kLanes, buffer.size() / kLanes);
}

/// The reactions conserve mass, and a lane with a faster first rate has used up more of the first species.
bool is_plausible(Batch<const double> y) {
  for (Index lane = 0; lane < y.lanes; ++lane) {
    if (!(std::abs(y(lane, 0) + y(lane, 1) + y(lane, 2) - 1) < 1e-12)) return false;
    if (lane > 0 && !(y(lane, 0) < y(lane - 1, 0))) return false;
  }
  return true;
}

}  // namespace

int main() try {
  Device::cuda();  // Says why, if no GPU is usable.
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const Device gpu = Device::cuda(stream);

  std::vector<double> start(kLanes, 1);
  start.resize(3 * kLanes);
  Buffer<double> state(gpu, start), before(gpu, 3 * kLanes), x(gpu, 3 * kLanes), jacobians(gpu, 9 * kLanes);
  const auto solver = make_solver<double>(gpu);
  solver->set_sparsity(Sparsity::dense(3), kLanes);  // It allocates, so it comes before the capture.

  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(
      cudaMemcpyAsync(before.data(), state.data(), state.size() * sizeof(double), cudaMemcpyDefault, stream));
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    linearise<<<kLanes / kThreads, kThreads, 0, stream>>>(view(before), view(state), view(jacobians),
                                                          view(x));
    solver->factor(Shifted<double>{view(jacobians), kStep});
    solver->solve(view(x));
    correct<<<kLanes / kThreads, kThreads, 0, stream>>>(view(state), view(x));
  }
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t step = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&step, graph, 0));

  for (int count = 0; count < kSteps; ++count) check(cudaGraphLaunch(step, stream));
  // A lane that failed in any step is NaN from then on, so one check at the end finds it.
  const Report report = solver->check();
  const std::vector<double> y = state.to_host();
  std::printf("y(%g) = %.4f %.2e %.4f in lane 0\n", kSteps * kStep, y[0], y[kLanes], y[2 * kLanes]);

  check(cudaGraphExecDestroy(step));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  return report.ok() && is_plausible(interleaved(y.data(), kLanes, 3)) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Newton's method inside the program's own kernel, for Chandrasekhar's H-equation
//     h(i) = 1 / (1 - c * sum over j of weight(i, j) * h(j)),
// with another c in each lane. Lanes need different numbers of iterations, so the teams of a warp diverge.
#include <lanewise/kernel.hpp>

#include <cooperative_groups.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr int kN = 16;
constexpr int kLanes = 10'000;
constexpr int kThreads = 128;
constexpr int kMostIterations = 30;

using Lu = lanewise::kernel::WarpLu<double, kN>;
constexpr int kTeams = kThreads / Lu::kThreadsPerLane;

__host__ __device__ double albedo(int lane) { return (lane + 1.0) / (kLanes + 1); }
__device__ double weight(int i, int j) { return (i + 0.5) / (2 * kN * (i + j + 1)); }

/// The right side of equation i.
__device__ double image(double c, const double* h, int i) {
  double sum = 0;
  for (int j = 0; j < kN; ++j) sum += weight(i, j) * h[j];
  return 1 / (1 - c * sum);
}

// Mapping: a team of threads a lane, each with a few of its equations.
// Layout:  a lane's unknowns are in shared memory and its factors in registers. Only their mean is written.
// Limit:   arithmetic.
__global__ void __launch_bounds__(kThreads) solve_lanes(double* means) {
  __shared__ Lu::TempStorage storage[kTeams];
  Lu lu(storage[Lu::team_in_block()]);

  namespace cg = cooperative_groups;
  const auto team = cg::tiled_partition<Lu::kThreadsPerLane>(cg::this_thread_block());
  const int lane = static_cast<int>(blockIdx.x) * kTeams + Lu::team_in_block();
  if (lane >= kLanes) return;
  const double c = albedo(lane);

  static_assert(kN % Lu::kThreadsPerLane == 0, "Otherwise, skip the rows from kN on");
  __shared__ double unknowns[kTeams][kN];
  double* const h = unknowns[Lu::team_in_block()];
  for (int r = 0; r < Lu::kRowsPerThread; ++r) h[Lu::row(r)] = 1;
  team.sync();

  bool converged = false;
  for (int iteration = 0; iteration < kMostIterations && !converged; ++iteration) {
    const lanewise::LaneStatus status = lu.factor([&](int i, int j) {
      const double g = image(c, h, i);
      return (i == j ? 1 : 0) - c * weight(i, j) * g * g;
    });
    if (status.reason != lanewise::Reason::none) break;

    double x[Lu::kRowsPerThread];
    for (int r = 0; r < Lu::kRowsPerThread; ++r) x[r] = image(c, h, Lu::row(r)) - h[Lu::row(r)];
    lu.solve(x);

    team.sync();
    bool small = true;
    for (int r = 0; r < Lu::kRowsPerThread; ++r) {
      h[Lu::row(r)] += x[r];
      small = small && fabs(x[r]) < 1e-9;
    }
    team.sync();
    converged = team.all(small) != 0;
  }

  double sum = 0;
  for (int j = 0; j < kN; ++j) sum += h[j];
  if (Lu::rank() == 0) means[lane] = converged ? sum / kN : NAN;
}

}  // namespace

int main() {
  double* on_gpu = nullptr;
  if (const cudaError_t error = cudaMalloc(&on_gpu, kLanes * sizeof(double)); error != cudaSuccess) {
    std::fprintf(stderr, "no GPU: %s\n", cudaGetErrorString(error));
    return 1;
  }
  solve_lanes<<<(kLanes + kTeams - 1) / kTeams, kThreads>>>(on_gpu);
  std::vector<double> means(kLanes);
  cudaMemcpy(means.data(), on_gpu, kLanes * sizeof(double), cudaMemcpyDeviceToHost);
  cudaFree(on_gpu);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }

  // The mean is known in closed form.
  int right = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    right += std::abs(means[lane] - 2 / (1 + std::sqrt(1 - albedo(lane)))) < 1e-12;
  }
  std::printf("%d of %d lanes are right\n", right, kLanes);
  return right == kLanes ? 0 : 1;
}

#pragma once

#include <lanewise/kernel.hpp>

#include <type_traits>

#include "gpu.hpp"
#include "solve.hpp"

namespace lanewise::python {

template <class T, int N, bool InWarp = (N <= 32)>
struct LaunchOf {
  /// At these sizes the usual team leaves many rows empty, and half of it is faster.
  static constexpr bool kHasSmallTeam = std::is_same_v<T, double> && N > 16 && N <= 24;
  static constexpr int kTeam = kernel::WarpLu<T, N>::kThreadsPerLane / (kHasSmallTeam ? 2 : 1);
  using Lu = kernel::WarpLu<T, N, kTeam>;
  static constexpr int kThreads = 64;
};

template <class T, int N>
struct LaunchOf<T, N, false> {
  using Lu = kernel::BlockLu<T, N>;
  static constexpr int kThreads = Lu::kThreadsPerLane;
};

// Mapping: part of a warp per lane up to N = 32, and a block beyond. A smaller lane is padded with the
//          identity.
// Layout:  reads any strides, once. The factors stay where WarpLu or BlockLu keeps them. A thread has a row.
//          Rows of whole cache lines would all meet in one bank of the L1 cache, so those pass through shared
//          memory.
// Limit:   memory for the smallest lanes, and then the latency of the elimination.
template <class T, int N>
__global__ void __launch_bounds__(LaunchOf<T, N>::kThreads)
    solve_kernel(const __grid_constant__ Systems<T> s) {
  using Lu = typename LaunchOf<T, N>::Lu;
  constexpr int kTeams = LaunchOf<T, N>::kThreads / Lu::kThreadsPerLane;
  __shared__ typename Lu::TempStorage storage[kTeams];
  const unsigned team = threadIdx.x / Lu::kThreadsPerLane;
  const Index lane = Index{blockIdx.x} * kTeams + team;
  if (lane >= s.a.lanes) return;

  const auto n = static_cast<int>(s.a.rows);
  Lu lu(storage[team]);
  LaneStatus status;
  const auto padded = [&](int i, int j) { return i < n && j < n ? s.a(lane, i, j) : T(i == j ? 1 : 0); };
  if constexpr (std::is_floating_point_v<T> && N <= 32 && N * sizeof(T) % 128 == 0) {
    __shared__ T tiles[kTeams][N][N + 1];  // An odd pitch keeps a column in different banks.
#pragma unroll
    for (int k = Lu::rank(), round = 0; round < (N * N - 1) / Lu::kThreadsPerLane + 1;
         ++round, k += Lu::kThreadsPerLane) {
      if (k < N * N) tiles[team][k / N][k % N] = padded(k / N, k % N);
    }
    __syncwarp();
    status = lu.factor([&](int i, int j) { return tiles[team][i][j]; });
  } else {
    status = lu.factor(padded);
  }
  if (s.reasons && Lu::rank() == 0) s.reasons[lane] = status.reason;

#pragma unroll 1
  for (Index k = 0; k < s.b.rows; ++k) {
    T x[Lu::kRowsPerThread];
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) x[r] = Lu::row(r) < n ? s.b(lane, k, Lu::row(r)) : T(0);
    lu.solve(x);
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) {
      if (Lu::row(r) < n) s.x[(lane * s.b.rows + k) * n + Lu::row(r)] = x[r];
    }
  }
}

/// With the first of these ascending sizes that holds the lanes.
template <int N, int... Larger, class T>
bool solve_padded(const Device& device, const Systems<T>& systems) {
  if (systems.a.rows > N) {
    if constexpr (sizeof...(Larger) > 0) {
      return solve_padded<Larger...>(device, systems);
    } else {
      return false;
    }
  }
  using Launch = LaunchOf<T, N>;
  constexpr int kTeams = Launch::kThreads / Launch::Lu::kThreadsPerLane;
  const OnGpu current(device.gpu());
  solve_kernel<T, N>
      <<<static_cast<unsigned>((systems.a.lanes - 1) / kTeams + 1), Launch::kThreads, 0, device.stream()>>>(
          systems);
  require(cudaGetLastError(), "launching a solve");
  return true;
}

}  // namespace lanewise::python

// A caller's kernel, as nvcc and NVRTC both compile it. Its blocks have three dimensions, its own shared
// memory lies on both sides of the solver's, and its teams can go their own ways.
#pragma once

#include <lanewise/kernel.hpp>

#include "launch.hpp"

namespace lanewise::kernel_test {

enum class Call { factor_junk, factor, solve, solve_transposed };

/// Teams that diverge start with up to three useless calls, and differ in which solve comes first.
__device__ inline Call call_at(int step, int lane, bool diverge) {
  if (step < 0) return (lane - step) % 3 == 0 ? Call::solve : Call::factor_junk;
  if (step == 0) return Call::factor;
  return (step == 1) != (diverge && lane % 5 < 2) ? Call::solve : Call::solve_transposed;
}

template <class T, int N, class Lu>
__device__ __forceinline__ void solve_lane(Lu& lu, const Launch& launch, int lane, int rank) {
  const T* const a = static_cast<const T*>(launch.a) + lane * N * N;
  const T* const b = static_cast<const T*>(launch.b) + lane * N;
#pragma unroll 1
  for (int step = launch.diverge ? -(lane % 4) : 0; step < 3; ++step) {
    const Call call = call_at(step, lane, launch.diverge);
    if (call == Call::factor || call == Call::factor_junk) {
      const T* const matrix = call == Call::factor ? a : static_cast<const T*>(launch.a);
      const LaneStatus status = lu.factor([&](int row, int column) { return matrix[column * N + row]; });
      if (rank == lane % Lu::kThreadsPerLane) launch.status[lane] = status;
      continue;
    }
    T x[Lu::kRowsPerThread];
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) x[r] = b[min(Lu::row(r), N - 1)];
    call == Call::solve ? lu.solve(x) : lu.solve_transposed(x);
    T* const out = static_cast<T*>(call == Call::solve ? launch.x : launch.x_transposed) + lane * N;
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) {
      if (Lu::row(r) < N) out[Lu::row(r)] = x[r];
    }
  }
}

template <class T, int N, class Lu, int Threads>
__global__ void __launch_bounds__(Threads) solve_lanes(Launch launch) {
  constexpr int kLanes = Threads / Lu::kThreadsPerLane;
  extern __shared__ __align__(16) unsigned char shared[];
  const int thread = static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
  const int team = thread / Lu::kThreadsPerLane;
  const int lane = static_cast<int>(blockIdx.x) * kLanes + team;
  if (lane >= launch.lanes) return;

  volatile unsigned char* const guard =
      shared + (thread < kGuardBytes ? thread : launch.shared_bytes - 1 - thread % kGuardBytes);
  if (thread < 2 * kGuardBytes) *guard = thread;
  void* const own = shared + kGuardBytes;

  if constexpr (requires { typename Lu::TempStorage; }) {
    Lu lu(static_cast<typename Lu::TempStorage*>(own)[team]);
    solve_lane<T, N>(lu, launch, lane, Lu::rank());
  } else if constexpr (requires { Lu(); }) {
    Lu lu;
    solve_lane<T, N>(lu, launch, lane, 0);
  } else {
    Lu lu({static_cast<T*>(own) + thread});
    solve_lane<T, N>(lu, launch, lane, 0);
  }
  if (thread < 2 * kGuardBytes && *guard != thread) __trap();
}

template <class T, class Lu, int Threads>
LANEWISE_ANYWHERE constexpr int solver_bytes() {
  if constexpr (requires { typename Lu::TempStorage; }) {
    return Threads / Lu::kThreadsPerLane * sizeof(typename Lu::TempStorage);
  } else if constexpr (requires { Lu(); }) {
    return 0;
  } else {
    return Threads * Lu::kFactorEntries * sizeof(T);
  }
}

}  // namespace lanewise::kernel_test

// A Newton cycle that stays on chip: form a matrix, factor it, and solve seven times, each for the last
// solution.
#pragma once

#include <lanewise/kernel.hpp>

namespace lanewise::bench {

inline constexpr int kSolves = 7;

/// Every lane whose number is a multiple of this leaves its vectors for the host to judge.
inline constexpr unsigned kTraceEvery = 4099;

/// Uniform in (-1, 1), in a few instructions.
LANEWISE_ANYWHERE inline double noise(unsigned lane, int row, int column) {
  unsigned bits = lane * 0x9e3779b1U + row * 0x85ebca6bU + column * 0xc2b2ae35U;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
  return static_cast<int>(bits) * 0x1p-31;
}

/// I - gamma*J for a random J. A large gamma makes nearly every step exchange rows.
struct NewtonMatrix {
  unsigned lane;
  double gamma;

  LANEWISE_ANYWHERE double operator()(int row, int column) const {
    return (row == column ? 1 : 0) - gamma * noise(lane, row, column);
  }
};

struct Cycle {
  double gamma;
  int solves;
  double* sums;    ///< Of each thread's entries of the last solution, so that no lane's work can be left out.
  double* traces;  ///< For each traced lane, the first right-hand side and every solution.
  int* failed;
};

template <int N, bool Transposed, class Lu>
__device__ __forceinline__ void run_cycle(Lu& lu, const Cycle& cycle) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned lane = thread / Lu::kThreadsPerLane;
  if (lu.factor(NewtonMatrix{lane, cycle.gamma}).reason != Reason::none) atomicAdd(cycle.failed, 1);

  double x[Lu::kRowsPerThread];
  double* trace = cycle.traces + lane / kTraceEvery * (kSolves + 1) * N;
  const auto record = [&] {
    if (lane % kTraceEvery != 0) return;
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) {
      if (Lu::row(r) < N) trace[Lu::row(r)] = x[r];
    }
    trace += N;
  };
#pragma unroll
  for (int r = 0; r < Lu::kRowsPerThread; ++r) x[r] = noise(lane, Lu::row(r), N);
  record();
#pragma unroll 1
  for (int solve = 0; solve < cycle.solves; ++solve) {
    Transposed ? lu.solve_transposed(x) : lu.solve(x);
    record();
  }

  double sum = 0;
#pragma unroll
  for (int r = 0; r < Lu::kRowsPerThread; ++r) sum += x[r];
  cycle.sums[thread] = sum;
}

// Mapping: Lu::kThreadsPerLane threads a lane. `Blocks` of them should fit a multiprocessor's registers.
// Layout:  nothing is read, and one number a thread is written.
// Limit:   see docs/kernel.md.
template <class Lu, int N, int Threads, int Blocks = 1, bool Transposed = false>
__global__ void __launch_bounds__(Threads, Blocks) cycle_kernel(Cycle cycle) {
  extern __shared__ __align__(16) unsigned char shared[];
  if constexpr (requires { typename Lu::TempStorage; }) {
    Lu lu(reinterpret_cast<typename Lu::TempStorage*>(shared)[threadIdx.x / Lu::kThreadsPerLane]);
    run_cycle<N, Transposed>(lu, cycle);
  } else if constexpr (requires { Lu(); }) {
    Lu lu;
    run_cycle<N, Transposed>(lu, cycle);
  } else {
    Lu lu({reinterpret_cast<double*>(shared) + threadIdx.x});
    run_cycle<N, Transposed>(lu, cycle);
  }
}

template <class Lu, int Threads>
constexpr int cycle_shared_bytes() {
  if constexpr (requires { typename Lu::TempStorage; }) {
    return Threads / Lu::kThreadsPerLane * sizeof(typename Lu::TempStorage);
  } else if constexpr (requires { Lu(); }) {
    return 0;
  } else {
    return Threads * Lu::kFactorEntries * sizeof(double);
  }
}

}  // namespace lanewise::bench

// columns.hpp on the GPU: a block works on a lane, and each of its warps is a team.
#pragma once

#include <lanewise/kernel/detail/warp.cuh>

#include "runtime/cuda/rows.cuh"
#include "sparse/columns.hpp"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse::cuda {

using namespace detail::cuda;

/// Each warp takes a column, and applies the earlier steps to it as soon as other warps have finished them.
struct WarpPipeline {
  int* finished;  ///< How many columns are; in shared memory.
  int seen = 0;

  __device__ __forceinline__ static int team() { return warp_in_block(); }
  __device__ __forceinline__ static int teams() { return block_threads() / kWarp; }

  __device__ __forceinline__ void wait_for(int step) {
    constexpr int kPauseNanoseconds = 32;
    if (step < seen) return;
    while ((seen = warp_max(thread_in_warp() == 0 ? atomicAdd(finished, 0) : 0)) <= step)
      __nanosleep(kPauseNanoseconds);
    __threadfence_block();
    __syncwarp();
  }

  __device__ __forceinline__ void finish(int column) {
    __threadfence_block();
    __syncwarp();
    wait_for(column - 1);
    if (thread_in_warp() == 0) atomicAdd(finished, 1);
  }
};

/// The start of a block's shared memory. The warps' vectors follow.
template <Factorisation F, class T>
struct alignas(16) SharedStorage {
  int counter;
  Check<F, T> checks[kMostWarps];
};

template <Factorisation F, class T>
std::size_t shared_bytes(const Factors<T>& factors, int warps) {
  static_assert(sizeof(SharedStorage<F, T>) <= kColumnsReservedBytes);
  return sizeof(SharedStorage<F, T>) +
         (factors.block.vectors_on_chip ? sizeof(T) * factors.layout.n * warps : 0);
}

/// For a warp of the block that works on `lane`.
template <Factorisation F, bool OnChip, class T>
__device__ __forceinline__ Columns<F, WarpTeam, T> columns_of(const Factors<T>& factors, Index lane) {
  T* const on_chip = reinterpret_cast<T*>(dynamic_shared<SharedStorage<F, T>>() + 1);
  return {
      {},
      factors.layout,
      factors.slots(lane),
      OnChip ? on_chip + warp_in_block() * factors.layout.n : factors.vector_off_chip(lane, warp_in_block())};
}

/// The whole block factors one lane, and all its threads return the status.
template <Factorisation F, bool OnChip, class T, class Read>
__device__ __forceinline__ LaneStatus factor_lane(const Factors<T>& factors, Index lane, const Read& read,
                                                  const Tolerances<T>& tolerances) {
  auto& storage = *dynamic_shared<SharedStorage<F, T>>();
  auto columns = columns_of<F, OnChip>(factors, lane);
  const WarpPipeline pipeline{&storage.counter};
  if (thread_in_block() == 0) storage.counter = 0;
  if constexpr (F == Factorisation::qr) columns.balance_rows(read, pipeline);
  __syncthreads();

  Check<F, T> check = columns.factor(read, factors.scratch(lane), tolerances, pipeline);
  if (thread_in_warp() == 0) storage.checks[warp_in_block()] = check;
  __syncthreads();
  for (int warp = 0; warp < factors.block.warps; ++warp) check.merge(storage.checks[warp]);
  return check.status(factors.layout, 0, tolerances);
}

/// A warp fills the vector of a failed lane with NaN. Returns whether the lane's own slots are to solve it.
template <class T>
__device__ __forceinline__ bool is_to_solve(const Batch<T>& vectors, Index vector, LaneStatus status) {
  if (status.reason == Reason::none) return !status.fell_back;
  for (int row = thread_in_warp(); row < vectors.entries; row += kWarp)
    vectors(vector, row) = not_a_number<T>();
  return false;
}

}  // namespace lanewise::detail::sparse::cuda

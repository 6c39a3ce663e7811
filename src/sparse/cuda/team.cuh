// A block of warps as the teams of columns.hpp.
#pragma once

#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include "runtime/cuda/rows.cuh"
#include "sparse/columns.hpp"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse::cuda {

using namespace detail::cuda;

inline constexpr int kMostWarps = 16;

/// Each warp takes a column, and applies the earlier steps to it as soon as other warps have finished them.
struct ColumnTeam {
  int* finished = nullptr;  ///< How many columns are; in shared memory.
  int seen = 0;

  __device__ __forceinline__ static int rank() { return thread_in_warp(); }
  __device__ __forceinline__ static int size() { return kWarp; }
  __device__ __forceinline__ static int first_column() { return warp_in_block(); }
  __device__ __forceinline__ static int column_stride() { return block_threads() / kWarp; }
  __device__ __forceinline__ static void sync() { __syncwarp(); }

  template <class T>
  __device__ __forceinline__ static T sum(T value) {
    return warp_sum(value);
  }

  /// To within a millionth. Ties go to the first row.
  template <class T>
  __device__ __forceinline__ static int row_of_largest(T magnitude, int row) {
    const int bits = magnitude_bits(magnitude);
    const int largest = warp_max(bits);
    return -warp_max(bits == largest ? -row : INT_MIN);
  }

  __device__ __forceinline__ void wait_for(int step) {
    if (step < seen) return;
    while ((seen = warp_max(rank() == 0 ? atomicAdd(finished, 0) : 0)) <= step) __nanosleep(32);
    __threadfence_block();
    __syncwarp();
  }

  __device__ __forceinline__ void finish(int column) {
    __threadfence_block();
    __syncwarp();
    wait_for(column - 1);
    if (rank() == 0) atomicAdd(finished, 1);
  }
};

/// The start of a block's shared memory. The warps' vectors follow.
template <class T>
struct alignas(16) Board {
  int finished;
  Verdict<T> verdicts[kMostWarps];
};

template <class T>
std::size_t shared_bytes(const Factors<T>& factors, int warps) {
  return sizeof(Board<T>) + (factors.crew.on_chip ? sizeof(T) * factors.layout.n * warps : 0);
}

/// For a warp of the block that works on `lane`.
template <bool OnChip, class T>
__device__ __forceinline__ T* own_vector(const Factors<T>& factors, Index lane) {
  if constexpr (!OnChip) return factors.vector_off_chip(lane, warp_in_block());
  return reinterpret_cast<T*>(dynamic_shared<Board<T>>() + 1) + warp_in_block() * factors.layout.n;
}

/// The whole block factors one lane, and all its threads return the status.
template <Rule R, bool OnChip, class T, class Read>
__device__ __forceinline__ LaneStatus factor_lane(const Factors<T>& factors, Index lane, const Read& read,
                                                  const Limits<T>& limits) {
  Board<T>& board = *dynamic_shared<Board<T>>();
  Columns<R, ColumnTeam, T> columns{
      {&board.finished}, factors.layout, factors.slots(lane), own_vector<OnChip>(factors, lane)};
  if (thread_in_block() == 0) board.finished = 0;
  if constexpr (R == Rule::reflect) columns.balance_rows(read);
  __syncthreads();

  Verdict<T> verdict{};
  columns.factor(read, factors.step_sizes(lane), &verdict, limits);
  if (thread_in_warp() == 0) board.verdicts[warp_in_block()] = verdict;
  __syncthreads();
  for (int warp = 0; warp < factors.crew.warps; ++warp) verdict.merge(board.verdicts[warp]);
  return verdict.status(factors.layout);
}

/// The right-hand side that a warp works on.
template <class T>
struct GivenVector {
  T* first;
  Index stride;

  __device__ __forceinline__ GivenVector(const Batch<T>& vectors, Index vector)
      : first(vectors.data + vector * vectors.lane_stride), stride(vectors.entry_stride) {}

  __device__ __forceinline__ T& operator[](int row) const { return first[row * stride]; }

  /// Fills the vector of a failed lane with NaN. Returns whether the lane's own slots are to solve it.
  [[nodiscard]] __device__ __forceinline__ bool admit(LaneStatus status, int n) const {
    if (status.reason == Reason::none) return !status.fell_back;
    for (int row = thread_in_warp(); row < n; row += kWarp) (*this)[row] = not_a_number<T>();
    return false;
  }
};

/// One warp solves with the slots of `lane`.
template <Rule R, bool OnChip, class T>
__device__ __forceinline__ void solve_vector(const Factors<T>& factors, Index lane, const GivenVector<T>& b,
                                             bool transposed) {
  Columns<R, ColumnTeam, T> columns{
      {}, factors.layout, factors.slots(lane), own_vector<OnChip>(factors, lane)};
  columns.solve(transposed, [&](int row) { return b[row]; }, [&](int row, T value) { b[row] = value; });
}

}  // namespace lanewise::detail::sparse::cuda

// Gauss-Jordan elimination, which meets the same pivots as our LU. Each step uses up the matrix's first
// column and adds a last one to the inverse. The columns thus move up a register, and the loop stays rolled.
#include "dense/inverse/cuda/gauss_jordan.hpp"

#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda {
namespace {

/// The `Width` threads of one lane: a power-of-two part of a warp, or a block of two warps.
template <class T, int Width>
struct Team {
  static constexpr int kBlockThreads = Width > kWarp ? Width : 4 * kWarp;

  /// Its size is an odd count of pairs, which keeps the teams of a warp in different banks.
  struct Board {
    Pair<T> pivot_rows[2][Width / 2];
    int warp_keys[2];
    std::uint8_t pivots[(ceil_div<int>(Width + 8, sizeof(Pair<T>)) | 1) * sizeof(Pair<T>) - 8];
  };

  Board& board = dynamic_shared<Board>()[thread_in_block() / Width];

  [[nodiscard]] __device__ __forceinline__ static int slot(int /*r*/ = 0) {
    return thread_in_block() % Width;
  }
  __device__ __forceinline__ static void sync() { Width > kWarp ? __syncthreads() : __syncwarp(); }

  [[nodiscard]] __device__ __forceinline__ int largest(int key) const {
    if constexpr (Width > kWarp) {
      return block_max(key, board.warp_keys);
    } else {
      return warp_max(key, Width);
    }
  }
};

/// Returns the pivot. Its row is cleared, and then gets a multiple of itself as every other row does.
template <class T, int Width>
__device__ __forceinline__ T take_step(const Team<T, Width>& team, Strip<T, 1, Width>& strip, int k) {
  T(&own)[Width] = strip.values[0];
  Pair<T>* const shared_row = team.board.pivot_rows[k % 2];
  if (find_pivot(team, strip, 0) == team.slot()) {
    strip.step[0] = k;
    team.board.pivots[k] = static_cast<std::uint8_t>(team.slot());
#pragma unroll
    for (int pair = 0; pair < Width / 2; ++pair) shared_row[pair] = pair_of(own, pair);
#pragma unroll
    for (int j = 0; j < Width; ++j) own[j] = j == 0 ? T(-1) : T(0);
  }
  team.sync();

  T pivot_row[Width];
  read_pair(pivot_row, 0, shared_row[0]);
  const T multiplier = -own[0] * reciprocal_of(pivot_row[0]);
#pragma unroll
  for (int j = 1; j < Width; ++j) {
    if (j % 2 == 0) read_pair(pivot_row, j / 2, shared_row[j / 2]);
    own[j - 1] = own[j] + multiplier * pivot_row[j];
  }
  own[Width - 1] = multiplier;
  return pivot_row[0];
}

// Mapping: a team per lane, and a row in each thread's registers. Teams past the end repeat the last lane.
// Layout:  reads and writes any strides. A pivot's step names its row of the inverse, and a step's pivot its
//          column.
// Limit:   memory up to n = 8, and then shared memory, through which every pivot row travels.
template <class T, int Width>
__global__ void __launch_bounds__(Team<T, Width>::kBlockThreads)
    inverse_kernel(Index first_block, MatrixView<T> a, int n, Batch<T> inverse, LaneStatus* status) {
  const Team<T, Width> team;
  const Index lane = thread_number(first_block) / Width;
  const int row[1] = {min(team.slot(), n - 1)};
  Strip<T, 1, Width> strip;
  strip.step[0] = team.slot() < n ? kWaiting : kPadding;
  load_rows(Matrices<T>{.values = a}, std::min(lane, inverse.lanes - 1), row, 0, n, strip.values);

  LaneStatus outcome;
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    record(outcome, {.reason = pivot_fault(take_step(team, strip, k)), .position = 0}, k);
  }
  if (lane >= inverse.lanes || team.slot() >= n) return;
  if (team.slot() == 0) status[lane] = outcome;

  T* const out = inverse.data + lane * inverse.lane_stride;
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    if (j < Width - n) continue;
    const int entry = n * team.board.pivots[j - (Width - n)] + strip.step[0];
    out[entry * inverse.entry_stride] =
        outcome.reason == Reason::none ? strip.values[0][j] : not_a_number<T>();
  }
}

}  // namespace

template <class T, int Width>
void enqueue_gauss_jordan(CUstream_st* stream, const MatrixView<T>& a, int n, const Batch<T>& inverse,
                          LaneStatus* status) {
  if constexpr (Width < kLargestGaussJordanN<T>) {
    if (n > Width) return enqueue_gauss_jordan<T, 2 * Width>(stream, a, n, inverse, status);
  }
  constexpr int kThreads = Team<T, Width>::kBlockThreads;
  const Grid grid{ceil_div<Index>(inverse.lanes * Width, kThreads), kThreads,
                  kThreads / Width * sizeof(typename Team<T, Width>::Board)};
  launch(inverse_kernel<T, Width>, grid, stream, a, n, inverse, status);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_gauss_jordan(CUstream_st*, const MatrixView<T>&, int, const Batch<T>&, LaneStatus*);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

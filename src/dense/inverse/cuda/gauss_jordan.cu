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
struct RowTeam {
  static constexpr int kBlockThreads = Width > kWarp ? Width : 4 * kWarp;

  /// Its size is an odd count of pairs, which keeps the teams of a warp in different banks.
  struct Scratch {
    Pair<T> pivot_rows[2][Width / 2];
    int warp_keys[2];
    std::uint8_t pivots[(ceil_div<int>(Width + 8, sizeof(Pair<T>)) | 1) * sizeof(Pair<T>) - 8];
  };

  Scratch& scratch = dynamic_shared<Scratch>()[thread_in_block() / Width];

  [[nodiscard]] __device__ __forceinline__ static int rank() { return thread_in_block() % Width; }
  __device__ __forceinline__ static constexpr int size() { return Width; }
  __device__ __forceinline__ static void sync() { Width > kWarp ? __syncthreads() : __syncwarp(); }

  [[nodiscard]] __device__ __forceinline__ int reduce(int key, Max /*combine*/) const {
    if constexpr (Width > kWarp) {
      return block_max(key, scratch.warp_keys);
    } else {
      return warp_max(key, Width);
    }
  }
};

/// Returns the pivot. Its row is cleared, and then gets a multiple of itself as every other row does.
template <class T, int Width>
__device__ __forceinline__ T take_step(const RowTeam<T, Width>& team, Strip<T, 1, Width>& strip, int k) {
  T(&own)[Width] = strip.values[0];
  Pair<T>* const shared_row = team.scratch.pivot_rows[k % 2];
  if (slot_of_key(greatest(team, own_candidate(team, strip, 0).key)) == team.rank()) {
    strip.step[0] = k;
    team.scratch.pivots[k] = static_cast<std::uint8_t>(team.rank());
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
__global__ void __launch_bounds__(RowTeam<T, Width>::kBlockThreads)
    inverse_kernel(Index first_block, Matrices<T> a, MatrixBatch<T> inverse, LaneStatus* status) {
  const RowTeam<T, Width> team;
  const int n = static_cast<int>(inverse.rows);
  const Index lane = thread_number(first_block) / Width;
  const int row[1] = {min(team.rank(), n - 1)};
  Strip<T, 1, Width> strip;
  strip.step[0] = team.rank() < n ? kWaiting : kPadding;
  load_rows(Matrices<T>{.values = a.values}, std::min(lane, inverse.lanes - 1), row, 0, n, strip.values);

  LaneStatus outcome;
  RealOf<T> in_u = 0;  // Of the column that has this thread's number.
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    const T pivot = take_step(team, strip, k);
    if (can_be_ruined<T>(Width) && team.rank() >= k) {
      in_u = fmax(in_u, size_of(reinterpret_cast<const T*>(team.scratch.pivot_rows[k % 2])[team.rank() - k]));
    }
    record(outcome, {.reason = pivot_fault(pivot), .position = 0}, k);
  }

  if constexpr (can_be_ruined<T>(Width)) {
    team.sync();
    const auto entry = [&](int i) { return a.values.at(lane, i, row[0]); };
    const bool has_grown = lane < inverse.lanes && team.rank() < n && is_ruined<T>(in_u, n, row[0], entry);
    const int ruined = n - greatest(team, has_grown ? n - team.rank() : 0);
    if (ruined < n) record(outcome, {.reason = Reason::unstable, .position = 0}, ruined);
    team.sync();
  }

  int overflowed = n;
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    if (j >= Width - n && team.rank() < n && !is_finite(strip.values[0][j]))
      overflowed = min(overflowed, int{team.scratch.pivots[j - (Width - n)]});
  }
  overflowed = n - greatest(team, n - overflowed);
  if (overflowed < n) record(outcome, {.reason = Reason::not_finite, .position = 0}, overflowed);
  if (lane >= inverse.lanes || team.rank() >= n) return;
  if (team.rank() == 0) status[lane] = outcome;

  T* const out = &inverse(lane, strip.step[0], 0);
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    if (j < Width - n) continue;
    out[team.scratch.pivots[j - (Width - n)] * inverse.column_stride] =
        outcome.reason == Reason::none ? strip.values[0][j] : not_a_number<T>();
  }
}

}  // namespace

template <class T, int Width>
void enqueue_gauss_jordan(CUstream_st* stream, const Matrices<T>& a, const MatrixBatch<T>& inverse,
                          LaneStatus* status) {
  if constexpr (Width < kLargestGaussJordanN<T>) {
    if (inverse.rows > Width) return enqueue_gauss_jordan<T, 2 * Width>(stream, a, inverse, status);
  }
  constexpr int kThreads = RowTeam<T, Width>::kBlockThreads;
  const Grid grid{ceil_div<Index>(inverse.lanes * Width, kThreads), kThreads,
                  kThreads / Width * sizeof(typename RowTeam<T, Width>::Scratch)};
  launch(inverse_kernel<T, Width>, grid, stream, a, inverse, status);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_gauss_jordan(CUstream_st*, const Matrices<T>&, const MatrixBatch<T>&, LaneStatus*);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

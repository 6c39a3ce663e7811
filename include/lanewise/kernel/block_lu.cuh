#pragma once

#include <lanewise/kernel/detail/block/factor.cuh>
#include <lanewise/kernel/detail/block/solve.cuh>
#include <lanewise/kernel/detail/ruin.cuh>
#include <lanewise/kernel/detail/values.hpp>
#include <lanewise/kernel/detail/warp/team.cuh>

#ifndef __CUDACC_RTC__
#include <cassert>
#endif

namespace lanewise::detail::cuda {

/// The fastest on an H100. Small lanes are limited by registers, and large ones by shared memory.
__host__ __device__ constexpr int default_block_threads(int n) { return n <= 48 ? 32 : n <= 80 ? 64 : 128; }

}  // namespace lanewise::detail::cuda

namespace lanewise::kernel {

/// LU with partial pivoting of an N x N lane, by a block of `Threads` threads that keeps it in shared memory.
///
/// All threads of the block must make the same calls, since each call has barriers. The block may have any
/// shape. Threads are counted as CUDA counts them, x first, and thread t holds entries t, t + Threads, ... of
/// each vector.
template <class T, int N, int Threads = detail::cuda::default_block_threads(N)>
class BlockLu {
  static_assert(detail::RealNumber<T>,
                "BlockLu takes double or float. For complex lanes, use WarpLu or lanewise::LinearSolver");
  static_assert(
      N >= 1 && N <= (sizeof(T) == 8 ? 168 : 240),
      "BlockLu takes N from 1 to 168 in double and to 240 in float, which fill the largest shared memory. "
      "Beyond, use lanewise::LinearSolver");
  static_assert(Threads >= 32 && Threads <= 1024 && Threads % 32 == 0,
                "The block of a BlockLu has 1 to 32 whole warps. For fewer threads, use WarpLu");

  using Tile = detail::cuda::shared::Tile<T>;
  using Lists = detail::cuda::shared::PivotLists<T, detail::ceil_div(N, detail::kWarp)>;
  static constexpr int kPanel = detail::cuda::shared::kPanel;
  static constexpr int kPanels = detail::ceil_div(N, kPanel);

 public:
  static constexpr int kThreadsPerLane = Threads;
  static constexpr int kRowsPerThread = detail::ceil_div(N, Threads);

  /// Shared memory for the block. It holds the factors, from factor() until the last solve.
  struct alignas(16) TempStorage {
    detail::cuda::Pair<T> tile[Tile::pair_count(N)];
    detail::cuda::Pair<T> vector[detail::round_up(N, detail::cuda::shared::kGroup) / 2];
    alignas(
        Lists) unsigned char lists[sizeof(Lists)];  ///< Bytes, since what is __shared__ has no initialiser.
    int ruined_column;
  };

  /// The calling thread's place in the block.
  __device__ __forceinline__ static int rank() {
    const int rank = detail::cuda::rank_in_block();
    __builtin_assume(rank >= 0 && rank < Threads);
    return rank;
  }

  /// The row that is entry r of the thread's vectors. Entries from row N on are ignored and left alone.
  __device__ __forceinline__ static int row(int r) { return rank() + r * Threads; }

  /// Until it has factored a matrix, its solutions are NaN. A block of another size stops the kernel.
  __device__ __forceinline__ explicit BlockLu(TempStorage& storage) : storage_(&storage) {
    if (blockDim.x * blockDim.y * blockDim.z == Threads) return;
    assert(false && "A block must have as many threads as its BlockLu::kThreadsPerLane");
    __trap();
  }

  /// Factors the matrix whose entries are `entry(row, column)`. Some thread asks for each, once, and
  /// neighbouring threads ask for neighbouring rows. All threads get the status. The solutions of a lane that
  /// fails are NaN.
  template <class Entry>
  __device__ __forceinline__ LaneStatus factor(Entry entry) {
    Lists& lists = pivot_lists();
    load(entry);
    for (int i = rank(); i < N; i += Threads) lists.waiting[0][i] = i;
    if (rank() == 0) lists.status = {};
    __syncthreads();

    [[maybe_unused]] int in_a[kRowsPerThread];
    if constexpr (kCanBeRuined) {
#pragma unroll
      for (int r = 0; r < kRowsPerThread; ++r) in_a[r] = row(r) < N ? largest_in_column(row(r), N) : 0;
      if (rank() == 0) storage_->ruined_column = N;
      __syncthreads();
    }

    detail::cuda::shared::factor_tile<Threads>(detail::cuda::SubwarpTeam<detail::kWarp>(rank()),
                                               rank() / detail::kWarp, tile(), lists);
    LaneStatus status = lists.status;
#pragma unroll 1
    for (int panel = rank() / detail::kWarp; panel < kPanels; panel += Threads / detail::kWarp) {
      detail::cuda::shared::order_panel<N>(tile(), lists.pivots, panel, rank() % detail::kWarp);
    }
    __syncthreads();

    if constexpr (kCanBeRuined) status = detail::cuda::with_ruin(status, first_ruined_column(in_a), N);
    good_ = status.reason == Reason::none;
    return status;
  }

  /// Overwrites the thread's entries of the right-hand side with those of the solution.
  __device__ __forceinline__ void solve(T (&x)[kRowsPerThread]) const { solve_either<false>(x); }

  /// The same for the transposed matrix.
  __device__ __forceinline__ void solve_transposed(T (&x)[kRowsPerThread]) const { solve_either<true>(x); }

 private:
  __device__ __forceinline__ Lists& pivot_lists() const { return *reinterpret_cast<Lists*>(storage_->lists); }

  static constexpr bool kCanBeRuined = detail::can_be_ruined<T>(N);

  [[nodiscard]] __device__ __forceinline__ Tile tile() const { return {storage_->tile, N}; }

  template <class Entry>
  __device__ __forceinline__ void load(Entry& entry) const {
#pragma unroll 2
    for (int piece = rank(); piece < N * kPanels; piece += Threads) {
      const int row = piece % N;
      const int panel = piece / N;
      T values[kPanel];
#pragma unroll
      for (int j = 0; j < kPanel; ++j) {
        const int column = panel * kPanel + j;
        values[j] = j <= (N - 1) % kPanel || column < N ? static_cast<T>(entry(row, column)) : T(0);
      }
      tile().write(row, panel, values);
    }
  }

  /// The magnitude_bits of the largest entry in a column's first rows.
  [[nodiscard]] __device__ __forceinline__ int largest_in_column(int column, int rows) const {
    int largest = 0;
#pragma unroll 16
    for (int row = 0; row < N; ++row) {
      const int key = detail::cuda::magnitude_bits(tile().at(row, column));
      if (row < rows) largest = max(largest, key);
    }
    return largest;
  }

  [[nodiscard]] __device__ __forceinline__ int first_ruined_column(const int (&in_a)[kRowsPerThread]) const {
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      const int column = row(r);
      if (column >= N) continue;
      const int pivot = detail::cuda::magnitude_bits(1 / tile().at(column, column));
      const int in_u = max(pivot, largest_in_column(column, column));
      if (detail::cuda::has_grown_too_far<T, N>(in_u, in_a[r])) atomicMin(&storage_->ruined_column, column);
    }
    __syncthreads();
    return storage_->ruined_column;
  }

  /// A hash of the block's number, since the first warps of all blocks would share few schedulers.
  __device__ __forceinline__ static int solving_warp() {
    return static_cast<int>(((blockIdx.x + blockIdx.y) * 0x9e3779b1U >> 24) % (Threads / detail::kWarp));
  }

  /// The steps of a substitution follow each other, so more warps would only add barriers.
  template <bool Transposed>
  __device__ __forceinline__ void solve_either(T (&x)[kRowsPerThread]) const {
    T* const vector = &storage_->vector->x;
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (row(r) < N) vector[row(r)] = good_ ? x[r] : detail::not_a_number<T>();
    }
    __syncthreads();
    if (good_ && detail::cuda::from_thread(rank(), 0) / detail::kWarp == solving_warp()) {
      detail::cuda::shared::solve_tile<Transposed, N>(tile(), pivot_lists().pivots, storage_->vector,
                                                      rank() % detail::kWarp);
    }
    __syncthreads();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (row(r) < N) x[r] = vector[row(r)];
    }
  }

  TempStorage* storage_;
  bool good_ = false;
};

}  // namespace lanewise::kernel

#pragma once

#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/ruin.cuh>
#include <lanewise/kernel/detail/values.hpp>
#include <lanewise/kernel/detail/warp/substitute.cuh>
#include <lanewise/kernel/detail/warp/team.cuh>

namespace lanewise::detail::cuda {

/// The smallest team whose threads hold the matrix in 96 registers each, and in at most four rows.
__host__ __device__ constexpr int default_warp_team(int n, int scalar_bytes) {
  int threads = 1;
  while (threads < kWarp && (ceil_div(n, threads) > 4 || ceil_div(n, threads) * n * scalar_bytes > 4 * 96)) {
    threads *= 2;
  }
  return threads;
}

}  // namespace lanewise::detail::cuda

namespace lanewise::kernel {

/// LU with partial pivoting of an N x N lane, by a team of `Threads` threads that keep it in their registers.
///
/// Teams may diverge. All threads of one team must make the same calls, but the other teams of its warp may
/// make other calls, or none, or may have returned.
///
/// Threads are counted through the block as CUDA counts them, x first, and each run of `Threads` is a team.
/// Thread t of a team holds rows t, t + Threads, ... of the matrix and of each vector. Fewer threads are
/// faster, and more leave more registers to the caller. T is double, float or a complex type of either.
template <class T, int N, int Threads = detail::cuda::default_warp_team(N, sizeof(T))>
class WarpLu {
  static_assert(detail::RealNumber<T> || detail::ComplexNumber<T>,
                "WarpLu takes double, float or a complex type of either");
  static_assert(N >= 1 && N <= 32,
                "WarpLu takes N from 1 to 32. Beyond, use BlockLu or lanewise::LinearSolver");
  static_assert(Threads >= 1 && Threads <= 32 && (Threads & (Threads - 1)) == 0,
                "A team of WarpLu has 1, 2, 4, 8, 16 or 32 threads. For more, use BlockLu");

  using Value = detail::Working<T>;
  using Pair = detail::cuda::Pair<Value>;
  static constexpr int kPairs = detail::ceil_div(N, 2);
  static constexpr int kStaged = 4;  ///< Rows or columns that pass through shared memory together.

 public:
  static constexpr int kThreadsPerLane = Threads;
  static constexpr int kLanesPerWarp = detail::kWarp / Threads;
  static constexpr int kRowsPerThread = detail::ceil_div(N, Threads);

  /// Shared memory for one team. It holds nothing between calls.
  struct TempStorage {
    Pair pairs[kStaged * kPairs + 1];  ///< An odd count keeps the teams of a warp in different banks.
  };

  /// The calling thread's team in its block, and its place in that team.
  __device__ __forceinline__ static int team_in_block() {
    return unsigned(detail::cuda::rank_in_block()) / Threads;
  }
  __device__ __forceinline__ static int rank() { return unsigned(detail::cuda::rank_in_block()) % Threads; }

  /// The row that is entry r of the thread's vectors. Entries from row N on are ignored and left alone.
  __device__ __forceinline__ static int row(int r) { return rank() + r * Threads; }

  /// Until it has factored a matrix, its solutions are NaN.
  __device__ __forceinline__ explicit WarpLu(TempStorage& storage)
      : team_(detail::cuda::rank_in_block()), pairs_(storage.pairs) {
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      reciprocal_[r] = detail::not_a_number<Value>();
      permutation_[r] = some_row(r);
    }
  }

  /// Factors the matrix whose entries are `entry(row, column)`. A thread asks for its own rows, and for the
  /// last row in place of those beyond it. All threads get the status. A failed lane's solutions are NaN.
  template <class Entry>
  __device__ __forceinline__ LaneStatus factor(Entry entry) {
    detail::cuda::Strip<Value, kRowsPerThread, N> strip;
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      strip.step[r] = has_row(r) ? detail::cuda::kWaiting : detail::cuda::kPadding;
#pragma unroll
      for (int j = 0; j < N; ++j) strip.values[r][j] = detail::to_working<T>(entry(some_row(r), j));
    }
    [[maybe_unused]] int in_a[kRowsPerThread];
    if constexpr (kCanBeRuined) largest_in_columns<false>(strip.values, in_a);

    LaneStatus status = detail::cuda::eliminate(team_, strip, N, pairs_);
    put_in_order(strip);

    if constexpr (kCanBeRuined) status = detail::cuda::with_ruin(status, first_ruined_column(in_a), N);
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (status.reason != Reason::none) reciprocal_[r] = detail::not_a_number<Value>();
    }
    return status;
  }

  /// Overwrites the thread's entries of the right-hand side with those of the solution.
  __device__ __forceinline__ void solve(T (&x)[kRowsPerThread]) const {
    Value y[kRowsPerThread];
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (has_row(r)) values()[own_row(r)] = detail::to_working<T>(x[r]);
    }
    team_.sync();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) y[r] = values()[permutation_[r]];
    team_.sync();

    const auto column = [&](int k) { return [this, k](int r) { return lu_[r][k]; }; };
    detail::cuda::substitute<true, N>(team_, y, column, [](int, Value value) { return value; });
    detail::cuda::substitute<false, N>(team_, y, column,
                                       [&](int r, Value value) { return value * reciprocal_[r]; });
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (has_row(r)) detail::assign(x[r], y[r]);
    }
  }

  /// The same for the transposed matrix, which is not conjugated. It is slower, since the factors must change
  /// threads.
  __device__ __forceinline__ void solve_transposed(T (&x)[kRowsPerThread]) const {
    Value y[kRowsPerThread];
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) y[r] = has_row(r) ? detail::to_working<T>(x[r]) : Value(0);

    detail::cuda::substitute<true, N>(
        team_, y, [&](int k) { return staged_row<true>(k); },
        [&](int r, Value value) { return value * reciprocal_[r]; });
    detail::cuda::substitute<false, N>(
        team_, y, [&](int k) { return staged_row<false>(k); }, [](int, Value value) { return value; });

    team_.sync();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (has_row(r)) values()[permutation_[r]] = y[r];
    }
    team_.sync();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (has_row(r)) detail::assign(x[r], values()[own_row(r)]);
    }
    team_.sync();
  }

 private:
  static constexpr bool kCanBeRuined = detail::can_be_ruined<Value>(N);

  [[nodiscard]] __device__ __forceinline__ int own_row(int r) const { return team_.rank() + r * Threads; }
  [[nodiscard]] __device__ __forceinline__ bool has_row(int r) const {
    return (r + 1) * Threads <= N || own_row(r) < N;
  }
  [[nodiscard]] __device__ __forceinline__ int some_row(int r) const {
    return has_row(r) ? own_row(r) : N - 1;
  }
  [[nodiscard]] __device__ __forceinline__ Value* values() const { return &pairs_->x; }

  /// Whether some thread's row r is among the staged rows that start at `first`.
  __device__ __forceinline__ static bool may_hold(int r, int first) {
    return r >= first / Threads && r * Threads < first + kStaged;
  }

  /// Elimination leaves each row where it was. This hands it to the thread that substitution expects it in.
  __device__ __forceinline__ void put_in_order(const detail::cuda::Strip<Value, kRowsPerThread, N>& strip) {
    int* const rows = reinterpret_cast<int*>(pairs_);
    team_.sync();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      if (has_row(r)) rows[strip.step[r]] = own_row(r);
    }
    team_.sync();
#pragma unroll
    for (int r = 0; r < kRowsPerThread; ++r) {
      permutation_[r] = rows[some_row(r)];
      reciprocal_[r] = 0;  // So that the last matrix's are not kept alive.
    }

#pragma unroll
    for (int first = 0; first < kPairs; first += kStaged / 2) {
      team_.sync();
#pragma unroll
      for (int pair = first; pair < min(first + kStaged / 2, kPairs); ++pair) {
#pragma unroll
        for (int r = 0; r < kRowsPerThread; ++r) {
          if (has_row(r))
            pairs_[(pair - first) * N + strip.step[r]] = detail::cuda::pair_of(strip.values[r], pair);
        }
      }
      team_.sync();
#pragma unroll
      for (int pair = first; pair < min(first + kStaged / 2, kPairs); ++pair) {
#pragma unroll
        for (int r = 0; r < kRowsPerThread; ++r)
          detail::cuda::read_pair(lu_[r], pair, pairs_[(pair - first) * N + some_row(r)]);
      }
#pragma unroll
      for (int r = 0; r < kRowsPerThread; ++r) {
        const int row = some_row(r);
        if (may_hold(r, 2 * first) && row / kStaged == 2 * first / kStaged) {
          reciprocal_[r] = values()[2 * (row % kStaged / 2 * N + row) + row % 2];
        }
      }
    }
    team_.sync();
  }

  /// Row k of the factors, as a column of their transpose. Its owner publishes it, with its neighbours'.
  template <bool Down>
  [[nodiscard]] __device__ __forceinline__ auto staged_row(int k) const {
    const int first = k / kStaged * kStaged;
    if (Down ? k == first : k == N - 1 || k == first + kStaged - 1) {
      team_.sync();
#pragma unroll
      for (int r = 0; r < kRowsPerThread; ++r) {
        if (!may_hold(r, first) || own_row(r) / kStaged != k / kStaged) continue;
#pragma unroll
        for (int pair = 0; pair < kPairs; ++pair) {
          if (Down ? 2 * pair < first : 2 * pair >= first + kStaged) continue;
          pairs_[own_row(r) % kStaged * kPairs + pair] = detail::cuda::pair_of(lu_[r], pair);
        }
      }
      team_.sync();
    }
    return [this, k](int r) { return values()[k % kStaged * 2 * kPairs + some_row(r)]; };
  }

  /// The magnitude_bits of the largest entry in columns row(0), row(1), ..., or in their part of U.
  template <bool InU>
  __device__ __forceinline__ void largest_in_columns(const Value (&rows)[kRowsPerThread][N],
                                                     int (&largest)[kRowsPerThread]) const {
#pragma unroll
    for (int c = 0; c < kRowsPerThread; ++c) {
      int keys[Threads] = {};
#pragma unroll
      for (int t = 0; t < Threads; ++t) {
#pragma unroll
        for (int r = 0; r < kRowsPerThread; ++r) {
          if (c * Threads + t >= N || (InU && r > c)) continue;
          const int key = detail::cuda::magnitude_bits(rows[r][c * Threads + t]);
          if (!InU || r < c || team_.rank() < t) keys[t] = max(keys[t], key);
        }
      }
      largest[c] = team_.largest_of_own(keys);
    }
  }

  [[nodiscard]] __device__ __forceinline__ int first_ruined_column(const int (&in_a)[kRowsPerThread]) const {
    int in_u[kRowsPerThread];
    largest_in_columns<true>(lu_, in_u);
    int first = N;
#pragma unroll
    for (int r = kRowsPerThread - 1; r >= 0; --r) {
      const int pivot = detail::cuda::magnitude_bits(detail::reciprocal_of(reciprocal_[r]));
      if (has_row(r) && detail::cuda::has_grown_too_far<Value, N>(max(in_u[r], pivot), in_a[r]))
        first = own_row(r);
    }
    return detail::least(team_, first);
  }

  detail::cuda::SubwarpTeam<Threads> team_;
  Pair* pairs_;
  Value lu_[kRowsPerThread][N] = {};  ///< The thread's rows of L and U, in pivot order.
  Value reciprocal_[kRowsPerThread];
  int permutation_[kRowsPerThread];  ///< The row of the matrix that each of them was.
};

}  // namespace lanewise::kernel

// Cholesky for lanes that fit in a warp's shared memory. Only the triangle is stored, so a solve moves half
// the bytes that LU's does.
#include "dense/cholesky/cuda/packed.hpp"

#include <lanewise/kernel/detail/warp/substitute.cuh>

#include <cuda_pipeline.h>

#include "dense/tasks/lanes.hpp"
#include "runtime/cuda/interleaved.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda {
namespace {

/// The factors of all lanes. A warp's pack holds its triangles row by row, with the lane running fastest and
/// with reciprocals on the diagonal. It has the same layout in shared memory, where it has no bank conflicts.
struct Packs {
  int n;
  int pieces;  ///< In each pack.
  uint4* data;

  [[nodiscard]] __device__ __forceinline__ uint4* on_chip() const {
    return dynamic_shared<uint4>() + warp_in_block() * pieces;
  }
};

/// One lane's triangle on chip. Thread t has rows t, t + Threads, and so on.
template <class T, int Threads, int Rows>
class Triangle {
 public:
  using Lane = InterleavedTeam<Threads>;

  __device__ __forceinline__ Triangle(const Lane& team, const Packs& packs)
      : n_(packs.n), first_(reinterpret_cast<T*>(packs.on_chip()) + team.place) {}

  __device__ __forceinline__ static int row(int r) { return Lane::rank() + r * Threads; }
  [[nodiscard]] __device__ __forceinline__ bool has_row(int r) const { return row(r) < n_; }
  [[nodiscard]] __device__ __forceinline__ int some_row(int r) const { return min(row(r), n_ - 1); }

  __device__ __forceinline__ T& operator()(int i, int j) const {
    return first_[((i * (i + 1) >> 1) + j) * Lane::kLanes];
  }

 private:
  int n_;
  T* first_;
};

/// Returns the first column in this thread's rows that is not finite, or n.
template <class T, int Threads, int Rows>
__device__ __forceinline__ int load_lower(const Triangle<T, Threads, Rows>& l, const Matrices<T>& a,
                                          Index lane, int n) {
  constexpr int kWidth = std::min<int>(Threads * Rows, kIsComplex<T> ? 8 : 16);
  int bad = n;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const int i = l.row(r);
#pragma unroll 1
    for (int first = 0; first < (r + 1) * Threads; first += kWidth) {
      if (i >= n || first > i) break;
      T loaded[1][kWidth];
      load_rows(a, lane, {i}, first, i + 1 - first, loaded);
#pragma unroll
      for (int k = 0; k < std::min(kWidth, (r + 1) * Threads); ++k) {
        const int j = first + k;
        if (j > i) continue;
        const T value = j == i ? T(real_part(loaded[0][k])) : loaded[0][k];
        if (!is_finite(value)) bad = min(bad, j);
        l(i, j) = value;
      }
    }
  }
  return bad;
}

/// Finishes `Width` columns from k on, whose pivots are among the threads' rows `Own`. In Crout's order they
/// take all their updates at once, so an entry that is read serves them all. Lowers `bad` to a column that
/// fails.
template <int Own, int Width, class T, int Threads, int Rows>
__device__ __forceinline__ void factor_columns(const InterleavedTeam<Threads>& team,
                                               const Triangle<T, Threads, Rows>& l, int k,
                                               RealOf<T> tolerance, int& bad) {
  int rows[Rows];  // One that is done, or absent, follows row k and is dropped.
  T sums[Width][Rows];
  RealOf<T> least[Width];
#pragma unroll
  for (int r = Own; r < Rows; ++r) rows[r] = l.row(r) > k && l.has_row(r) ? l.row(r) : k;
#pragma unroll
  for (int c = 0; c < Width; ++c) {
    least[c] = tolerance * real_part(l(k + c, k + c));
#pragma unroll
    for (int r = Own; r < Rows; ++r) sums[c][r] = l(rows[r], k + c);
  }
#pragma unroll 4
  for (int j = 0; j < k; ++j) {
#pragma unroll
    for (int r = Own; r < Rows; ++r) {
#pragma unroll
      for (int c = 0; c < Width; ++c) sums[c][r] -= l(rows[r], j) * conjugate(l(k + c, j));
    }
  }
  team.sync();

  const int first_owner = k - Own * Threads;
#pragma unroll
  for (int c = 0; c < Width; ++c) {
    const RealOf<T> pivot = team.fetch(real_part(sums[c][Own]), first_owner + c);
    if (cholesky_fault(pivot, least[c]) != Reason::none) bad = min(bad, k + c);
    const RealOf<T> reciprocal = dense::reciprocal_root(pivot);
#pragma unroll
    for (int r = Own; r < Rows; ++r) {
      sums[c][r] = sums[c][r] * reciprocal;
      if (l.row(r) == rows[r] && rows[r] >= k + c)
        l(rows[r], k + c) = rows[r] == k + c ? T(reciprocal) : sums[c][r];
    }
#pragma unroll
    for (int later = c + 1; later < Width; ++later) {
      const T above = conjugate(team.fetch(sums[c][Own], first_owner + later));
#pragma unroll
      for (int r = Own; r < Rows; ++r) sums[later][r] -= sums[c][r] * above;
    }
  }
  team.sync();
}

/// Returns the first column whose pivot fails, or n.
template <int Own = 0, class T, int Threads, int Rows>
__device__ __forceinline__ int factor_triangle(const InterleavedTeam<Threads>& team,
                                               const Triangle<T, Threads, Rows>& l, int n,
                                               RealOf<T> tolerance) {
  constexpr int kWidth = Threads >= 8 ? 4 : 1;
  const int end = min((Own + 1) * Threads, n);
  int bad = n;
  int k = Own * Threads;
#pragma unroll 1
  for (; kWidth > 1 && k + kWidth <= end; k += kWidth)
    factor_columns<Own, kWidth>(team, l, k, tolerance, bad);
#pragma unroll 1
  for (; k < end; ++k) factor_columns<Own, 1>(team, l, k, tolerance, bad);
  if constexpr (Own + 1 < Rows) bad = min(bad, factor_triangle<Own + 1>(team, l, n, tolerance));
  return bad;
}

// Mapping: a team of Threads per lane, and several teams a warp.
// Layout:  reads the lower triangle at any strides, factors it in shared memory, and writes one pack a warp.
// Limit:   memory for small n, and then the latency of each column, since few lanes fit a multiprocessor.
template <class T, int Threads, int Rows>
__global__ void __launch_bounds__(4 * kWarp)
    factor_kernel(Index first_block, const __grid_constant__ Matrices<T> a, RealOf<T> tolerance, Packs packs,
                  LaneStatus* status) {
  const InterleavedTeam<Threads> team(first_block, a.lanes);
  if (team.pack * team.kLanes >= a.lanes) return;
  const Triangle<T, Threads, Rows> l(team, packs);
  const int n = packs.n;

  const int not_finite = least(team, load_lower(l, a, team.lane, n));
  team.sync();
  const int not_positive = factor_triangle(team, l, n, tolerance);
  const LaneStatus outcome = not_finite < n     ? dense::failure(Reason::not_finite, not_finite)
                             : not_positive < n ? dense::failure(Reason::not_positive_definite, not_positive)
                                                : LaneStatus{};
  if (team.rank() == 0) {
    if (team.has_lane) status[team.lane] = outcome;
    // A NaN in the last pivot reaches every entry of a solution.
    if (outcome.reason != Reason::none) l(n - 1, n - 1) = not_a_number<T>();
  }
  team.sync();

  uint4* const out = packs.data + team.pack * packs.pieces;
#pragma unroll 4
  for (int piece = thread_in_warp(); piece < packs.pieces; piece += kWarp)
    out[piece] = packs.on_chip()[piece];
}

// Mapping: as in factor_kernel. A team takes its right-hand sides in turn.
// Layout:  a warp copies its pack into shared memory, and reads it there by rows and then by columns.
// Limit:   memory.
template <class T, int Threads, int Rows>
__global__ void __launch_bounds__(4 * kWarp)
    solve_kernel(Index first_block, const __grid_constant__ RightHandSides<T> b, Index lanes, Packs packs) {
  const InterleavedTeam<Threads> team(first_block, lanes);
  if (team.pack * team.kLanes >= lanes) return;
  const Triangle<T, Threads, Rows> l(team, packs);
  const int n = packs.n;

  const uint4* const in = packs.data + team.pack * packs.pieces;
  for (int piece = thread_in_warp(); piece < packs.pieces; piece += kWarp)
    __pipeline_memcpy_async(packs.on_chip() + piece, in + piece, sizeof(uint4));
  __pipeline_commit();

  // The transpose of a Hermitian matrix is its conjugate.
  const auto oriented = [&](T value) { return b.transposed ? conjugate(value) : value; };
#pragma unroll 1
  for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
    T x[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) x[r] = l.has_row(r) ? oriented(b.entry(team.lane, rhs, l.row(r))) : T(0);
    __pipeline_wait_prior(0);
    team.sync();

    RealOf<T> reciprocal[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) reciprocal[r] = real_part(l(l.some_row(r), l.some_row(r)));
    const auto divide = [&](int r, T value) { return value * reciprocal[r]; };
    substitute<true, Threads * Rows>(
        team, x, [&](int k) { return [&, k](int r) { return l.has_row(r) ? l(l.row(r), k) : T(0); }; },
        divide);
    substitute<false, Threads * Rows>(
        team, x, [&](int k) { return [&, k](int r) { return k < n ? conjugate(l(k, l.row(r))) : T(0); }; },
        divide);

#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (team.has_lane && l.has_row(r)) b.entry(team.lane, rhs, l.row(r)) = oriented(x[r]);
    }
  }
}

template <class T, int Threads, int Rows>
class PackedCholesky final : public Backend<T> {
  static constexpr int kLanes = InterleavedTeam<Threads>::kLanes;

 public:
  PackedCholesky(const Problem& problem, double tolerance)
      : lanes_(problem.lanes), tolerance_(static_cast<RealOf<T>>(tolerance)) {
    const auto n = static_cast<int>(problem.n);
    packs_ = {n, ceil_div<int>(n * (n + 1) / 2 * kLanes * sizeof(T), sizeof(uint4))};
  }

  void reserve(Arena& arena) override {
    packs_.data = arena.take<uint4>(ceil_div<Index>(lanes_, kLanes) * packs_.pieces);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    lanes_ = a.lanes;
    launch(factor_kernel<T, Threads, Rows>, grid(), device.stream(), a, tolerance_, packs_, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    launch(solve_kernel<T, Threads, Rows>, grid(), device.stream(), b, lanes_, packs_);
  }

 private:
  [[nodiscard]] Grid grid() const { return interleaved_grid(lanes_, kLanes, packs_.pieces * sizeof(uint4)); }

  Index lanes_;
  RealOf<T> tolerance_;
  Packs packs_{};
};

}  // namespace

template <class T>
BackendPtr<T> make_packed_cholesky(const Problem& problem, double tolerance) {
  if (problem.n <= 4) return std::make_unique<PackedCholesky<T, 1, 4>>(problem, tolerance);
  if (problem.n <= 8) return std::make_unique<PackedCholesky<T, 4, 2>>(problem, tolerance);
  if (problem.n <= 16) return std::make_unique<PackedCholesky<T, 8, 2>>(problem, tolerance);
  if (problem.n <= 32) return std::make_unique<PackedCholesky<T, 8, 4>>(problem, tolerance);
  if (problem.n <= 48) return std::make_unique<PackedCholesky<T, 16, 3>>(problem, tolerance);
  return std::make_unique<PackedCholesky<T, kWarp, 2>>(problem, tolerance);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_packed_cholesky(const Problem&, double);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

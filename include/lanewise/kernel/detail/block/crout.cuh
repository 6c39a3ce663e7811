// Elimination on the diagonal, in Crout's order: step k finishes corner square (k, k), the squares of L below
// it and those of U to its right. Each square is thus written only in its own step.
#pragma once

#include <lanewise/kernel/detail/block/squares.cuh>
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::detail::cuda::shared::diagonal {

template <class T>
__device__ __forceinline__ void subtract(Pair<T>& from, Pair<T> value) {
  from = {from.x - value.x, from.y - value.y};
}

/// One warp applies the earlier steps to the corner, and factors it without leaving its registers.
template <class T>
__device__ __forceinline__ void factor_corner(const Squares<T>& a, int k) {
  Pair<T> own = a(k, k).own_pair();
  Pair<T> sums[2] = {};
  if (k % 2 == 1) add_line_products(sums[0], a(k, 0), a(0, k));
#pragma unroll 1
  for (int j = k % 2; j < k; j += 2) {
    add_line_products(sums[0], a(k, j), a(j, k));
    add_line_products(sums[1], a(k, j + 1), a(j + 1, k));
  }
  subtract(own, {sums[0].x + sums[1].x, sums[0].y + sums[1].y});

  const int row = thread_in_warp() / kSidePairs;
  const int pair = thread_in_warp() % kSidePairs;
  if (k * kSide + row >= a.n) own = {T(row == 2 * pair), T(row == 2 * pair + 1)};
  const auto fetch = [](T value, int from_row, int from_pair) {
    return __shfl_sync(kWholeWarp, value, from_row * kSidePairs + from_pair);
  };
  // A finished column goes on being updated, which is cheaper than sparing it. What it held is kept here.
  Pair<T> kept{};
#pragma unroll
  for (int m = 0; m < kSide; ++m) {
    const T in_column = m % 2 == 0 ? own.x : own.y;
    const T reciprocal = quick_reciprocal(fetch(in_column, m, m / 2));
    const T below = fetch(in_column, row, m / 2);
    const Pair<T> u{fetch(own.x, m, pair), fetch(own.y, m, pair)};
    const T scaled = (row > m ? below : T(row == m)) * reciprocal;
    if (pair == m / 2) (m % 2 == 0 ? kept.x : kept.y) = scaled;
    if (row > m) own = {own.x - scaled * u.x, own.y - scaled * u.y};
  }
  a(k, k).own_pair() = {2 * pair <= row ? kept.x : own.x, 2 * pair < row ? kept.y : own.y};
}

/// One warp applies the earlier steps to squares (i, k) and (k, i), and to the next two if there are any.
template <class T>
__device__ __forceinline__ void update_squares(const Squares<T>& a, int k, int i) {
  const int next = min(i + 1, a.count - 1);
  Pair<T> below[2] = {};
  Pair<T> beside[2] = {};
#pragma unroll 2
  for (int j = 0; j < k; ++j) {
    add_line_products(below, a(i, j), a(next, j), a(j, k));
    add_line_products(beside, a(j, i), a(j, next), a(k, j));
  }
  subtract(a(i, k).own_pair(), below[0]);
  subtract(a(k, i).own_pair(), beside[0]);
  if (next == i) return;
  subtract(a(next, k).own_pair(), below[1]);
  subtract(a(k, next).own_pair(), beside[1]);
}

/// One thread solves with the corner for row `index` of L and column `index` of U.
template <class T>
__device__ __forceinline__ void finish_lines(const Squares<T>& a, int k, int index) {
  T l[kSide];
  T u[kSide];
  a(index / kSide, k).read(index % kSide, l);
  a(k, index / kSide).read(index % kSide, u);
#pragma unroll
  for (int m = 0; m < kSide; ++m) {
    T corner[kSide];
    a(k, k).read(m, corner);
    l[m] *= corner[m];
#pragma unroll
    for (int j = 0; j < kSide; ++j) {
      if (j < m) u[m] -= corner[j] * u[j];
      if (j > m) l[j] -= l[m] * corner[j];
    }
  }
  a(index / kSide, k).write(index % kSide, l);
  a(k, index / kSide).write(index % kSide, u);
}

/// Leaves L, U and reciprocal pivots. The corner's warp changes with each step, and so does its scheduler.
template <int Warps, class T>
__device__ __forceinline__ void factor_squares(const Squares<T>& a) {
  const unsigned warp = uniform_warp_in_block();
#pragma unroll 1
  for (int k = 0; k < a.count; ++k) {
    const int role = static_cast<int>((warp + k) % Warps);
    if (role == 0) {
      factor_corner(a, k);
    } else if (k > 0) {
#pragma unroll 1
      for (int i = k + 2 * role - 1; i < a.count; i += 2 * (Warps - 1)) update_squares(a, k, i);
    }
    __syncthreads();
    if (const int index = (k + 1) * kSide + thread_in_block(); index < a.n) finish_lines(a, k, index);
    __syncthreads();
  }
}

}  // namespace lanewise::detail::cuda::shared::diagonal

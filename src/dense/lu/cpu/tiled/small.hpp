// LU of one lane that is too small to fill vectors: scalar code, unrolled for each n.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/kernel/detail/thread/eliminate.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "dense/lu/cpu/tiled/kernels.hpp"

namespace lanewise::detail::cpu {

template <class T, int N>
struct SmallLu {
  /// It stops at an unusable pivot, and here that is faster than the branchless elimination of ThreadLu.
  static LaneStatus factor(const LaneFactors<T>& factors, const Matrices<T>& matrices, Index lane,
                           int* /*pivots*/) {
    T a[N][N];
    for (int j = 0; j < N; ++j) {
      for (int i = 0; i < N; ++i) a[j][i] = matrices.entry(lane, i, j);
    }
    std::iota(factors.permutation, factors.permutation + N, 0);

    for (int k = 0; k < N; ++k) {
      int row = k;
      for (int i = k + 1; i < N; ++i) {
        if (std::abs(a[k][i]) > std::abs(a[k][row]) || std::isnan(a[k][i])) row = i;
      }
      if (const Reason reason = pivot_fault(a[k][row]); reason != Reason::none) {
        std::fill_n(factors.lu, N * N, std::numeric_limits<T>::quiet_NaN());
        return {.reason = reason, .position = k};
      }
      std::swap(factors.permutation[k], factors.permutation[row]);
      for (auto& column : a) std::swap(column[k], column[row]);
      a[k][k] = 1 / a[k][k];
      for (int i = k + 1; i < N; ++i) {
        a[k][i] *= a[k][k];
        for (int j = k + 1; j < N; ++j) a[j][i] -= a[k][i] * a[j][k];
      }
    }
    for (int j = 0; j < N; ++j) std::copy_n(a[j], N, factors.lu + j * N);
    return {};
  }

  static void solve(const LaneFactors<T>& factors, const RightHandSides<T>& b, Index lane, T* /*x*/) {
    for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
      (b.transposed ? solve_one<true> : solve_one<false>)(factors, &b.entry(lane, rhs, 0),
                                                          b.vectors.entry_stride);
    }
  }

  template <bool Transposed>
  static void solve_one(const LaneFactors<T>& factors, T* vector, Index stride) {
    T x[N];
    LANEWISE_UNROLL(N)
    for (int i = 0; i < N; ++i) x[i] = vector[(Transposed ? i : factors.permutation[i]) * stride];
    substitute_alone<Transposed>(reinterpret_cast<const T(*)[N]>(factors.lu), x);
    LANEWISE_UNROLL(N)
    for (int i = 0; i < N; ++i) vector[(Transposed ? factors.permutation[i] : i) * stride] = x[i];
  }
};

/// Replaces those of the vector kernels that scalar code beats at this n. Both lay factors out alike.
template <class T, int N = 1>
LaneKernels<T> with_small_kernels(LaneKernels<T> kernels, Index n) {
  constexpr int kLargestFactor = 6;
  constexpr int kLargestSolve = 15;
  if constexpr (N > kLargestSolve) {
    return kernels;
  } else {
    if (n != N) return with_small_kernels<T, N + 1>(kernels, n);
    if constexpr (N <= kLargestFactor) kernels = {.overhang = 0, .factor = SmallLu<T, N>::factor};
    kernels.solve = SmallLu<T, N>::solve;
    return kernels;
  }
}

}  // namespace lanewise::detail::cpu

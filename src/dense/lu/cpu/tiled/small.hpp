// LU of one lane that is too small to fill vectors: scalar code, unrolled for each n.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "dense/lu/cpu/tiled/kernels.hpp"

namespace lanewise::detail::cpu {

template <class T, int N>
struct SmallLu {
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
    const T* lu = factors.lu;
    const Index stride = b.vectors.entry_stride;
    for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
      T* vector = &b.entry(lane, rhs, 0);
      T x[N];
      if (b.transposed) {
#pragma GCC unroll 16
        for (int k = 0; k < N; ++k) {
          x[k] = vector[k * stride];
          for (int i = 0; i < k; ++i) x[k] -= lu[k * N + i] * x[i];
          x[k] *= lu[k * N + k];
        }
#pragma GCC unroll 16
        for (int k = N - 1; k >= 0; --k) {
          for (int i = N - 1; i > k; --i) x[k] -= lu[k * N + i] * x[i];
          vector[factors.permutation[k] * stride] = x[k];
        }
      } else {
#pragma GCC unroll 16
        for (int i = 0; i < N; ++i) {
          x[i] = vector[factors.permutation[i] * stride];
          for (int k = 0; k < i; ++k) x[i] -= lu[k * N + i] * x[k];
        }
#pragma GCC unroll 16
        for (int i = N - 1; i >= 0; --i) {
          for (int k = N - 1; k > i; --k) x[i] -= lu[k * N + i] * x[k];
          vector[i * stride] = x[i] *= lu[i * N + i];
        }
      }
    }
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

// LU with partial pivoting by one thread, of one lane or of a pack of lanes. A matrix is an array of columns.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/kernel/detail/unroll.hpp>
#include <lanewise/kernel/detail/values.hpp>

namespace lanewise::detail {

/// The row that each step exchanged with its own, as in LAPACK.
template <class V, int N>
class Exchanges {
  template <class Value>
  static LANEWISE_PORTABLE auto row_type() {
    if constexpr (PackOfNumbers<Value>) {
      return Value{};
    } else {
      return 0;
    }
  }

 public:
  using Row = decltype(row_type<V>());  ///< A pack keeps its lanes' rows as numbers.

  LANEWISE_PORTABLE Exchanges() {
    LANEWISE_UNROLL(N)
    for (int k = 0; k < N; ++k) rows_[k] = Row(k);
  }

  LANEWISE_PORTABLE void set(int k, const Row& row) { rows_[k] = row; }

  /// Does step k's exchange in each of `Count` columns.
  template <int Count, class Value>
  LANEWISE_PORTABLE void apply(int k, Value (*columns)[N]) const {
    if (k == N - 1) return;
    if constexpr (!PackOfNumbers<V>) {
      if (!in_registers()) return swap<Count>(columns, k, rows_[k], true);
    }
    // Neither registers nor the lanes of a pack can be indexed, so every row is offered the exchange.
    if (N > kAlwaysOffered && !math::any(rows_[k] != Row(k))) return;
    LANEWISE_UNROLL(N)
    for (int i = k + 1; i < N; ++i) {
      const auto chosen = rows_[k] == Row(i);
      if (N <= kLongestUnrolled || math::any(chosen)) swap<Count>(columns, k, i, chosen);
    }
  }

 private:
  static constexpr int kAlwaysOffered = 3;  ///< Up to here, a branch would cost more than it saves.

  static LANEWISE_PORTABLE bool in_registers() {
#ifdef __CUDA_ARCH__
    return N * N * sizeof(V) <= 800;
#else
    return false;
#endif
  }

  template <int Count, class Value, class Mask>
  static LANEWISE_PORTABLE void swap(Value (*columns)[N], int a, int b, const Mask& where) {
    LANEWISE_UNROLL(N)
    for (int j = 0; j < Count; ++j) {
      const Value at_a = columns[j][a];
      const Value at_b = columns[j][b];
      columns[j][a] = math::select(where, at_b, at_a);
      columns[j][b] = math::select(where, at_a, at_b);
    }
  }

  Row rows_[N];
};

/// Leaves L, U, and reciprocal pivots on the diagonal. Those of a lane that fails are all NaN.
template <class V, int N>
LANEWISE_PORTABLE auto eliminate_alone(V (&a)[N][N], Exchanges<V, N>& exchanges) {
  using R = RealOf<V>;
  using Scalar = ScalarOf<R>;
  using Row = typename Exchanges<V, N>::Row;
  constexpr bool kCanBeRuined = kIsComplex<V> ? can_be_ruined<Complex<Scalar>>(N) : can_be_ruined<Scalar>(N);

  const auto largest = [&](int column, int rows) LANEWISE_INLINED {
    LargestSize<V> size;
    LANEWISE_UNROLL(N)
    for (int i = 0; i < rows; ++i) size.add(a[column][i]);
    return size.get();
  };
  [[maybe_unused]] R largest_given[N];
  if constexpr (kCanBeRuined)
    for_each_step<N>([&](int j) LANEWISE_INLINED { largest_given[j] = largest(j, N); });

  // These two stop following the steps at an unusable pivot.
  R last_pivot = 0;
  Row last_step = 0;
  decltype(R{} < R{}) good(true);
  Row first_ruined = Row(N);

  for_each_step<N>([&](int k) LANEWISE_INLINED {
    R pivot = size_in_lanes(a[k][k]);
    Row row = Row(k);
    LANEWISE_UNROLL(N)
    for (int i = k + 1; i < N; ++i) {
      const R size = size_in_lanes(a[k][i]);
      const auto better = size > pivot || size != size;  // NOLINT(misc-redundant-expression)
      pivot = math::select(better, size, pivot);
      row = math::select(better, Row(i), row);
    }
    exchanges.set(k, row);
    exchanges.template apply<N>(k, a);

    last_pivot = math::select(good, pivot, last_pivot);
    last_step = math::select(good, Row(k), last_step);
    good = good && pivot >= kSmallestPivot<Scalar> && pivot <= kLargestFinite<Scalar>;
    if constexpr (kCanBeRuined) {
      constexpr auto kShare = static_cast<Scalar>(1 / ruinous_growth<Scalar>(N));
      const auto ruined = largest(k, k + 1) * kShare > largest_given[k];
      first_ruined = math::select(ruined && first_ruined == Row(N), Row(k), first_ruined);
    }

    const V reciprocal = a[k][k] = reciprocal_of(a[k][k]);
    LANEWISE_UNROLL(N)
    for (int i = k + 1; i < N; ++i) a[k][i] *= reciprocal;
    LANEWISE_UNROLL(N)
    for (int j = k + 1; j < N; ++j) {
      const V u = a[j][k];
      LANEWISE_UNROLL(N)
      for (int i = k + 1; i < N; ++i) a[j][i] -= a[k][i] * u;
    }
  });

  good = good && first_ruined == Row(N);
  for_each_step<N>([&](int k) LANEWISE_INLINED { a[k][k] = math::select(good, a[k][k], nan_in_lanes<V>()); });
  return status_of_lanes<R>(good, [&](int lane) {
    const Reason fault = pivot_fault(component(last_pivot, lane));
    if (fault != Reason::none) {
      return LaneStatus{.reason = fault, .position = static_cast<int>(component(last_step, lane))};
    }
    return LaneStatus{.reason = Reason::unstable,
                      .position = static_cast<int>(component(first_ruined, lane))};
  });
}

/// Solves with L and U, or with their transposes. The exchanges are left to the caller.
template <bool Transposed, class V, int N>
LANEWISE_PORTABLE void substitute_alone(const V (*lu)[N], V (&x)[N]) {
  const auto at = [&](int i, int k) LANEWISE_INLINED { return Transposed ? lu[i][k] : lu[k][i]; };
  for_each_step<N>([&](int i) LANEWISE_INLINED {
    V rest = x[i];
    LANEWISE_UNROLL(N)
    for (int k = 0; k < i; ++k) rest -= at(i, k) * x[k];
    x[i] = Transposed ? rest * at(i, i) : rest;
  });
  for_each_step<N>([&](int step) LANEWISE_INLINED {
    const int i = N - 1 - step;
    V rest = x[i];
    LANEWISE_UNROLL(N)
    for (int k = N - 1; k > i; --k) rest -= at(i, k) * x[k];
    x[i] = Transposed ? rest : rest * at(i, i);
  });
}

}  // namespace lanewise::detail

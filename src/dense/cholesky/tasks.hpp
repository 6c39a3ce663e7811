#pragma once

#include "dense/tasks/sweeps.hpp"

namespace lanewise::detail::dense {

/// For each lane. Copies the lower triangle, and notes the first column that is not finite.
template <class T>
struct LoadLower {
  Matrices<T> from;
  Lanes<T> to;
  LaneStatus* status;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    Index bad = to.cols;
    each_entry(team, to.rows, to.cols, [&](Index i, Index j) {
      T value = i >= j ? from.entry(lane, i, j) : T(0);
      if (i == j) value = real_part(value);
      if (!is_finite(value) && j < bad) bad = j;
      to.column(lane, j)[i] = is_finite(value) ? value : T(0);
    });
    bad = least(team, bad);
    if (team.rank() == 0) status[lane] = bad < to.cols ? failure(Reason::not_finite, bad) : LaneStatus{};
  }
};

/// For each lane. The routine stops at a pivot that is not positive, but an earlier one may be too small.
template <class T>
struct JudgeCholesky {
  Matrices<T> a;
  Lanes<T> factors;
  const int* info;
  RealOf<T> tolerance;
  LaneStatus* status;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const Index stop = info[lane] > 0 ? info[lane] - 1 : factors.cols;
    Index bad = stop;
    each(team, 0, stop, [&](Index k) {
      const RealOf<T> root = real_part(factors.column(lane, k)[k]);
      const RealOf<T> floor = tolerance * real_part(a.entry(lane, k, k));
      if (cholesky_fault(root * root, floor) != Reason::none && k < bad) bad = k;
    });
    bad = least(team, bad);
    if (team.rank() == 0 && bad < factors.cols && status[lane].reason == Reason::none) {
      status[lane] = failure(Reason::not_positive_definite, bad);
    }
  }
};

/// For each right-hand side. The transpose of a Hermitian matrix is its conjugate.
template <class T>
struct SolveCholesky {
  static constexpr bool kMaySpill = true;

  Lanes<T> factors;
  const LaneStatus* status;
  RightHandSides<T> b;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index vector) const {
    const auto sweeps = sweeps_of(team, factors, vector / b.per_lane);
    const bool failed = status[sweeps.lane].reason != Reason::none;
    const auto oriented = [&](T value) { return b.transposed ? conjugate(value) : value; };
    sweeps.load([&](Index i) { return oriented(b.vectors(vector, i)); });
    sweeps.solve_lower();
    sweeps.solve_lower_adjoint();
    each(team, 0, factors.rows,
         [&](Index i) { b.vectors(vector, i) = failed ? not_a_number<T>() : oriented(sweeps.x[i]); });
  }
};

}  // namespace lanewise::detail::dense

#pragma once

#include "dense/qr/rank.hpp"
#include "dense/tasks/sweeps.hpp"

namespace lanewise::detail::dense {

template <class T>
struct Reflectors {
  Lanes<T> packed;
  T* tau = nullptr;
  ColumnFacts<T>* columns = nullptr;
  RealOf<T>* row_scales = nullptr;  ///< Null unless the rows are balanced first. A row of zeros has 0.

  [[nodiscard]] LANEWISE_PORTABLE LaneQr<T> of(Index lane) const {
    const Index first = lane * packed.cols;
    return {packed.rows, packed.cols, packed.rows, packed.column(lane, 0), tau + first, columns + first};
  }

  [[nodiscard]] LANEWISE_PORTABLE T balanced(Index lane, Index row, T value) const {
    return row_scales ? value * row_scales[lane * packed.rows + row] : value;
  }
};

/// For each lane. A column's norm says little while some rows dwarf the others.
template <class T>
struct BalanceRows {
  Matrices<T> a;
  Reflectors<T> qr;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    each(team, 0, qr.packed.rows, [&](Index i) {
      RealOf<T> largest = 0;
      for (Index j = 0; j < qr.packed.cols; ++j) include(largest, a.entry(lane, i, j));
      qr.row_scales[lane * qr.packed.rows + i] = largest == 0 ? 0 : 1 / unit_near(largest);
    });
  }
};

/// For each column of each lane.
template <class T>
struct LoadColumn {
  Matrices<T> a;
  Reflectors<T> qr;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index item) const {
    const Index lane = item / qr.packed.cols;
    const Index j = item - lane * qr.packed.cols;
    qr.of(lane).load_column(team, j, [&](Index i) { return qr.balanced(lane, i, a.entry(lane, i, j)); });
  }
};

/// For each column of each lane. NVIDIA's routines lose a reflector's length where its squares underflow, as
/// they do in the later columns of a matrix of low rank. Such a reflector is not unitary.
template <class T>
struct CheckReflector {
  Reflectors<T> qr;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index item) const {
    const auto square = [](T value) -> double { return real_part(conjugate(value) * value); };
    const Index lane = item / qr.packed.cols;
    const Index j = item - lane * qr.packed.cols;
    const T* const column = qr.packed.column(lane, j);
    double squares = 0;
    each(team, j + 1, qr.packed.rows, [&](Index i) { squares += square(column[i]); });
    const double defect = square(qr.tau[item]) * (1 + sum(team, squares)) - 2 * real_part(qr.tau[item]);
    const bool good = fabs(defect) <= default_tolerance<T>(qr.packed.rows + 64) && is_finite(column[j]);
    if (team.rank() == 0) qr.columns[item].work = T(good ? 0 : 1);
  }
};

/// For each lane. Factors it again with our own steps, if a reflector failed that check.
template <class T>
struct RedoReflectors {
  Matrices<T> a;
  Reflectors<T> qr;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const LaneQr<T> own = qr.of(lane);
    int failed = 0;
    each(team, 0, own.cols, [&](Index j) { failed |= real_part(own.facts[j].work) != 0; });
    if (greatest(team, failed) == 0) return;
    for (Index j = 0; j < own.cols; ++j) LoadColumn<T>{a, qr}(team, lane * own.cols + j);
    team.sync();
    own.factor(team);
  }
};

/// For each lane.
template <class T>
struct FinishReflectors {
  Reflectors<T> qr;
  RealOf<T> tolerance;
  Reason deficiency;
  LaneStatus* status;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const LaneQr<T> own = qr.of(lane);
    finish(team, lane, own, first_dependent(team, own, tolerance));
  }

  LANEWISE_PORTABLE void finish(const Team auto& team, Index lane, const LaneQr<T>& own,
                                int dependent) const {
    // A row of zeros makes a square lane singular, whatever rounding leaves on R's diagonal.
    each(team, 0, qr.row_scales ? own.rows : 0, [&](Index i) {
      if (qr.row_scales[lane * own.rows + i] == 0 && dependent == own.cols) dependent = own.cols - 1;
    });
    team.sync();
    const LaneStatus outcome = own.finish(team, tolerance, dependent, deficiency);
    if (team.rank() == 0) status[lane] = outcome;
  }
};

/// For each small lane: loading, factoring and finishing, all in the team's vector.
template <class T>
struct FactorInVector {
  static constexpr bool kTeamsKeepStep = true;

  Matrices<T> a;
  FinishReflectors<T> ending;

  /// An odd stride keeps the columns in different banks of shared memory.
  static Index vector_bytes(int rows, int cols) {
    return Index{cols} * (((rows | 1) + 1) * sizeof(T) + sizeof(ColumnFacts<T>));
  }

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const Reflectors<T>& qr = ending.qr;
    const int rows = qr.packed.rows;
    const int cols = qr.packed.cols;
    auto* const facts = reinterpret_cast<ColumnFacts<T>*>(team.vector);
    T* const tau = reinterpret_cast<T*>(facts + cols);
    const LaneQr<T> own{rows, cols, rows | 1, tau + cols, tau, facts};

    each_entry(team, rows, cols,
               [&](Index i, Index j) { own.column(j)[i] = qr.balanced(lane, i, a.entry(lane, i, j)); });
    team.sync();
    each(team, 0, cols,
         [&](Index j) { own.load_column(OneThread{}, j, [&](Index i) { return own.column(j)[i]; }); });
    team.sync();
    own.factor(team);
    // The estimate's syncs depend on the values, so it cannot keep step with other teams.
    const bool estimates = columns_to_estimate(team, own, ending.tolerance) > 0 && team.rank() == 0;
    ending.finish(team, lane, own, estimates ? first_dependent(OneThread{}, own, ending.tolerance) : cols);
    team.sync();
    each_entry(team, rows, cols, [&](Index i, Index j) { qr.packed.column(lane, j)[i] = own.column(j)[i]; });
    each(team, 0, cols, [&](Index j) { qr.tau[lane * cols + j] = tau[j]; });
  }
};

/// For each right-hand side. `b` and `x` may be the same view. Only square lanes are ever transposed.
template <class T>
struct SolveReflected {
  static constexpr bool kMaySpill = true;

  Reflectors<T> qr;
  const LaneStatus* status;
  Batch<const T> b;
  RightHandSides<T> x;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index vector) const {
    const Index lane = vector / x.per_lane;
    const auto sweeps = sweeps_of(team, qr.packed, lane);
    if (x.transposed) {
      sweeps.load([&](Index i) { return conjugate(b(vector, i)); });
      sweeps.solve_upper_adjoint();
      sweeps.apply_q(qr.tau, qr.packed.cols);
    } else {
      sweeps.load([&](Index i) { return qr.balanced(lane, i, b(vector, i)); });
      sweeps.apply_q_adjoint(qr.tau);
      sweeps.solve_upper();
    }
    const bool failed = status[lane].reason != Reason::none;
    each(team, 0, qr.packed.cols, [&](Index i) {
      const T value = x.transposed ? qr.balanced(lane, i, conjugate(sweeps.x[i])) : sweeps.x[i];
      x.vectors(vector, i) = failed ? not_a_number<T>() : value;
    });
  }
};

/// For each vector. Here `transposed` asks for the adjoint.
template <class T>
struct ApplyQ {
  static constexpr bool kMaySpill = true;

  Reflectors<T> qr;
  RightHandSides<T> b;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index vector) const {
    const auto sweeps = sweeps_of(team, qr.packed, vector / b.per_lane);
    sweeps.load([&](Index i) { return b.vectors(vector, i); });
    b.transposed ? sweeps.apply_q_adjoint(qr.tau) : sweeps.apply_q(qr.tau, qr.packed.cols);
    each(team, 0, qr.packed.rows, [&](Index i) { b.vectors(vector, i) = sweeps.x[i]; });
  }
};

/// For each column of each Q. Later reflectors leave a column of the identity alone.
template <class T>
struct FormQ {
  static constexpr bool kMaySpill = true;

  Reflectors<T> qr;
  MatrixBatch<T> q;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index item) const {
    const auto sweeps = sweeps_of(team, qr.packed, item / q.cols);
    const Index j = item - sweeps.lane * q.cols;
    sweeps.load([&](Index i) { return T(i == j ? 1 : 0); });
    sweeps.apply_q(qr.tau, j < qr.packed.cols ? j + 1 : qr.packed.cols);
    each(team, 0, qr.packed.rows, [&](Index i) { q(sweeps.lane, i, j) = sweeps.x[i]; });
  }
};

/// For each lane.
template <class T>
struct FormR {
  Lanes<T> packed;
  MatrixBatch<T> r;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    each_entry(team, packed.cols, packed.cols,
               [&](Index i, Index j) { r(lane, i, j) = i <= j ? packed.column(lane, j)[i] : T(0); });
  }
};

}  // namespace lanewise::detail::dense

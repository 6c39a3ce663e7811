#pragma once

#include "dense/qr/reflect.hpp"
#include "dense/tasks/sweeps.hpp"

namespace lanewise::detail::dense {

template <class T>
struct Reflectors {
  Lanes<T> packed;
  T* tau = nullptr;
  ColumnSize<RealOf<T>>* columns = nullptr;
  RealOf<T>* row_scales = nullptr;  ///< Null unless the rows are balanced first.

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

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    each(team, 0, qr.packed.rows, [&](Index i) {
      RealOf<T> largest = 0;
      for (Index j = 0; j < qr.packed.cols; ++j) include(largest, a.entry(lane, i, j));
      qr.row_scales[lane * qr.packed.rows + i] = 1 / unit_near(largest);
    });
  }
};

/// For each column of each lane.
template <class T>
struct LoadColumn {
  Matrices<T> a;
  Reflectors<T> qr;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index item) const {
    const Index lane = item / qr.packed.cols;
    const Index j = item - lane * qr.packed.cols;
    qr.of(lane).load_column(team, j, [&](Index i) { return qr.balanced(lane, i, a.entry(lane, i, j)); });
  }
};

/// For each lane.
template <class T>
struct FinishReflectors {
  Reflectors<T> qr;
  RealOf<T> tolerance;
  Reason deficiency;
  LaneStatus* status;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    const LaneStatus outcome = qr.of(lane).finish(team, tolerance, deficiency);
    if (team.rank() == 0) status[lane] = outcome;
  }
};

/// For each small lane: the two tasks above and the factorisation between them, all in the team's vector.
template <class T>
struct FactorInVector {
  static constexpr bool kTeamsKeepStep = true;

  Matrices<T> a;
  FinishReflectors<T> ending;

  /// An odd stride keeps the columns in different banks of shared memory.
  static Index vector_bytes(int rows, int cols) {
    return Index{cols} * (((rows | 1) + 1) * sizeof(T) + sizeof(ColumnSize<RealOf<T>>));
  }

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    const Reflectors<T>& qr = ending.qr;
    const int rows = qr.packed.rows;
    const int cols = qr.packed.cols;
    auto* const sizes = reinterpret_cast<ColumnSize<RealOf<T>>*>(team.vector);
    T* const tau = reinterpret_cast<T*>(sizes + cols);
    const LaneQr<T> own{rows, cols, rows | 1, tau + cols, tau, sizes};

    each_entry(team, rows, cols,
               [&](Index i, Index j) { own.column(j)[i] = qr.balanced(lane, i, a.entry(lane, i, j)); });
    team.sync();
    each(team, 0, cols,
         [&](Index j) { own.load_column(OneThread{}, j, [&](Index i) { return own.column(j)[i]; }); });
    team.sync();
    own.factor(team);
    const LaneStatus outcome = own.finish(team, ending.tolerance, ending.deficiency);
    team.sync();
    each_entry(team, rows, cols, [&](Index i, Index j) { qr.packed.column(lane, j)[i] = own.column(j)[i]; });
    each(team, 0, cols, [&](Index j) { qr.tau[lane * cols + j] = tau[j]; });
    if (team.rank() == 0) ending.status[lane] = outcome;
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

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index vector) const {
    const Index lane = vector / x.per_lane;
    const Sweeps<Team, T> sweeps{team, qr.packed, lane};
    if (x.transposed) {
      sweeps.load([&](Index i) { return conjugate(at(b, vector, i)); });
      sweeps.solve_upper_adjoint();
      sweeps.apply_q(qr.tau, qr.packed.cols);
    } else {
      sweeps.load([&](Index i) { return qr.balanced(lane, i, at(b, vector, i)); });
      sweeps.apply_q_adjoint(qr.tau);
      sweeps.solve_upper();
    }
    const bool failed = status[lane].reason != Reason::none;
    each(team, 0, qr.packed.cols, [&](Index i) {
      const T value = x.transposed ? qr.balanced(lane, i, conjugate(sweeps.x[i])) : sweeps.x[i];
      at(x.vectors, vector, i) = failed ? not_a_number<T>() : value;
    });
  }
};

/// For each vector. Here `transposed` asks for the adjoint.
template <class T>
struct ApplyQ {
  static constexpr bool kMaySpill = true;

  Reflectors<T> qr;
  RightHandSides<T> b;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index vector) const {
    const Sweeps<Team, T> sweeps{team, qr.packed, vector / b.per_lane};
    sweeps.load([&](Index i) { return at(b.vectors, vector, i); });
    b.transposed ? sweeps.apply_q_adjoint(qr.tau) : sweeps.apply_q(qr.tau, qr.packed.cols);
    each(team, 0, qr.packed.rows, [&](Index i) { at(b.vectors, vector, i) = sweeps.x[i]; });
  }
};

/// For each column of each Q. Later reflectors leave a column of the identity alone.
template <class T>
struct FormQ {
  static constexpr bool kMaySpill = true;

  Reflectors<T> qr;
  Index columns;
  Batch<T> q;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index item) const {
    const Sweeps<Team, T> sweeps{team, qr.packed, item / columns};
    const Index j = item - sweeps.lane * columns;
    sweeps.load([&](Index i) { return T(i == j ? 1 : 0); });
    sweeps.apply_q(qr.tau, j < qr.packed.cols ? j + 1 : qr.packed.cols);
    each(team, 0, qr.packed.rows, [&](Index i) { at(q, sweeps.lane, j * qr.packed.rows + i) = sweeps.x[i]; });
  }
};

/// For each lane.
template <class T>
struct FormR {
  Lanes<T> packed;
  Batch<T> r;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    each_entry(team, packed.cols, packed.cols, [&](Index i, Index j) {
      at(r, lane, j * packed.cols + i) = i <= j ? packed.column(lane, j)[i] : T(0);
    });
  }
};

}  // namespace lanewise::detail::dense

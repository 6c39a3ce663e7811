#pragma once

#include "dense/lapack/routines.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

/// For each lane. Makes a whole Hermitian matrix of one triangle, divided by the lane's unit. A lane that is
/// not finite becomes zero, on which every routine converges at once.
template <class T>
struct LoadHermitian {
  Batch<const T> from;
  bool reads_upper;
  Lanes<T> to;
  RealOf<T>* units;
  LaneStatus* status;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    const Index n = to.rows;
    RealOf<T> largest = 0;
    Index bad = n;
    each_entry(team, to.rows, to.cols, [&](Index i, Index j) {
      const bool is_read = reads_upper ? i <= j : i >= j;
      const T stored = at(from, lane, is_read ? j * n + i : i * n + j);
      const T value = i == j ? T(real_part(stored)) : is_read ? stored : conjugate(stored);
      to.column(lane, j)[i] = value;
      include(largest, value);
      if (is_read && !is_finite(value) && j < bad) bad = j;
    });
    bad = least(team, bad);
    const RealOf<T> unit = unit_if_extreme(greatest(team, largest));
    if (team.rank() == 0) {
      units[lane] = unit;
      status[lane] = bad < n ? failure(Reason::not_finite, bad) : LaneStatus{};
    }
    if (unit == 1 && bad == n) return;
    each_entry(team, to.rows, to.cols, [&](Index i, Index j) {
      T& entry = to.column(lane, j)[i];
      entry = bad < n ? T(0) : entry * (1 / unit);
    });
  }
};

/// For each lane.
template <class T>
struct StoreSpectrum {
  Arguments<T> found;
  const RealOf<T>* units;
  LaneStatus* status;
  Batch<RealOf<T>> values;
  Batch<T> vectors;  ///< No entries if they are not wanted.

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    const Index n = found.a.rows;
    const auto value = [&](Index k) { return found.values[lane * n + k] * units[lane]; };
    LaneStatus outcome = status[lane];
    Index overflowed = n;
    each(team, 0, n, [&](Index k) { overflowed = !is_finite(value(k)) && k < overflowed ? k : overflowed; });
    overflowed = least(team, overflowed);
    if (outcome.reason == Reason::none && found.info[lane] != 0) outcome = failure(Reason::not_converged, -1);
    if (outcome.reason == Reason::none && overflowed < n) outcome = failure(Reason::not_finite, overflowed);
    team.sync();
    if (team.rank() == 0) status[lane] = outcome;

    const bool good = outcome.reason == Reason::none;
    each(team, 0, n, [&](Index k) { at(values, lane, k) = good ? value(k) : not_a_number<RealOf<T>>(); });
    each(team, 0, vectors.entries,
         [&](Index k) { at(vectors, lane, k) = good ? found.a.column(lane, 0)[k] : not_a_number<T>(); });
  }
};

}  // namespace lanewise::detail::dense

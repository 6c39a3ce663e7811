#pragma once

#include "dense/lapack/routines.hpp"
#include "dense/spectrum/hermitian.hpp"
#include "dense/spectrum/jacobi.hpp"

namespace lanewise::detail::dense {

/// For each lane. Copies the matrix, divided by the lane's unit. A lane that is
/// not finite becomes zero, on which every routine converges at once.
template <class T>
struct LoadHermitian {
  Hermitian<T> from;
  Lanes<T> to;
  RealOf<T>* units;
  LaneStatus* status;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const Index n = to.rows;
    RealOf<T> largest = 0;
    Index bad = n;
    each_entry(team, to.rows, to.cols, [&](Index i, Index j) {
      const T value = from(lane, i, j);
      to.column(lane, j)[i] = value;
      include(largest, value);
      if (from.reads(i, j) && !is_finite(value) && j < bad) bad = j;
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

/// For each lane. Sets its `info` unless the library's result is right to within rounding. cuSOLVER's can be
/// far off on repeated and graded spectra, and still report success.
template <class T>
struct CheckSpectrum {
  using R = RealOf<T>;
  static constexpr bool kMaySpill = true;

  Hermitian<T> a;
  Arguments<T> found;
  const R* units;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const Index n = found.a.rows;
    const R* const values = found.values + lane * n;
    R norm = 0;
    R error = 0;
    each(team, 0, n, [&](Index k) {
      include(norm, values[k]);
      if (k > 0 && !(values[k - 1] <= values[k])) error = 1;
    });
    norm = greatest(team, norm);
    const R shrink = 1 / (norm + kSmallestPivot<R>);
    include(error,
            found.with_vectors ? probe_error(team, lane, shrink) : invariant_error(team, lane, shrink));
    if (!(greatest(team, error) <= 8 * (n + 8) * kEpsilon<R> && is_finite(norm)) && team.rank() == 0)
      found.info[lane] = 1;
  }

 private:
  /// Between 1/2 and 3/2, and with no pattern that a matrix is likely to share.
  LANEWISE_PORTABLE static R probe(Index k) {
    const auto bits = static_cast<unsigned>((k + 1) * (k + 7)) * 2654435761U;
    return (R(0.5) + static_cast<R>(bits >> 8) * R(0x1p-24)) * ((bits >> 20 & 1) != 0 ? 1 : -1);
  }

  /// This thread's part of the errors in V'V w = w and A V w = V diag(values) w, for the one vector w =
  /// probe.
  LANEWISE_PORTABLE R probe_error(const Team auto& team, Index lane, R shrink) const {
    const Index n = found.a.rows;
    const R* const values = found.values + lane * n;
    T* const mixed = reinterpret_cast<T*>(team.vector);
    each(team, 0, n, [&](Index i) {
      T total = 0;
      for (Index k = 0; k < n; ++k) total += found.a.column(lane, k)[i] * probe(k);
      mixed[i] = total;
    });
    team.sync();
    const R per_unit = 1 / units[lane];
    R error = 0;
    each(team, 0, n, [&](Index i) {
      T departure = -probe(i);
      T residual = 0;
      for (Index k = 0; k < n; ++k) {
        departure += conjugate(found.a.column(lane, i)[k]) * mixed[k];
        residual += a(lane, i, k) * per_unit * mixed[k] - found.a.column(lane, k)[i] * (values[k] * probe(k));
      }
      include(error, departure);
      include(error, residual * shrink);
    });
    return error;
  }

  /// Without vectors, the values must add up to the trace, and their squares to those of the entries.
  LANEWISE_PORTABLE R invariant_error(const Team auto& team, Index lane, R shrink) const {
    const Index n = found.a.rows;
    const R per_unit = 1 / units[lane];
    double trace = 0;
    double squares = 0;
    each_entry(team, found.a.rows, found.a.cols, [&](Index i, Index j) {
      const T entry = a(lane, i, j) * per_unit * shrink;
      const double value = i == j ? found.values[lane * n + i] * shrink : 0;
      if (i == j) trace += real_part(entry) - value;
      squares += real_part(conjugate(entry) * entry) - value * value;
    });
    const double of_trace = fabs(sum(team, trace));
    return static_cast<R>((of_trace + fabs(sum(team, squares))) / sqrt(4.0 * static_cast<double>(n)));
  }
};

/// For each lane whose `info` is set.
template <class T>
struct RedoSpectrum {
  Hermitian<T> a;
  Arguments<T> found;
  const RealOf<T>* units;
  const LaneStatus* status;

  template <Team Threads>
  LANEWISE_PORTABLE void operator()(const Threads& team, Index lane) const {
    if (found.info[lane] == 0 || status[lane].reason != Reason::none) return;
    const int n = found.a.rows;
    const RealOf<T> per_unit = 1 / units[lane];
    const Jacobi<Threads, T> jacobi{team, n, found.a.column(lane, 0), found.values + lane * n};
    const bool converged = jacobi.decompose([&](Index i, Index j) { return a(lane, i, j) * per_unit; });
    if (team.rank() == 0) found.info[lane] = converged ? 0 : 1;
  }
};

/// For each lane.
template <class T>
struct StoreSpectrum {
  Arguments<T> found;
  const RealOf<T>* units;
  LaneStatus* status;
  Batch<RealOf<T>> values;
  MatrixBatch<T> vectors;  ///< No columns if they are not wanted.

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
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
    each(team, 0, n, [&](Index k) { values(lane, k) = good ? value(k) : not_a_number<RealOf<T>>(); });
    each_entry(team, found.a.rows, static_cast<int>(vectors.cols), [&](Index i, Index j) {
      vectors(lane, i, j) = good ? found.a.column(lane, j)[i] : not_a_number<T>();
    });
  }
};

}  // namespace lanewise::detail::dense

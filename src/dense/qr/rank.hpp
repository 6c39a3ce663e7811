// Finds columns that depend on others although no diagonal entry of R is small beside its own column. That
// happens to the difference of two long columns, since it inherits their rounding errors.
#pragma once

#include "dense/qr/reflect.hpp"

namespace lanewise::detail::dense {

/// How many of the first columns need the estimate. It is 0 for most lanes.
template <class T>
LANEWISE_PORTABLE int columns_to_estimate(const Team auto& team, const LaneQr<T>& qr, RealOf<T> tolerance) {
  using R = RealOf<T>;
  // Such a dependence leaves some diagonal entry far smaller than its column.
  constexpr R kSuspicious = kSame<R, float> ? 0x1p-8 : 0x1p-17;
  int suspicious = qr.cols;
  int count = qr.cols;  // The plain test flags the next, so only these need the estimate.
  for (int j = qr.cols - 1 - team.rank(); j >= 0; j -= team.size()) {
    const R size = size_of(qr.column(j)[j]);
    if (!(size > kSuspicious * qr.facts[j].norm)) suspicious = j;
    if (!(size > tolerance * qr.facts[j].norm && size >= kSmallestPivot<R>)) count = j;
  }
  count = least(team, count);
  return least(team, suspicious) >= count || tolerance == 0 ? 0 : count;
}

/// LINPACK's estimate of the smallest singular value (Cline, Moler, Stewart and Wilkinson, 1979), for R with
/// its columns scaled to unit length. The estimate is never too low, so it raises no false alarm.
template <Team Threads, class T>
struct RankEstimate {
  using R = RealOf<T>;

  const Threads& team;
  const LaneQr<T>& qr;

  /// The first column that makes the lane singular to within rounding, or `cols`.
  [[nodiscard]] LANEWISE_PORTABLE int first_dependent(R tolerance) const {
    const int count = columns_to_estimate(team, qr, tolerance);
    if (count == 0) return qr.cols;

    const R rounding = fmin(tolerance, static_cast<R>(default_tolerance<T>(qr.rows)));
    int worst = 0;
    const R grown = solve_adjoint(count, rounding, worst);
    return grown > rounding * solve(count) ? qr.cols : worst;
  }

 private:
  [[nodiscard]] LANEWISE_PORTABLE T& x(Index k) const { return qr.facts[k].work; }

  [[nodiscard]] LANEWISE_PORTABLE R length(int j) const {
    R squares = 0;
    each(team, 0, j + 1,
         [&](Index i) { squares += real_part(conjugate(qr.column(j)[i]) * qr.column(j)[i]); });
    return sqrt(sum(team, squares));
  }

  /// For a right-hand side of unit entries, whose signs make x grow. Returns the size of x's largest entry.
  /// `worst` is where that lies, or the first that is too large to be more than rounding.
  LANEWISE_PORTABLE R solve_adjoint(int count, R rounding, int& worst) const {
    R largest = 0;
    for (int j = 0; j < count; ++j) {
      const T* const column = qr.column(j);
      T dot = 0;
      each(team, 0, j, [&](Index i) { dot += conjugate(column[i]) * x(i); });
      dot = sum(team, dot);
      const T sign = size_of(dot) >= kSmallestPivot<R> ? dot * (1 / size_of(dot)) : T(1);
      const T entry = -(sign * length(j) + dot) * conjugate(reciprocal_of(column[j]));
      if (size_of(entry) > largest && largest * rounding < 1) worst = j;
      include(largest, entry);
      if (team.rank() == 0) x(j) = entry;
      team.sync();
    }
    return largest;
  }

  /// Solves for x again, with R itself. Returns the size of the solution's largest entry.
  [[nodiscard]] LANEWISE_PORTABLE R solve(int count) const {
    R largest = 0;
    for (int j = count - 1; j >= 0; --j) {
      const T* const column = qr.column(j);
      const T entry = x(j) * reciprocal_of(column[j]);
      include(largest, entry * length(j));
      each(team, 0, j, [&](Index i) { x(i) -= column[i] * entry; });
      team.sync();
    }
    return largest;
  }
};

template <Team Threads, class T>
LANEWISE_PORTABLE int first_dependent(const Threads& team, const LaneQr<T>& qr, RealOf<T> tolerance) {
  return RankEstimate<Threads, T>{team, qr}.first_dependent(tolerance);
}

}  // namespace lanewise::detail::dense

// Substitutions and reflections of one vector, by a team. Every step reads down one column of the factors.
#pragma once

#include "dense/tasks/lanes.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

/// Each member leaves the whole of x visible to the whole team.
template <Team Threads, class T>
struct Sweeps {
  const Threads& team;
  const Lanes<T>& factors;
  Index lane;
  T* x = reinterpret_cast<T*>(team.vector);

  template <class Read>
  LANEWISE_PORTABLE void load(const Read& read) const {
    each(team, 0, factors.rows, [&](Index i) { x[i] = read(i); });
    team.sync();
  }

  LANEWISE_PORTABLE void solve_lower() const {
    for (Index k = 0; k < factors.cols; ++k) {
      ask_for(k + kAhead, k + kAhead, factors.cols);
      subtract(k, k + 1, factors.cols);
    }
    divide_by_diagonal();
  }

  LANEWISE_PORTABLE void solve_upper() const {
    for (Index k = factors.cols - 1; k > 0; --k) subtract(k, 0, k);
    divide_by_diagonal();
  }

  LANEWISE_PORTABLE void solve_lower_adjoint() const {
    for (Index k = factors.cols - 1; k >= 0; --k) {
      ask_for(k - kAhead, k - kAhead, factors.cols);
      settle(k, k + 1, factors.cols);
    }
  }

  LANEWISE_PORTABLE void solve_upper_adjoint() const {
    for (Index k = 0; k < factors.cols; ++k) settle(k, 0, k);
  }

  /// With the product of the first `count` reflectors.
  LANEWISE_PORTABLE void apply_q(const T* tau, Index count) const {
    for (Index k = count - 1; k >= 0; --k) reflect(k, tau[lane * factors.cols + k]);
  }

  LANEWISE_PORTABLE void apply_q_adjoint(const T* tau) const {
    for (Index k = 0; k < factors.cols; ++k) reflect(k, conjugate(tau[lane * factors.cols + k]));
  }

 private:
  static constexpr Index kAhead = 4;

  [[nodiscard]] LANEWISE_PORTABLE T reciprocal_pivot(Index k) const {
    return reciprocal_of(factors.column(lane, k)[k]);
  }

  /// Each step waits for its column. With few large lanes, there are no other teams to hide that.
  LANEWISE_PORTABLE void ask_for(Index k, Index begin, Index end) const {
    constexpr Index kStep = 32 / sizeof(T);
    if (factors.rows <= 64 || k < 0 || k >= factors.cols) return;
    for (Index i = begin + kStep * team.rank(); i < end; i += kStep * team.size())
      team.prefetch(factors.column(lane, k) + i);
  }

  /// x[k] stays undivided until the end, which saves a sync in every step.
  LANEWISE_PORTABLE void subtract(Index k, Index begin, Index end) const {
    const T* const column = factors.column(lane, k);
    const T times = x[k] * reciprocal_pivot(k);
    each(team, begin, end, [&](Index i) { x[i] -= column[i] * times; });
    team.sync();
  }

  LANEWISE_PORTABLE void divide_by_diagonal() const {
    each(team, 0, factors.cols, [&](Index k) { x[k] *= reciprocal_pivot(k); });
    team.sync();
  }

  LANEWISE_PORTABLE void settle(Index k, Index begin, Index end) const {
    const T* const column = factors.column(lane, k);
    T dot = 0;
    each(team, begin, end, [&](Index i) { dot += conjugate(column[i]) * x[i]; });
    dot = sum(team, dot);
    if (team.rank() == 0) x[k] = (x[k] - dot) * conjugate(reciprocal_pivot(k));
    team.sync();
  }

  LANEWISE_PORTABLE void reflect(Index k, T scale) const {
    const T* const column = factors.column(lane, k);
    T dot = 0;
    each(team, k, factors.rows, [&](Index i) { dot += i == k ? x[i] : conjugate(column[i]) * x[i]; });
    const T times = scale * sum(team, dot);
    each(team, k, factors.rows, [&](Index i) { x[i] -= i == k ? times : column[i] * times; });
    team.sync();
  }
};

template <Team Threads, class T>
LANEWISE_PORTABLE Sweeps<Threads, T> sweeps_of(const Threads& team, const Lanes<T>& factors, Index lane) {
  return {team, factors, lane};
}

}  // namespace lanewise::detail::dense

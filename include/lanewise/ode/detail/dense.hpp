// The solution within a step: y + s*(k[0] + (1 - s)*(k[1] + s*(k[2] + s*k[3]))) at the share s of it.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>
#include <lanewise/ode/detail/schedule.hpp>

namespace lanewise::ode::detail {

/// `term(m)` reads a row of k[m]. At the end of the step, the terms beyond the first need not be set.
template <class U, class Term>
LANEWISE_PORTABLE U interpolate(const U& y, const Term& term, const U& share) {
  const U bend = (1 - share) * (term(1) + share * (term(2) + share * term(3)));
  return y + share * (term(0) + math::select(share < 1, bend, U(0)));
}

/// One lane's state at a share of the step.
template <class L, class T>
LANEWISE_PORTABLE void write_state(const L& l, int e, double share, const MatrixBatch<T>& to, Index lane,
                                   Index row) {
  l.rows([&](int i) {
    const auto term = [&](int m) { return element(l.k(m, i), e); };
    const T y = element(l.y[i], e);
    to(lane, row, i) = l.clipped(i, share == 0 ? y : interpolate(y, term, static_cast<T>(share)));
  });
}

/// Writes the saves up to an offset in the leg.
template <class L, class T>
LANEWISE_PORTABLE void write_saves(const L& l, const Control<T>& c, int e, double until) {
  if (c.next_save_offset > until) return;
  const Schedule<T> saves(l.job.save_times, c);
  for (int k = c.next_save; k < saves.size(); ++k) {
    const double offset = c.leg.offset_of(saves[k]);
    if (offset > until) return;
    const double share = offset <= c.leg.elapsed    ? 0
                         : offset >= c.offset_at(1) ? 1
                                                    : (offset - c.leg.elapsed) / c.size;
    write_state(l, e, share, l.job.saves, c.lane, saves.place(k));
  }
}

// The error estimate sees only the end of a step. Between the ends, stiff and algebraic variables can be far
// off. So a step that will be interpolated also has its defect f(u) - M u' measured at two places. Solving
// with the step's matrix turns a defect into an error, for stiff and for slow variables alike.

inline constexpr int kDefectPoints = 2;

struct DefectPoint {
  int point;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    const T s = point == 0 ? T(0.3) : T(0.75);
    l.rows([&](int i) {
      const auto term = [&](int m) { return l.k(m, i); };
      l.u[i] = interpolate(l.y[i], term, V(s));
      const V derivative =
          term(0) + (1 - 2 * s) * term(1) + s * (2 - 3 * s) * term(2) + s * s * (3 - 4 * s) * term(3);
      l.c[i] = -l.job.method.gamma * derivative;
    });
    l.look_at(s);
  }
};

struct DefectResidual {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    add_mass_term(l, l.step.gamma);
  }
};

struct DefectError {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    constexpr T kRounding = 256 * kEpsilon<T>;  // The weights of the dense output are that large.
    V squares = 0;
    l.rows([&](int i) {
      const V size = most(math::abs(l.y[i]), math::abs(l.y[i] + l.k(0, i)));
      const V ratio = rough_ratio(l.x[i], l.tolerance(i, size) + kRounding * size);
      squares += ratio * ratio;
    });
    squares = sum(l.team, squares);
    l.decide([&](Control<T>& c, int e) {
      const auto error = static_cast<float>(element(squares, e)) / static_cast<float>(l.n());
      if (c.interpolates && c.error == c.error && !(error <= c.error)) c.error = error;
    });
  }
};

}  // namespace lanewise::ode::detail

// Consistent initial values for an index-1 DAE: Newton's method on P f(y) = 0 and M (y - y0) = 0, where P
// projects onto the algebraic equations. With a small gamma, the stepper's own M - gamma*J is the Newton
// matrix of gamma*P f - M (y - y0). That is zero only where both terms are, so gamma changes the speed and
// not the result.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>

namespace lanewise::ode::detail {

inline constexpr int kIterationsForEachGamma = 30;
inline constexpr int kGammas = 5;

/// Where an algebraic equation is a sum of rows, gamma*J must be small beside M and yet survive being added
/// to it. Nothing tells that scale, so several are tried in turn.
template <class T>
LANEWISE_PORTABLE T settling_gamma(const Job<T>& job, const Control<T>& c) {
  const int attempt = c.settling.iterations / kIterationsForEachGamma;
  const int quarters = job.mass.rows_are_apart ? 8 : attempt < 3 ? 2 + attempt : 4 - attempt;
  const double span =
      c.leg.length > 1e-9 || (c.leg.length > 0 && !job.mass.rows_are_apart) ? c.leg.length : 1e-9;
  return static_cast<T>(span * exp2(-0.25 * quarters * (kSame<T, float> ? 23 : 52)));
}

/// In lanes that are settling, turns the slope in x into the right-hand side, and decides whether the last
/// move was good.
struct SettlingResidual {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    const auto settling = l.where(IsIn{Mode::settling});
    const auto first = l.where([](const auto& c) { return c.settling.iterations == 0; });
    const V gamma = l.step.gamma;

    const V* const slope = l.whole(l.x);
    V residual = 0;
    l.rows([&](int i) {
      l.c[i] = row_times(l.job.mass.constraints, i, slope);
      residual += math::abs(l.c[i]);
      l.shift[i] = math::select(first, V(0), l.shift[i]);
    });
    residual = sum(l.team, residual);

    l.team.sync();
    const Compressed<T>& mass = l.job.mass.matrix;
    V drift = 0;
    l.rows([&](int i) {
      const V moved = row_times(mass, i, l.shift);
      V allowed = 0;
      for (int k = mass.starts[i]; k < mass.starts[i + 1]; ++k) {
        const int j = mass.columns[k];
        allowed += fabs(mass.values[k]) * l.tolerance(j, math::abs(l.shift[j]));
      }
      drift = most(drift, math::abs(moved) - allowed);
      l.x[i] = math::select(settling, gamma * l.c[i] - moved, l.x[i]);
    });
    drift = greatest(l.team, drift);

    l.decide([&](Control<T>& c, int e) {
      if (c.mode != Mode::settling) return;
      Settling& s = c.settling;
      // A move that took back a drift may have left a residual that was already at round-off.
      const double bound = s.has_drifted ? kLargestFinite<double> : s.residual;
      const bool worse = s.correction > 1 && !(element(residual, e) < bound);
      s.move = worse ? Settling::Move::back : Settling::Move::newton;
      if (!worse) s.residual = element(residual, e);
      s.has_drifted = element(drift, e) > 0;
    });
  }
};

/// Takes the Newton step in x, or takes back half of a move that made the residual worse.
struct SettlingMove {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    V largest = 0;
    V zero_or_nan = 0;
    l.rows([&](int i) {
      largest = most(largest, math::abs(l.x[i]) / l.tolerance(i, math::abs(l.y[i])));
      zero_or_nan += l.x[i] * T(0);
    });
    const V correction = greatest(l.team, largest) + sum(l.team, zero_or_nan);
    l.decide([&](Control<T>& c, int e) {
      if (c.mode == Mode::settling) decide(l.job, c, element(correction, e));
    });

    const auto is = [&](Settling::Move move) {
      return l.where([=](const auto& c) { return c.mode == Mode::settling && c.settling.move == move; });
    };
    const auto newton = is(Settling::Move::newton);
    const auto back = is(Settling::Move::back);
    l.rows([&](int i) {
      l.move[i] = math::select(newton, l.x[i], math::select(back, T(0.5) * l.move[i], l.move[i]));
      const V change = math::select(newton, l.move[i], math::select(back, -l.move[i], V(0)));
      l.shift[i] += change;
      l.y[i] = math::select(newton || back, l.y[i] + change, l.y[i]);
    });
    l.decide([&](Control<T>& c, int /*e*/) {
      if (c.mode == Mode::settling && c.settling.has_converged) c.mode = Mode::starting;
    });
  }

 private:
  template <class T>
  LANEWISE_PORTABLE static void decide(const Job<T>& job, Control<T>& c, double correction) {
    Settling& s = c.settling;
    if (s.move == Settling::Move::newton && c.matrix == Reason::unstable && job.may_hand_over)
      return c.finish(kHandedOver);
    if (s.move == Settling::Move::newton && correction != correction) {
      s.move = Settling::Move::none;
      s.iterations = round_up(s.iterations + 1, kIterationsForEachGamma) - 1;
    } else if (s.move == Settling::Move::newton) {
      const bool at_round_off = correction <= 1 && s.correction > 0 && correction > 0.5 * s.correction;
      s.has_converged = !s.has_drifted && (correction <= 1e-3 || at_round_off);
      s.correction = correction;
    }
    if (++s.iterations % kIterationsForEachGamma == 0) s.correction = 0;
    if (!s.has_converged && s.iterations >= kGammas * kIterationsForEachGamma)
      c.finish(Outcome::inconsistent);
  }
};

}  // namespace lanewise::ode::detail

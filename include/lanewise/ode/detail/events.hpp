// Finds the events of an accepted step, from left to right. It samples the dense output until some value has
// changed sign, and then closes in on the earliest root by the Illinois method.
#pragma once

#include <lanewise/ode/detail/dense.hpp>

namespace lanewise::ode::detail {

template <class L>
class EventSearch {
  using T = typename L::T;
  static constexpr int kSamples = 4;
  static constexpr int kMostEvaluations = 10'000;

 public:
  enum Place { left, right, trial };

  LANEWISE_PORTABLE EventSearch(const L& lanes, Control<T>& control, int e)
      : l_(lanes), c_(control), s_(control.search), e_(e) {}

  LANEWISE_PORTABLE void keep_start() {
    keep_as(left);
    s_.has_values = true;
    if (!is_finite_at_trial()) c_.finish(Outcome::not_finite);
  }

  LANEWISE_PORTABLE void begin() {
    s_.left = 0;
    s_.evaluations = s_.in_bracket = 0;
    s_.is_on = true;
    sample_next();
  }

  /// Takes in the values at the trial place.
  LANEWISE_PORTABLE void update() {
    if (!is_finite_at_trial()) return fail(Outcome::not_finite);
    if (++s_.evaluations > kMostEvaluations) return fail(Outcome::too_many_steps);
    // What the caller did after a terminal event must not make its root fire again.
    const bool crossed = !s_.after_terminal && any_crosses(trial);
    s_.after_terminal = false;

    keep_as(crossed ? right : left);
    (crossed ? s_.right : s_.left) = s_.trial;
    if (!crossed && (s_.in_bracket == 0 || !any_crosses(right))) {
      s_.in_bracket = 0;
      return sample_next();
    }
    const signed char side = crossed ? 1 : -1;
    const bool is_stuck = s_.in_bracket > 0 && side == s_.last_side;
    s_.left_weight = !is_stuck ? 1 : crossed ? s_.left_weight / 2 : s_.left_weight * 2;
    s_.last_side = side;
    ++s_.in_bracket;
    if (s_.right - s_.left > resolution()) return narrow();
    record();
  }

 private:
  [[nodiscard]] LANEWISE_PORTABLE T& g(Place place, int event) const {
    return element(l_.g[place * l_.event_count() + event], e_);
  }

  LANEWISE_PORTABLE void keep_as(Place place, Place from = trial) {
    for (int event = 0; event < l_.event_count(); ++event) g(place, event) = g(from, event);
  }

  [[nodiscard]] LANEWISE_PORTABLE bool is_finite_at_trial() const {
    bool finite = true;
    for (int event = 0; event < l_.event_count(); ++event) finite = finite && is_finite(g(trial, event));
    return finite;
  }

  [[nodiscard]] LANEWISE_PORTABLE bool crosses(int event, Place until) const {
    const Direction direction = l_.job.events[event].direction;
    return g(left, event) < 0 ? g(until, event) >= 0 && direction != Direction::falling
                              : g(left, event) > 0 && g(until, event) <= 0 && direction != Direction::rising;
  }

  [[nodiscard]] LANEWISE_PORTABLE bool any_crosses(Place until) const {
    bool found = false;
    for (int event = 0; event < l_.event_count(); ++event) found = found || crosses(event, until);
    return found;
  }

  /// The share of the step that the time can tell apart.
  [[nodiscard]] LANEWISE_PORTABLE double resolution() const {
    return 2 * kEpsilon<T> * (1 + fabs(c_.leg.time_at(c_.leg.elapsed)) / c_.size);
  }

  LANEWISE_PORTABLE void sample_next() {
    s_.is_on = s_.left < 1;
    s_.trial = (floor(s_.left * kSamples) + 1) / kSamples;
    // A value that starts at zero has no sign yet, and must get one before it can come back.
    bool lacks_sign = s_.after_terminal;
    for (int event = 0; event < l_.event_count(); ++event) lacks_sign = lacks_sign || g(left, event) == 0;
    if (lacks_sign && c_.steps == 1) s_.trial = fmin(s_.trial, 16 * fmax(s_.left, resolution()));
  }

  LANEWISE_PORTABLE void narrow() {
    double share = 1;
    for (int event = 0; event < l_.event_count(); ++event) {
      const double at_left = s_.left_weight * g(left, event);
      if (crosses(event, right)) share = fmin(share, at_left / (at_left - g(right, event)));
    }
    if (s_.in_bracket > 12 && s_.in_bracket % 2 == 0) share = 0.5;  // The secant is slow at a jump.
    const double margin = resolution() / 2;
    s_.trial = fmin(fmax(s_.left + share * (s_.right - s_.left), s_.left + margin), s_.right - margin);
  }

  /// The root is placed at the right end, so that a lane which goes on from there has left it behind.
  LANEWISE_PORTABLE void record() {
    const Log<T>& log = l_.job.log;
    bool terminal = false;
    for (int event = 0; event < l_.event_count(); ++event) {
      if (!crosses(event, right)) continue;
      if (c_.events < log.times.entries)
        log.times(c_.lane, c_.events) = static_cast<T>(c_.leg.time_at(c_.offset_at(s_.right)));
      if (c_.events < log.which.entries) log.which(c_.lane, c_.events) = event;
      ++c_.events;
      ++s_.found;
      terminal = terminal || l_.job.events[event].terminal;
    }
    keep_as(left, right);
    s_.left = s_.right;
    s_.in_bracket = 0;
    sample_next();
    if (!terminal) return;
    s_.is_on = false;
    s_.met_terminal = true;
    c_.reach = s_.right;
  }

  LANEWISE_PORTABLE void fail(Outcome outcome) {
    c_.reach = 0;
    c_.finish(outcome);
  }

  const L& l_;
  Control<T>& c_;
  Search& s_;
  int e_;
};

struct KeepEventValues {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int e) {
      if (LacksEventValues{}(c)) EventSearch<L>(l, c, e).keep_start();
    });
  }
};

struct EventPoint {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using V = typename L::Value;
    const auto searching = l.where(IsSearching{});
    const V share = l.get([](const auto& c) { return c.search.trial; });
    l.rows([&](int i) {
      const V point = l.clipped(i, interpolate(l.y[i], [&](int m) { return l.k(m, i); }, share));
      l.u[i] = math::select(searching, point, l.y[i]);
    });
    l.decide([&](auto& c, int e) {
      if (IsSearching{}(c)) element(l.step.time, e) = c.leg.model_time_at(c.offset_at(c.search.trial));
    });
  }
};

struct EventUpdate {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int e) {
      c.search.found = 0;
      if (IsSearching{}(c)) EventSearch<L>(l, c, e).update();
    });
    l.each([&](const auto& c, int e) {
      for (int k = c.events - c.search.found; k < c.events && k < l.job.log.states.rows; ++k)
        write_state(l, e, c.search.left, l.job.log.states, c.lane, k);
    });
  }
};

}  // namespace lanewise::ode::detail

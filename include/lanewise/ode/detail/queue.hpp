// How a lane enters a free place, and how it leaves.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>
#include <lanewise/ode/detail/schedule.hpp>

namespace lanewise::ode::detail {

/// The mark leaves the rest of the last result for the second run to read.
LANEWISE_PORTABLE bool is_handed_over(const LaneResult& result) { return result.steps < 0; }

/// The next lane, or a number beyond the last.
template <class T>
LANEWISE_PORTABLE Index take_lane(const Job<T>& job) {
  if (!job.is_second_run) return static_cast<Index>(count_one(job.counters->taken));
  for (;;) {
    const auto lane = static_cast<Index>(count_one(job.counters->taken_again));
    if (lane >= job.lanes || is_handed_over(job.results[lane])) return lane;
  }
}

/// Gives each free place a lane, while the queue has any.
struct Refill {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    if (!l.any(IsIn{Mode::idle})) return;
    l.decide([&](Control<T>& c, int /*e*/) {
      if (c.mode != Mode::idle) return;
      const Index lane = take_lane(l.job);
      if (lane >= l.job.lanes) return;
      c = {};
      c.lane = lane;
      c.mode = Mode::loading;
    });
    if (!l.any(IsIn{Mode::loading})) return;

    l.each([&](const Control<T>& c, int e) {
      if (c.mode != Mode::loading) return;
      const auto given = l.job.y.lane(c.lane);
      l.rows([&](int i) { element(l.y[i], e) = given[i]; });
      l.template up_to<L::kParameters>([&](int k) { element(l.p[k], e) = l.job.parameters(c.lane, k); });
    });
    V below_zero = 0;
    if (l.job.non_negative) {
      l.rows([&](int i) {
        const V clipped = l.clipped(i, l.y[i]);
        below_zero = most(below_zero, clipped - l.y[i] - l.job.atol[i]);
        l.y[i] = math::select(l.y[i] < -l.job.atol[i], l.y[i], clipped);
      });
      below_zero = greatest(l.team, below_zero);
    }
    l.decide([&](Control<T>& c, int e) {
      if (c.mode != Mode::loading) return;
      begin_lane(l.job, c, l.has_constraints());
      if (c.is_running() && element(below_zero, e) > 0) c.finish(Outcome::negative);
    });
  }

 private:
  template <class T>
  LANEWISE_PORTABLE static void begin_lane(const Job<T>& job, Control<T>& c, bool has_constraints) {
    const T from = job.from[c.lane];
    const T to = job.to[c.lane];
    c.leg.backwards = to < from;
    c.leg.start = c.leg.end = from;
    const Schedule<T> saves(job.save_times, c);
    if (!is_finite(to - from) || !saves.is_in_order() || !Schedule<T>(job.stops, c).is_in_order())
      return c.finish(Outcome::bad_times);

    while (c.next_save < saves.size() && saves.comes_before(saves[c.next_save], from)) ++c.next_save;
    begin_leg(job, c, from);
    c.mode = has_constraints ? Mode::settling : Mode::starting;

    if (job.reuse_steps || job.event_count > 0) {
      const LaneResult& last = job.results[c.lane];
      if (job.reuse_steps) c.proposal = last.step;
      c.search.after_terminal = last.outcome == Outcome::event && static_cast<T>(last.time) == from;
    }
    if (job.first_steps.entries > 0) c.proposal = fabs(job.first_steps(c.lane, 0));
  }
};

struct NoticeCancel {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int /*e*/) {
      constexpr int kStepsBetweenLooks = 16;
      if (!c.is_running() || (c.steps + c.rejected) % kStepsBetweenLooks != 0) return;
      if (is_cancelled(*l.job.counters)) c.finish(Outcome::cancelled);
    });
  }
};

/// Writes out the lanes that are done, and frees their places.
struct Retire {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    if (!l.any(IsIn{Mode::done})) return;
    l.each([&](const Control<T>& c, int e) {
      if (c.mode != Mode::done || c.outcome == kHandedOver) return;
      const bool keeps = succeeded(c.outcome) || c.outcome == Outcome::cancelled || l.job.keep_failed_states;
      const auto result = l.job.y.lane(c.lane);
      l.rows([&](int i) { result[i] = keeps ? element(l.y[i], e) : not_a_number<T>(); });
      blank_saves(l, c);
      if (l.event_count() > 0) blank_log(l, c);
    });
    l.decide([&](Control<T>& c, int /*e*/) {
      if (c.mode != Mode::done) return;
      report(l.job, c);
      c.mode = Mode::idle;
    });
  }

 private:
  template <class L, class T>
  LANEWISE_PORTABLE static void blank_row(const L& l, const MatrixBatch<T>& rows, Index lane, Index row) {
    for (int i = l.team.rank(); i < l.n(); i += l.team.size()) rows(lane, row, i) = not_a_number<T>();
  }

  /// Those before the start, and those that were not reached.
  template <class L, class T>
  LANEWISE_PORTABLE static void blank_saves(const L& l, const Control<T>& c) {
    const Schedule<T> saves(l.job.save_times, c);
    for (int k = 0; k < saves.size(); ++k) {
      if (k >= c.next_save || saves.comes_before(saves[k], l.job.from[c.lane]))
        blank_row(l, l.job.saves, c.lane, saves.place(k));
    }
  }

  template <class L, class T>
  LANEWISE_PORTABLE static void blank_log(const L& l, const Control<T>& c) {
    const Log<T>& log = l.job.log;
    for (Index k = c.events + l.team.rank(); k < log.times.entries; k += l.team.size())
      log.times(c.lane, k) = not_a_number<T>();
    for (Index k = c.events + l.team.rank(); k < log.which.entries; k += l.team.size())
      log.which(c.lane, k) = -1;
    for (Index k = c.events; k < log.states.rows; ++k) blank_row(l, log.states, c.lane, k);
  }

  template <class T>
  LANEWISE_PORTABLE static void report(const Job<T>& job, const Control<T>& c) {
    LaneResult& result = job.results[c.lane];
    if (c.outcome == kHandedOver) {
      result.steps = -1;
      count_one(job.counters->handed_over);
      return;
    }
    const bool may_go_on = succeeded(c.outcome) || c.outcome == Outcome::cancelled;
    result = {.outcome = c.outcome,
              .fell_back = job.is_second_run,
              .steps = c.steps,
              .rejected = c.rejected,
              .events = c.events,
              .time = c.leg.time_at(c.leg.elapsed),
              .step = may_go_on ? c.proposal : 0};
    if (job.is_watched) count_one(job.counters->finished);
    if (succeeded(c.outcome)) return;
    count_one(job.counters->failed);
    raise_to(job.counters->first_failed, ~static_cast<Counters::Count>(c.lane));
  }
};

}  // namespace lanewise::ode::detail

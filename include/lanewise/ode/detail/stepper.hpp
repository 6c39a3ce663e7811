// The one stepper. Every driver runs this program, in which all lanes in flight take one step together.
//
// A driver has these members:
//   run(phase)       calls phase(lanes) for its Lanes, inline or as a kernel
//   any(test)        says whether test(control) holds for some lane
//   refill()         runs Refill, and says whether any lane is in flight
//   slope()          sets x to f(time, u)
//   linearise()      factors M - gamma*J at (time, y), and sets `matrix` and df/dt. It keeps the slope in x
//   solve()          overwrites x with the solution for it
//   event_values()   sets the trial values of the events at (time, u)
//
// A phase may compute for lanes that have no use for it, but must not change what they keep. That is why a
// lane's bits do not depend on its neighbours.
#pragma once

#include <lanewise/ode/detail/controller.hpp>
#include <lanewise/ode/detail/events.hpp>
#include <lanewise/ode/detail/queue.hpp>
#include <lanewise/ode/detail/settle.hpp>

// The staged driver's members are for the host, and only the host calls them.
#ifdef __NVCC__
#define LANEWISE_FOR_ANY_DRIVER _Pragma("nv_exec_check_disable")
#else
#define LANEWISE_FOR_ANY_DRIVER
#endif

namespace lanewise::ode::detail {

struct StartPoint {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.rows([&](int i) { l.u[i] = l.y[i]; });
    l.decide([&](auto& c, int e) {
      element(l.step.time, e) = element(l.step.first, e) = c.leg.model_time_at(c.leg.elapsed);
    });
  }
};

/// With the slope at y in x.
struct ChooseStep {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    if (l.any([](const auto& c) { return c.mode == Mode::starting || c.mode == Mode::settling; })) start(l);
    l.decide([&](Control<T>& c, int e) {
      c.reach = 0;
      if (L::kMayHaveMass && c.mode == Mode::settling) {
        // Its right-hand side is made elsewhere, and these leave that as it is.
        element(l.step.gamma, e) = settling_gamma(l.job, c);
        element(l.step.last, e) = element(l.step.first, e);
        element(l.step.h, e) = 0;
        element(l.step.scale, e) = 1;
      }
      if (c.mode != Mode::stepping) return;
      plan_step(l.job, c);
      c.interpolates = l.event_count() > 0 || c.next_save_offset < c.offset_at(1);
      const auto h = static_cast<T>(c.leg.backwards ? -c.size : c.size);
      element(l.step.last, e) = c.leg.model_time_at(c.offset_at(1));
      element(l.step.h, e) = h;
      element(l.step.gamma, e) = element(l.step.scale, e) = l.job.method.gamma * h;
    });
  }

 private:
  template <class L>
  LANEWISE_PORTABLE static void start(const L& l) {
    using T = typename L::T;
    using V = typename L::Value;
    V state = 0;
    V slope = 0;
    V of_state = 0;  // These two are zero or NaN.
    V of_slope = 0;
    l.rows([&](int i) {
      const V per_tolerance = rough_ratio(V(1), l.tolerance(i, math::abs(l.y[i])));
      state = most(state, math::abs(l.y[i]) * per_tolerance);
      slope = most(slope, math::abs(l.x[i]) * per_tolerance);
      of_state += l.y[i] * T(0);
      of_slope += l.x[i] * T(0);
    });
    state = greatest(l.team, state) + sum(l.team, of_state);
    slope = greatest(l.team, slope) + sum(l.team, of_slope);

    l.each([&](const Control<T>& c, int e) {
      if (c.mode == Mode::starting) write_saves(l, c, e, 0);
    });
    l.decide([&](Control<T>& c, int e) {
      const bool is_finite_slope = element(slope, e) == element(slope, e);
      if (c.mode == Mode::settling && c.settling.iterations == 0 && !is_finite_slope)
        c.finish(Outcome::not_finite);
      if (c.mode != Mode::starting) return;
      pass_saves(l.job, c, 0);
      if (element(state, e) != element(state, e)) return c.finish(Outcome::not_finite);
      if (c.leg.length == 0) return c.finish(Outcome::success);
      if (!is_finite_slope) return c.finish(Outcome::not_finite);
      c.proposal = first_proposal(l.job, c, element(state, e), fmin(element(slope, e), kLargestFinite<T>));
      c.last_size = 0;
      c.mode = Mode::stepping;
    });
  }
};

/// Forms u and c for a stage after the first, and stores the stage before it, which is in x.
struct StagePoint {
  int stage;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    const auto& method = l.job.method;
    const int last = stage - 1;
    if (last < l.job.stored_stages()) l.rows([&](int i) { l.k(last, i) = l.x[i]; });
    const auto weight = [&](int m, int j) { return m == 0 ? method.a[stage][j] : method.c[stage][j]; };
    weigh_stages<2>(l, last, weight, [&](int i, const auto& sums) {
      l.u[i] = l.y[i] + sums[0];
      l.c[i] = sums[1];
    });
    l.look_at(method.node[stage]);
  }
};

/// Turns the slope in x into a stage's right-hand side.
struct StageResidual {
  int stage;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    const V scale = l.step.scale;
    if (stage == 0) {
      l.rows([&](int i) { l.x[i] *= scale; });
    } else {
      add_mass_term(l, scale);
    }
    const T d = l.job.method.d[stage];
    if (!l.depends_on_time || d == 0) return;
    const V h = l.step.h;
    l.rows([&](int i) { l.x[i] += d * h * (h * l.time_rate[i]); });
  }
};

/// With the last stage in x. Leaves the change of y in k[0], and the rest of the dense output after it.
struct EstimateError {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    const auto& method = l.job.method;
    const int last = method.stages - 1;

    if (method.has_two_estimates) {
      const auto weight = [&](int m, int j) { return method.estimates[m][j]; };
      weigh_stages<2>(l, last, weight, [&](int i, const auto& sums) {
        l.c[i] = most(math::abs(sums[0]), math::abs(sums[1]));
      });
    } else {
      l.rows([&](int i) { l.c[i] = l.x[i]; });
    }
    V squares = 0;
    l.rows([&](int i) {
      l.u[i] = (l.u[i] - l.y[i]) + l.x[i];
      const V next = l.y[i] + l.u[i];
      // The second term lets a NaN or an infinity in the new state through.
      const V ratio =
          rough_ratio(l.c[i], l.tolerance(i, most(math::abs(l.y[i]), math::abs(next)))) + next * T(0);
      squares += ratio * ratio;
    });
    squares = sum(l.team, squares);
    const V below_zero = l.job.non_negative ? undershoot(l) : V(0);

    if (l.any(Interpolates{})) {
      const auto weight = [&](int m, int j) { return method.dense[m][j]; };
      weigh_stages<kDenseTerms>(l, last, weight, [&](int i, const auto& sums) {
        LANEWISE_UNROLL_ALL
        for (int m = 0; m < kDenseTerms; ++m) l.k(1 + m, i) = sums[m];
      });
    }
    l.rows([&](int i) { l.k(0, i) = l.u[i]; });
    l.decide([&](Control<T>& c, int e) {
      c.error = static_cast<float>(element(squares, e)) * (1 / static_cast<float>(l.n()));
      c.went_negative = element(below_zero, e) > 0;
    });
  }

 private:
  /// Positive where a component ends too far below zero to be clipped. Clipping breaks conservation, so it is
  /// kept to round-off, and to a trace of atol that lets a decaying component arrive at zero.
  template <class L>
  LANEWISE_PORTABLE static auto undershoot(const L& l) {
    using T = typename L::T;
    using V = typename L::Value;
    V largest = 0;
    l.rows([&](int i) { largest = most(largest, math::abs(l.y[i])); });
    const V rounding = 4 * kEpsilon<T> * greatest(l.team, largest);
    V excess = 0;
    l.rows([&](int i) {
      if (!l.job.non_negative[i]) return;
      const T atol = l.job.atol[i];
      const V allowed = most(V(atol * T(0x1p-30)), math::select(rounding < atol, rounding, V(atol)));
      excess = most(excess, -(l.y[i] + l.u[i]) - allowed);
    });
    return greatest(l.team, excess);
  }
};

struct Judge {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int e) {
      if (c.mode != Mode::stepping) return;
      judge(l.job, c);
      if (l.event_count() > 0 && c.reach > 0) EventSearch<L>(l, c, e).begin();
    });
  }
};

/// Moves each lane as far as its step reaches.
struct Commit {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    using T = typename L::T;
    using V = typename L::Value;
    const auto moves = [](const auto& c) { return c.mode == Mode::stepping && c.reach > 0; };
    if (!l.any(moves)) return;
    l.each([&](const Control<T>& c, int e) {
      if (moves(c)) write_saves(l, c, e, c.offset_at(c.reach));
    });

    const auto moving = l.where(moves);
    const V reach = l.get([](const auto& c) { return c.reach; });
    l.rows([&](int i) {
      const auto term = [&](int m) { return l.k(m, i); };
      const V next = l.event_count() > 0 ? interpolate(l.y[i], term, reach) : l.y[i] + term(0);
      l.y[i] = math::select(moving, next, l.y[i]);
    });
    if (l.job.non_negative)
      l.rows([&](int i) { l.y[i] = math::select(moving, l.clipped(i, l.y[i]), l.y[i]); });

    l.decide([&](Control<T>& c, int /*e*/) {
      if (!moves(c)) return;
      c.leg.elapsed = c.offset_at(c.reach);
      pass_saves(l.job, c, c.leg.elapsed);
      if (l.event_count() > 0 && c.search.met_terminal) return c.finish(Outcome::event);
      if (c.leg.elapsed < c.leg.length) return;
      if (c.leg.end == l.job.to[c.lane]) return c.finish(Outcome::success);
      begin_leg(l.job, c, c.leg.end);
      c.mode = l.has_constraints() ? Mode::settling : Mode::starting;
    });
  }
};

/// The first stage also factors the matrix, and for a lane that is settling it is a step of Newton's method.
/// A defect checks the dense output.
enum class Pass { first_stage, later_stage, defect };

/// One slope and one solve, for the stage or the defect of this number.
LANEWISE_FOR_ANY_DRIVER
template <class Driver, class T>
LANEWISE_PORTABLE void take_pass(Driver& driver, const Job<T>& job, int number, Pass pass) {
  if (pass == Pass::later_stage) driver.run(StagePoint{number});
  if (pass == Pass::defect) driver.run(DefectPoint{number});
  driver.slope();
  [[maybe_unused]] bool settles = false;
  if (pass == Pass::first_stage) {
    driver.run(ChooseStep{});
    driver.linearise();
    if constexpr (Driver::kMayHaveMass) {
      settles = job.mass.constraints.starts && driver.any(IsIn{Mode::settling});
      if (settles) driver.run(SettlingResidual{});
    }
  }
  if (pass == Pass::defect) {
    driver.run(DefectResidual{});
  } else {
    driver.run(StageResidual{number});
  }
  driver.solve();
  if constexpr (Driver::kMayHaveMass) {
    if (settles) driver.run(SettlingMove{});
  }
  if (pass == Pass::defect) driver.run(DefectError{});
}

LANEWISE_FOR_ANY_DRIVER
template <class Driver, class T>
LANEWISE_PORTABLE void take_step(Driver& driver, const Job<T>& job) {
  driver.run(StartPoint{});
  if constexpr (Driver::kMayHaveEvents) {
    if (job.event_count > 0 && driver.any(LacksEventValues{})) {
      driver.event_values();
      driver.run(KeepEventValues{});
    }
  }

  const int stages = job.method.stages;
  if constexpr (Driver::kSplitPasses) {
    take_pass(driver, job, 0, Pass::first_stage);
    if constexpr (Driver::kUnrollStages) {
      LANEWISE_UNROLL_ALL
      for (int stage = 1; stage < kMostStages; ++stage) {
        if (stage < stages) take_pass(driver, job, stage, Pass::later_stage);
      }
    } else {
      LANEWISE_KEEP_LOOP
      for (int stage = 1; stage < stages; ++stage) take_pass(driver, job, stage, Pass::later_stage);
    }
    driver.run(EstimateError{});
    if (job.may_interpolate() && driver.any(Interpolates{})) {
      LANEWISE_KEEP_LOOP
      for (int point = 0; point < kDefectPoints; ++point) take_pass(driver, job, point, Pass::defect);
    }
  } else {
    // The model's slope and the solve are compiled once, and stay in the instruction cache.
    LANEWISE_KEEP_LOOP
    for (int pass = 0; pass < stages + kDefectPoints; ++pass) {
      if (pass == stages) {
        driver.run(EstimateError{});
        if (!job.may_interpolate() || !driver.any(Interpolates{})) break;
      }
      take_pass(driver, job, pass < stages ? pass : pass - stages,
                pass == 0       ? Pass::first_stage
                : pass < stages ? Pass::later_stage
                                : Pass::defect);
    }
  }
  driver.run(Judge{});
  if constexpr (Driver::kMayHaveEvents) {
    while (job.event_count > 0 && driver.any(IsSearching{})) {
      driver.run(EventPoint{});
      driver.event_values();
      driver.run(EventUpdate{});
    }
  }
  driver.run(Commit{});
}

/// Integrates lanes until the queue is empty. `between_steps` lets a thread of the host report progress.
LANEWISE_FOR_ANY_DRIVER
template <class Driver, class T, class BetweenSteps>
LANEWISE_PORTABLE void integrate(Driver& driver, const Job<T>& job, const BetweenSteps& between_steps) {
  while (driver.refill()) {
    if (job.is_watched) driver.run(NoticeCancel{});
    if (driver.any(IsRunning{})) take_step(driver, job);
    driver.run(Retire{});
    between_steps();
  }
}

}  // namespace lanewise::ode::detail

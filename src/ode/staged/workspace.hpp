// The staged driver's lanes in flight. Each has a place, and the live places are always the first.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>

namespace lanewise::ode::detail {

/// Every array is place after place, which is the layout that the solvers read fastest.
template <class T>
struct Workspace {
  Control<T>* controls;
  Step<T>* steps;
  Vectors<T> vectors;  ///< Those of place 0.
  T* jacobians;
  Index jacobian_entries;

  // Copies from those scalars, for the callbacks, the solver and the host.
  Index* lanes;
  T* times;
  T* gammas;
  Mode* modes;

  [[nodiscard]] LANEWISE_PORTABLE Vectors<T> at(const Job<T>& job, Index place) const {
    const auto of = [&](T* all, Index each) { return all ? all + place * each : nullptr; };
    const Vectors<T>& v = vectors;
    const Index n = job.n;
    return {of(v.y, n),
            of(v.u, n),
            of(v.x, n),
            of(v.c, n),
            of(v.time_rate, n),
            of(v.stages, (job.method.stages - 1) * n),
            of(v.shift, n),
            of(v.move, n),
            of(v.copy, n),
            nullptr,
            of(v.g, 3 * job.event_count)};
  }
};

/// One place, with the team that works on it.
template <class T, class Threads>
struct Place : Lanes<T, Threads, Shape> {
  const Workspace<T>& workspace;
  Index place;

  LANEWISE_PORTABLE Place(const Workspace<T>& all, const Job<T>& of, Index number, const Threads& threads)
      : Lanes<T, Threads, Shape>(all.at(of, number), of, all.controls + number, all.steps[number], threads,
                                 all.vectors.time_rate != nullptr),
        workspace(all),
        place(number) {}

  template <class Phase>
  LANEWISE_PORTABLE void run(const Phase& phase) const {
    phase(*this);
    if (this->team.rank() != 0) return;
    const Control<T>& control = *this->controls;
    workspace.lanes[place] = control.lane;
    workspace.times[place] = this->step.time;
    workspace.gammas[place] = this->step.gamma;
    workspace.modes[place] = control.mode;
  }
};

/// Fills a free place with the lane from `sources[place]`, unless that is negative. This runs between steps,
/// when only a few vectors count.
struct MoveForward {
  const int* sources;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    const int source = sources[l.place];
    if (source < 0) return;
    const auto from = l.workspace.at(l.job, source);
    l.rows([&](int i) {
      l.y[i] = from.y[i];
      if (!l.shift) return;
      l.shift[i] = from.shift[i];
      l.move[i] = from.move[i];
    });
    l.template up_to<0>([&](int k) { l.g[k] = from.g[k]; }, l.event_count());
    l.decide([&](auto& c, int /*e*/) {
      c = l.workspace.controls[source];
      l.workspace.controls[source].mode = Mode::idle;
    });
  }
};

struct NoteStatus {
  Batch<const LaneStatus> statuses;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int /*e*/) { c.matrix = statuses(l.place, 0).reason; });
  }
};

struct Abandon {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([](auto& c, int /*e*/) {
      if (c.is_running()) c.finish(Outcome::cancelled);
    });
  }
};

}  // namespace lanewise::ode::detail

// The staged driver: the host runs the stepper's program, and each phase is a pass over the lanes in flight.
#pragma once

#include <lanewise/ode/detail/stepper.hpp>

#include <algorithm>
#include <vector>

#include "ode/staged/stage.hpp"
#include "ode/watch.hpp"

namespace lanewise::ode::detail {

/// `Passes` has run(live, phase) and any(live, test), for one kind of device.
template <class T, class Passes>
class StagedDriver : public Shape {
 public:
  StagedDriver(const Stage<T>& stage, const Job<T>& job, const Device& device)
      : stage_(stage),
        w_(stage.workspace),
        job_(job),
        device_(device),
        passes_{stage, job, device},
        live_(std::min(stage.places, job.lanes)) {}

  void integrate_all(Host& host) {
    try {
      integrate(*this, job_, [&] { host.poll(); });
    } catch (const DeviceError&) {
      throw;
    } catch (...) {
      do {
        run(Abandon{});
        run(Retire{});
      } while (refill());
      throw;
    }
  }

  template <class Phase>
  void run(const Phase& phase) {
    passes_.run(live_, phase);
  }

  template <class Test>
  bool any(const Test& test) {
    return passes_.any(live_, test);
  }

  /// A place stays free only once the queue is empty. The last lanes then move forward into such places.
  bool refill() {
    run(Refill{});
    modes_.resize(live_);
    device_.copy(modes_.data(), w_.modes, modes_.size());
    const Index free = std::ranges::count(modes_, Mode::idle);
    live_ -= free;
    if (free == 0 || live_ == 0) return live_ > 0;

    std::vector<int> sources(live_, -1);
    for (int place = 0, source = static_cast<int>(live_); place < live_; ++place) {
      if (modes_[place] != Mode::idle) continue;
      while (modes_[source] == Mode::idle) ++source;
      sources[place] = source++;
    }
    device_.copy(stage_.sources, sources.data(), sources.size() * sizeof(int));
    run(MoveForward{stage_.sources});
    return true;
  }

  void slope() { call(stage_.model.slope, vectors(w_.vectors.x)); }

  void event_values() {
    const Index count = job_.event_count;
    call(stage_.model.event_values, {w_.vectors.g + 2 * count, live_, count, 3 * count, 1});
  }

  /// It starts with u equal to y.
  void linearise() {
    const StagedModel<T>& model = stage_.model;
    if (model.time_derivative) {
      call(model.time_derivative, vectors(w_.vectors.time_rate));
    } else if (!model.autonomous) {
      slopes_at(MoveTime{1}, MoveTime{2});
      run(TimeQuotients{});
    }
    if (model.jacobian) {
      clear(device_, w_.jacobians, live_ * w_.jacobian_entries * sizeof(T));
      call(model.jacobian, contiguous(w_.jacobians, live_, w_.jacobian_entries));
    }
    for (const Colour& colour : stage_.colours) {
      slopes_at(MoveStates{colour, 1}, MoveStates{colour, 2});
      run(StateQuotients{colour});
    }

    if (stage_.solver_drops_lanes) stage_.solver->set_active_lanes(live_);
    stage_.solver->factor(stage_.shifted(solver_lanes()));
    if (stage_.solver_has_statuses) run(NoteStatus{stage_.solver->lane_status()});
  }

  void solve() { stage_.solver->solve(contiguous(w_.vectors.x, solver_lanes(), job_.n)); }

 private:
  [[nodiscard]] Index solver_lanes() const { return stage_.solver_drops_lanes ? live_ : stage_.places; }
  [[nodiscard]] Batch<T> vectors(T* data) const { return contiguous(data, live_, job_.n); }

  void call(const typename StagedModel<T>::Callback& callback, const Batch<T>& out) const {
    callback({live_, w_.lanes, w_.times, vectors(w_.vectors.u), device_.stream()}, out);
  }

  template <class Move>
  void slopes_at(const Move& near, const Move& far) {
    run(near);
    call(stage_.model.slope, vectors(w_.vectors.c));
    run(far);
    call(stage_.model.slope, vectors(w_.vectors.copy));
  }

  const Stage<T>& stage_;
  const Workspace<T>& w_;
  const Job<T>& job_;
  const Device& device_;
  Passes passes_;
  Index live_;
  std::vector<Mode> modes_;
};

}  // namespace lanewise::ode::detail

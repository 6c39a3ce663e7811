// The fused driver: the model is compiled into the stepper, and one thread or team runs lane after lane.
#pragma once

#include <lanewise/ode/detail/model.hpp>
#include <lanewise/ode/detail/stepper.hpp>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error \
    "Lanewise rejects a step when it sees a NaN, so it cannot be compiled with -ffast-math or -ffinite-math-only"
#endif

namespace lanewise::ode::detail {

template <class Model>
struct ShapeOf : Shape {
  static constexpr int kRows = Model::states;
  static constexpr int kParameters = kParametersOf<Model>;
  static constexpr bool kMayHaveMass = HasMass<Model>;
  static constexpr bool kMayHaveEvents = kEventsOf<Model> > 0;
};

/// All but linearise() and solve(). One thread of a team evaluates the model.
template <class Model, class V, class Threads, class Known>
class FusedDriver : public Known {
 public:
  using AllLanes = Lanes<V, Threads, Known>;

  LANEWISE_PORTABLE explicit FusedDriver(const AllLanes& lanes) : l_(lanes) {}

  template <class Phase>
  LANEWISE_PORTABLE void run(const Phase& phase) const {
    phase(l_);
  }

  template <class Test>
  [[nodiscard]] LANEWISE_PORTABLE bool any(const Test& test) const {
    return l_.any(test);
  }

  [[nodiscard]] LANEWISE_PORTABLE bool refill() const {
    run(Refill{});
    return any([](const auto& c) { return c.mode != Mode::idle; });
  }

  LANEWISE_PORTABLE void slope() const {
    if (l_.team.rank() == 0)
      Model::slope(l_.step.time, static_cast<const V*>(l_.u), static_cast<const V*>(l_.p), l_.x);
    l_.team.sync();
  }

  LANEWISE_PORTABLE void event_values() const {
    if constexpr (Known::kMayHaveEvents) {
      V* const trial = l_.g + 2 * kEventsOf<Model>;
      if (l_.team.rank() == 0)
        Model::event_values(l_.step.time, static_cast<const V*>(l_.u), static_cast<const V*>(l_.p), trial);
    }
  }

 protected:
  template <class Status>
  LANEWISE_PORTABLE void note(const Status& status) const {
    l_.decide([&](auto& c, [[maybe_unused]] int e) {
      if constexpr (OneLane<V>) {
        c.matrix = status.reason;
      } else {
        c.matrix = status[e].reason;
      }
    });
  }

  AllLanes l_;
};

template <class Model, class V, class Known, class Matrix>
class ThreadDriver : public FusedDriver<Model, V, OneThread, Known> {
  using Base = FusedDriver<Model, V, OneThread, Known>;

 public:
  LANEWISE_PORTABLE ThreadDriver(const typename Base::AllLanes& lanes, Matrix& matrix, V (&x)[Known::kRows])
      : Base(lanes), matrix_(matrix), x_(x) {}

  LANEWISE_PORTABLE void linearise() {
    auto& l = this->l_;
    const Point<V> at{l.step.time, l.y, l.p};
    this->note(matrix_.factor(at, l.step.gamma));
    l.depends_on_time = differentiate_by_time<Model>(at, l.time_rate);
  }

  LANEWISE_PORTABLE void solve() const { matrix_.solve(x_); }

 private:
  Matrix& matrix_;
  V (&x_)[Known::kRows];
};

/// For arrays that the stages read little. Left to the compiler, they would take registers that the vectors
/// need.
LANEWISE_PORTABLE void keep_in_memory([[maybe_unused]] void* array) {
#ifdef __CUDA_ARCH__
  asm volatile("" : : "l"(array) : "memory");
#endif
}

/// One thread's whole run. Each vector is an array of its own, because one index that is not a constant would
/// move all that shares its object out of the registers.
template <class Model, class Known, class V, class Matrix, class BetweenSteps>
LANEWISE_PORTABLE void integrate_alone(const Job<ScalarOf<V>>& job, V* stages, Matrix& matrix,
                                       const BetweenSteps& between_steps) {
  constexpr int kN = Model::states;
  constexpr int kIfMass = HasMass<Model> ? kN : 1;
  V y[kN] = {};
  V u[kN] = {};
  V x[kN] = {};
  V c[kN] = {};
  V time_rate[kN] = {};
  V shift[kIfMass] = {};
  V move[kIfMass] = {};
  V copy[kIfMass] = {};
  V p[at_least_one(kParametersOf<Model>)] = {};
  V g[at_least_one(3 * kEventsOf<Model>)] = {};
  Control<ScalarOf<V>> controls[kWidth<V>] = {};
  Step<V> step{};
  if constexpr (Known::kInRegisters && !Known::kUnrollStages) {
    keep_in_memory(controls);
    keep_in_memory(p);
  }
  const Vectors<V> vectors{y, u, x, c, time_rate, stages, shift, move, copy, p, g};
  ThreadDriver<Model, V, Known, Matrix> driver({vectors, job, controls, step, {}, false}, matrix, x);
  integrate(driver, job, between_steps);
}

}  // namespace lanewise::ode::detail

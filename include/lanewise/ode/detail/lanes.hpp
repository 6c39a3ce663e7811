// What a phase of the stepper works on: one lane shared by a team of threads, or a pack of lanes in one
// thread. Vectors are updated row by row, in values of type V. Decisions are plain scalar code, on each
// lane's Control.
#pragma once

#include <lanewise/detail/team.hpp>
#include <lanewise/kernel/detail/unroll.hpp>
#include <lanewise/kernel/detail/values.hpp>
#include <lanewise/ode/detail/control.hpp>

// For the loop that follows. A host compiler needs no telling to unroll, and nvcc does not pass on GCC's
// pragma.
#if defined(__CUDA_ARCH__)
#define LANEWISE_UNROLL_ALL _Pragma("unroll")
#define LANEWISE_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define LANEWISE_UNROLL_ALL
#define LANEWISE_KEEP_LOOP
#else
#define LANEWISE_UNROLL_ALL
#define LANEWISE_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

namespace lanewise::ode::detail {

/// What is known of a driver when it is compiled. Each driver changes some of these.
struct Shape {
  static constexpr int kRows = 0;  ///< Or 0, if only the Job knows.
  static constexpr int kParameters = 0;
  static constexpr int kStageStride = 1;        ///< Between neighbouring entries of the stages.
  static constexpr bool kInRegisters = false;   ///< The vectors are, so loops over rows are unrolled.
  static constexpr bool kUnrollStages = false;  ///< The stages are in registers too.
  static constexpr bool kSplitPasses = false;   ///< Each kind of Pass has code of its own.
  static constexpr bool kMayHaveMass = true;
  static constexpr bool kMayHaveEvents = true;
};

/// The scalars that the stages need, as values of their own type.
template <class V>
struct Step {
  V time;         ///< At which the model is evaluated next.
  V first, last;  ///< The model's times at the two ends of the step.
  V h;            ///< With its sign.
  V gamma;        ///< Of the matrix.
  V scale;        ///< Of the slope in a right-hand side.
};

/// Each has n entries, unless it says otherwise.
template <class V>
struct Vectors {
  V* y;          ///< The state at the start of the step.
  V* u;          ///< Where the model is evaluated.
  V* x;          ///< The slope there. It becomes a right-hand side, and then that one's solution.
  V* c;          ///< What the mass multiplies in that right-hand side.
  V* time_rate;  ///< df/dt.
  V* stages;     ///< Job::stored_stages() vectors. After the last stage they hold the dense output.
  V* shift;      ///< While settling: how far y has moved,
  V* move;       ///< and its last move.
  V* copy;       ///< For vectors in registers: a copy in memory, where a sparse row can index it.
  V* p;          ///< The parameters of a fused model.
  V* g;          ///< Three values of each event: at the left, right and trial places of the search.
};

template <class V>
LANEWISE_PORTABLE decltype(auto) element(V& value, [[maybe_unused]] int index) {
  if constexpr (OneLane<V>) {
    return value;
  } else {
    return value[index];
  }
}

template <class V, Team Threads, class Known>
struct Lanes : Vectors<V>, Known {
  using Value = V;
  using T = ScalarOf<V>;

  const Job<T>& job;
  Control<T>* controls;  ///< One for each element of a V.
  Step<V>& step;
  Threads team;
  bool depends_on_time;

  LANEWISE_PORTABLE Lanes(const Vectors<V>& vectors, const Job<T>& of, Control<T>* control, Step<V>& scalars,
                          const Threads& threads, bool timed)
      : Vectors<V>(vectors),
        job(of),
        controls(control),
        step(scalars),
        team(threads),
        depends_on_time(timed) {}

  [[nodiscard]] LANEWISE_PORTABLE int n() const { return Known::kRows > 0 ? Known::kRows : job.n; }
  [[nodiscard]] LANEWISE_PORTABLE bool has_mass() const {
    return Known::kMayHaveMass && job.mass.matrix.starts;
  }
  [[nodiscard]] LANEWISE_PORTABLE bool has_constraints() const {
    return Known::kMayHaveMass && job.mass.constraints.starts;
  }
  [[nodiscard]] LANEWISE_PORTABLE int event_count() const {
    return Known::kMayHaveEvents ? job.event_count : 0;
  }

  [[nodiscard]] LANEWISE_PORTABLE V& k(int stage, int row) const {
    return this->stages[(stage * n() + row) * Known::kStageStride];
  }

  /// Calls visit(row) for the rows of this thread, which are the same in every call.
  template <class Visit>
  LANEWISE_PORTABLE void rows(const Visit& visit) const {
    up_to<Known::kRows>(visit, n());
  }

  /// Shares out the numbers below `count`, which is `Count` where that is known.
  template <int Count, class Visit>
  LANEWISE_PORTABLE void up_to(const Visit& visit, int count = Count) const {
    if constexpr (Known::kInRegisters) {
      LANEWISE_UNROLL_ALL
      for (int i = 0; i < count; ++i) visit(i);
    } else {
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
      for (int i = team.rank(); i < count; i += team.size()) visit(i);
    }
  }

  /// Calls visit(stage) from 0 to count - 1.
  template <class Visit>
  LANEWISE_PORTABLE static void for_stages(int count, const Visit& visit) {
    if constexpr (Known::kUnrollStages) {
      LANEWISE_UNROLL_ALL
      for (int stage = 0; stage < kMostStages; ++stage) {
        if (stage < count) visit(stage);
      }
    } else if constexpr (Known::kRows > 0) {
      LANEWISE_KEEP_LOOP
      for (int stage = 0; stage < count; ++stage) visit(stage);
    } else {
      for (int stage = 0; stage < count; ++stage) visit(stage);
    }
  }

  /// read(control) of every lane.
  template <class Read>
  [[nodiscard]] LANEWISE_PORTABLE V get(const Read& read) const {
    V value;
    for (int e = 0; e < kWidth<V>; ++e) element(value, e) = static_cast<T>(read(controls[e]));
    return value;
  }

  template <class Test>
  [[nodiscard]] LANEWISE_PORTABLE auto where(const Test& test) const {
    if constexpr (OneLane<V>) {
      return test(controls[0]);
    } else {
      return get(test) != 0;
    }
  }

  template <class Test>
  [[nodiscard]] LANEWISE_PORTABLE bool any(const Test& test) const {
    bool found = false;
    for (int e = 0; e < kWidth<V>; ++e) found = found || test(controls[e]);
    return found;
  }

  /// Calls change(control, element) for each lane, in one thread of its team.
  template <class Change>
  LANEWISE_PORTABLE void decide(const Change& change) const {
    team.sync();
    if (team.rank() == 0) {
      LANEWISE_KEEP_LOOP
      for (int e = 0; e < kWidth<V>; ++e) change(controls[e], e);
    }
    team.sync();
  }

  /// Calls visit(control, element) for each lane, in all threads of its team.
  template <class Visit>
  LANEWISE_PORTABLE void each(const Visit& visit) const {
    LANEWISE_KEEP_LOOP
    for (int e = 0; e < kWidth<V>; ++e) visit(static_cast<const Control<T>&>(controls[e]), e);
  }

  /// Sets the model's time to a share of the step.
  LANEWISE_PORTABLE void look_at(T share) const {
    team.sync();
    if (team.rank() == 0) step.time = share == 1 ? step.last : step.first + share * (step.last - step.first);
    team.sync();
  }

  /// The vector in a form in which any thread may read any row, until the team's next sync.
  [[nodiscard]] LANEWISE_PORTABLE const V* whole(const V* vector) const {
    if constexpr (Known::kInRegisters) {
      rows([&](int i) { this->copy[i] = vector[i]; });
      return this->copy;
    } else {
      team.sync();
      return vector;
    }
  }

  /// The error that the tolerances allow in an entry of this size.
  [[nodiscard]] LANEWISE_PORTABLE V tolerance(int row, const V& size) const {
    return job.atol[row] + job.rtol * size;
  }

  template <class U>
  [[nodiscard]] LANEWISE_PORTABLE U clipped(int row, const U& value) const {
    return job.non_negative && job.non_negative[row] ? math::select(value < T(0), U(0), value) : value;
  }
};

/// The larger of two values. A NaN in `b` is ignored.
template <class V>
LANEWISE_PORTABLE V most(const V& a, const V& b) {
  return math::select(b > a, b, a);
}

/// To about six digits, which is enough to weigh an error and much cheaper on a GPU.
template <class V>
LANEWISE_PORTABLE V rough_ratio(const V& above, const V& below) {
#ifdef __CUDA_ARCH__
  if constexpr (kSame<V, double>) {
    double reciprocal;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(below));
    return above * reciprocal;
  }
#endif
  return above / below;
}

template <class T, class V>
LANEWISE_PORTABLE V row_times(const Compressed<T>& matrix, int row, const V* vector) {
  V total = 0;
  for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k)
    total += matrix.values[k] * vector[matrix.columns[k]];
  return total;
}

/// x = scale*x + M*c.
template <class L>
LANEWISE_PORTABLE void add_mass_term(const L& l, const typename L::Value& scale) {
  if (l.has_mass()) {
    const auto* const c = l.whole(l.c);
    l.rows([&](int i) { l.x[i] = scale * l.x[i] + row_times(l.job.mass.matrix, i, c); });
    l.team.sync();
  } else {
    l.rows([&](int i) { l.x[i] = scale * l.x[i] + l.c[i]; });
  }
}

/// weigh_stages for so many rows from `first`. They are the inner loop, so their loads are in flight
/// together.
template <int Sums, int Rows, class L, class Weight, class Finish>
LANEWISE_PORTABLE void weigh_rows(const L& l, int first, int last, const Weight& weight,
                                  const Finish& finish) {
  typename L::Value sums[Rows][Sums];
  const auto for_each_sum = [&](int j, const auto& visit) LANEWISE_INLINED {
    unrolled(Range<0, Sums>{}, [&](int m) LANEWISE_INLINED {
      const auto w = weight(m, j);
      unrolled(Range<0, Rows>{}, [&](int r) LANEWISE_INLINED { visit(sums[r][m], w, first + r); });
    });
  };
  for_each_sum(last, [&](auto& total, auto w, int i) LANEWISE_INLINED { total = w * l.x[i]; });
  l.for_stages(last, [&](int j) LANEWISE_INLINED {
    for_each_sum(j, [&](auto& total, auto w, int i) LANEWISE_INLINED { total += w * l.k(j, i); });
  });
  unrolled(Range<0, Rows>{}, [&](int r) LANEWISE_INLINED { finish(first + r, sums[r]); });
}

/// Calls finish(row, sums), where sums[m] adds up weight(m, j)*k[j] for j up to `last`. That last stage is in
/// x.
template <int Sums, class L, class Weight, class Finish>
LANEWISE_PORTABLE void weigh_stages(const L& l, int last, const Weight& weight, const Finish& finish) {
  if constexpr (L::kInRegisters) {
    weigh_rows<Sums, L::kRows>(l, 0, last, weight, finish);
  } else if constexpr (L::kRows == 0 || !kSame<decltype(l.team), OneThread>) {
    l.rows([&](int i) { weigh_rows<Sums, 1>(l, i, last, weight, finish); });
  } else {
    constexpr int kTogether = 10 / Sums;  // Their sums fit in the registers of any device.
    constexpr int kLeft = L::kRows % kTogether;
    LANEWISE_KEEP_LOOP
    for (int i = 0; i < L::kRows - kLeft; i += kTogether)
      weigh_rows<Sums, kTogether>(l, i, last, weight, finish);
    if constexpr (kLeft > 0) weigh_rows<Sums, kLeft>(l, L::kRows - kLeft, last, weight, finish);
  }
}

}  // namespace lanewise::ode::detail

// All that the stepper knows of one advance. It is plain data, which a kernel takes as its argument.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/ode/event.hpp>
#include <lanewise/ode/outcome.hpp>
#include <lanewise/ode/time.hpp>

namespace lanewise::ode::detail {

using namespace lanewise::detail;

inline constexpr int kMostStages = 8;
inline constexpr int kDenseTerms = 3;

/// A Rosenbrock method in the form of Hairer and Wanner (Solving ODEs II, IV.7), multiplied through by
/// gamma*h so that no step is too short for it. Stage s solves
///
///   (M - gamma*h*J) k[s] = gamma*h*f(t + node[s]*h, u) + M*sum(c[s][j]*k[j]) + d[s]*h*h*df/dt,
///
/// where u = y + sum(a[s][j]*k[j]). The method is stiffly accurate: the new y is the last u plus the last k.
template <class T>
struct Tableau {
  int stages;
  float error_exponent;  ///< One over the power of h in the error estimate.
  T gamma;
  T a[kMostStages][kMostStages];
  T c[kMostStages][kMostStages];
  T d[kMostStages];
  T node[kMostStages];
  bool has_two_estimates;  ///< The error is then the larger of two sums of stages, and otherwise the last k.
  T estimates[2][kMostStages];
  T dense[kDenseTerms][kMostStages];
};

/// A constant matrix, by compressed rows.
template <class T>
struct Compressed {
  const int* starts = nullptr;
  const int* columns = nullptr;
  const T* values = nullptr;
};

template <class T>
struct Mass {
  Compressed<T> matrix;        ///< Null for the identity.
  Compressed<T> constraints;   ///< Projects a slope onto the algebraic equations. Null if there are none.
  bool rows_are_apart = true;  ///< Each algebraic equation is a zero row, and no sum of rows.
  T largest = 1;
};

/// An EventLog, with a row of states for each event.
template <class T>
struct Log {
  Batch<T> times;
  Batch<int> which;
  MatrixBatch<T> states;
};

/// What the threads of one advance share. All start at zero.
struct Counters {
  using Count = unsigned long long;

  Count taken;        ///< From the queue of lanes.
  Count taken_again;  ///< The same, while looking for lanes that were handed over.
  Count handed_over;
  Count finished;  ///< Counted only while someone watches.
  Count failed;
  Count first_failed;  ///< With its bits flipped, so that the largest is the first.
  int cancel;
};

template <class T>
struct Job {
  Tableau<T> method;
  int n;
  Index lanes;
  Batch<T> y;
  Batch<const T> parameters;
  Time<T> from, to;
  Mass<T> mass;

  T rtol;
  const T* atol;
  const bool* non_negative;  ///< Null if no component is.
  double first_step, max_step;
  Batch<const T> first_steps;
  int max_steps;
  bool reuse_steps, keep_failed_states;

  Batch<const T> stops, save_times;
  MatrixBatch<T> saves;
  const Event* events;
  int event_count;
  Log<T> log;

  /// Lanes that fixed pivots do not suit are left to a second run, which takes only those.
  bool may_hand_over, is_second_run;
  bool is_watched;
  LaneResult* results;
  Counters* counters;

  [[nodiscard]] LANEWISE_PORTABLE bool may_interpolate() const {
    return save_times.entries + event_count > 0;
  }

  /// A stage is stored only if something after the next stage reads it. Dense output reads them all.
  [[nodiscard]] LANEWISE_PORTABLE int stored_stages() const {
    return method.stages - (may_interpolate() || method.has_two_estimates ? 1 : 2);
  }
};

/// Returns the old value.
LANEWISE_PORTABLE Counters::Count count_one(Counters::Count& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1);
#else
  return __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
#endif
}

LANEWISE_PORTABLE void raise_to(Counters::Count& counter, Counters::Count value) {
#ifdef __CUDA_ARCH__
  atomicMax(&counter, value);
#else
  Counters::Count seen = 0;
  while (seen < value &&
         !__atomic_compare_exchange_n(&counter, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

LANEWISE_PORTABLE bool is_cancelled(const Counters& counters) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile int*>(&counters.cancel) != 0;
#else
  return __atomic_load_n(&counters.cancel, __ATOMIC_RELAXED) != 0;
#endif
}

}  // namespace lanewise::ode::detail

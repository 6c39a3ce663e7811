// Difference quotients, for a model that gives no derivatives. A Rosenbrock method takes their error for its
// own, so they are of second order: one-sided, through two points that lie a cube root of epsilon away. The
// slopes at those two points are in `c` and `copy`, and the one at y is in x.
#pragma once

#include <lanewise/ode/detail/lanes.hpp>

namespace lanewise::ode::detail {

template <class T>
inline constexpr T kCubeRootOfEpsilon = kSame<T, float> ? 4.9e-3F : 6.1e-6;

/// The derivative at 0 of the parabola through three slopes of a row, which lie at 0, `near` and `far`.
template <class L, class T>
LANEWISE_PORTABLE T quotient(const L& l, int row, T near, T far) {
  if (near == 0 || near == far) return 0;
  const T ratio = far / near;
  return (ratio * (l.c[row] - l.x[row]) - (l.copy[row] - l.x[row]) / ratio) / (far - near);
}

/// State j, moved away from zero by so many increments. One that is near zero moves by enough to be felt
/// beside the larger terms of a slope, though not by so much more than its atol that it would matter.
template <class L>
LANEWISE_PORTABLE auto moved_state(const L& l, int j, int increments) {
  using T = typename L::T;
  const T y = l.y[j];
  const T least = l.job.atol[j] * fmin(kCubeRootOfEpsilon<T> / l.job.rtol, T(1000));
  return y + increments * copysign(fmax(kCubeRootOfEpsilon<T> * fabs(y), least), y);
}

/// The columns of one colour, and their entries. For dense lanes each column is a colour, and the lists are
/// null.
struct Colour {
  struct Entry {
    int index, row, column;
  };

  int number;
  const int* of_columns;
  const Entry* entries;
  int count;
  bool row_major;

  [[nodiscard]] LANEWISE_PORTABLE bool has(int column) const {
    return (of_columns ? of_columns[column] : column) == number;
  }
};

struct MoveStates {
  Colour colour;
  int increments;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.rows([&](int j) { l.u[j] = colour.has(j) ? moved_state(l, j, increments) : l.y[j]; });
  }
};

struct StateQuotients {
  Colour colour;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    auto* const jacobian = l.workspace.jacobians + l.place * l.workspace.jacobian_entries;
    const auto set = [&](Index index, int i, int j) {
      jacobian[index] = quotient(l, i, moved_state(l, j, 1) - l.y[j], moved_state(l, j, 2) - l.y[j]);
    };
    if (colour.of_columns) {
      const auto* const entries = colour.entries;
      l.template up_to<0>([&](int k) { set(entries[k].index, entries[k].row, entries[k].column); },
                          colour.count);
    } else {
      const int j = colour.number;
      l.rows([&](int i) { set(colour.row_major ? Index{i} * l.n() + j : Index{j} * l.n() + i, i, j); });
    }
  }
};

/// A time within the step. The later it is, the larger is its own rounding, and so the increment.
template <class T>
LANEWISE_PORTABLE T moved_time(const Control<T>& c, int increments) {
  if (c.mode != Mode::stepping) return c.leg.model_time_at(c.leg.elapsed);
  const double lateness = fmax(1.0, fabs(c.leg.time_at(c.leg.elapsed)) / c.size);
  const double share = fmin(kCubeRootOfEpsilon<T> * cbrt(lateness), 0.5);
  return c.leg.model_time_at(c.leg.elapsed + increments * share * c.size);
}

struct MoveTime {
  int increments;

  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.decide([&](auto& c, int /*e*/) { l.step.time = moved_time(c, increments); });
  }
};

struct TimeQuotients {
  template <class L>
  LANEWISE_PORTABLE void operator()(const L& l) const {
    l.look_at(0);
    const auto& c = *l.controls;
    const auto near = moved_time(c, 1) - l.step.first;
    const auto far = moved_time(c, 2) - l.step.first;
    l.rows([&](int i) { l.time_rate[i] = quotient(l, i, near, far); });
  }
};

}  // namespace lanewise::ode::detail

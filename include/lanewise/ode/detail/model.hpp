// What a fused model gives, and what is derived from its slope where it does not.
#pragma once

#include <lanewise/kernel/detail/unroll.hpp>
#include <lanewise/kernel/pattern.hpp>
#include <lanewise/ode/detail/lanes.hpp>
#include <lanewise/ode/detail/tracer.hpp>

namespace lanewise::ode::detail {

template <class Model>
concept HasMass = requires { Model::mass(0, 0); };

template <class Model>
concept HasPattern = requires { Model::pattern.has(0, 0); };

/// Stands for any matrix that a model's jacobian is given.
template <class V>
struct SomeMatrix {
  LANEWISE_ANYWHERE V& operator()(int /*row*/, int /*column*/) const { return *entry; }
  V* entry;
};

template <class Model>
concept HasJacobian =
    requires(const double* in, SomeMatrix<double> matrix) { Model::jacobian(0.0, in, in, matrix); };

template <class Model>
concept HasTimeDerivative =
    requires(const double* in, double* out) { Model::time_derivative(0.0, in, in, out); };

template <class Model>
concept IsAutonomous = Model::autonomous;

/// One of our own, whose pattern is right and whose slope takes only numbers and packs.
template <class Model>
concept IsBuiltIn = Model::built_in;

/// Where a team has such a model's lane, all its threads call these, with storage in shared memory:
///   team_slope(team, t, y, p, f, SlopeStorage<T>&)
///   team_jacobian(team, t, y, p, matrix, SlopeStorage<T>&, JacobianStorage<T>&), which sets every entry
template <class Model>
concept IsSharedByTeam = requires { Model::team_threads; };

/// On a GPU it never goes to one thread, but always to a team of `team_threads`.
template <class Model>
concept NeedsTeam = (Model::team_threads > 1);

template <class Model>
inline constexpr int kParametersOf = 0;
template <class Model>
  requires requires { Model::parameters; }
inline constexpr int kParametersOf<Model> = Model::parameters;

template <class Model>
inline constexpr int kEventsOf = 0;
template <class Model>
  requires requires { Model::events[0]; }
inline constexpr int kEventsOf<Model> = sizeof(Model::events) / sizeof(Event);

/// C++ has no array of length zero.
LANEWISE_ANYWHERE constexpr int at_least_one(int count) { return count > 0 ? count : 1; }

template <class Model, class T>
LANEWISE_PORTABLE constexpr T mass_entry(int row, int column) {
  if constexpr (HasMass<Model>) {
    return static_cast<T>(Model::mass(row, column));
  } else {
    return row == column ? 1 : 0;
  }
}

/// An entry of M - gamma*J.
template <class Model, class V>
LANEWISE_PORTABLE V newton_entry(int row, int column, const V& gamma, const V& jacobian) {
  const auto mass = mass_entry<Model, ScalarOf<V>>(row, column);
  return mass == 0 ? -gamma * jacobian : mass - gamma * jacobian;
}

template <int N>
struct Structure {
  kernel::Pattern<N> pattern;  ///< Of the Jacobian and the mass together.
  bool depends_on_time = false;
};

template <class Model>
LANEWISE_ANYWHERE constexpr Structure<Model::states> trace() {
  constexpr int kN = Model::states;
  using Number = Tracer<kN + 1>;
  Number y[kN];
  Number f[kN];
  const Number p[at_least_one(kParametersOf<Model>)] = {};
  for (int j = 0; j < kN; ++j) y[j] = Number::variable(j);
  Model::slope(Number::variable(kN), static_cast<const Number*>(y), p, f);

  Structure<kN> found;
  for (int i = 0; i < kN; ++i) {
    found.pattern.remove(i, i);
    for (int j = 0; j < kN; ++j) {
      if (f[i].depends_on(j) || mass_entry<Model, double>(i, j) != 0) found.pattern.add(i, j);
    }
    found.depends_on_time = found.depends_on_time || f[i].depends_on(kN);
  }
  return found;
}

template <class Model>
concept HasConstexprSlope = requires { typename Sequence<trace<Model>().depends_on_time>; };

template <class Model>
concept HasConstantPattern = HasPattern<Model> || HasConstexprSlope<Model>;

template <HasConstantPattern Model>
LANEWISE_ANYWHERE constexpr kernel::Pattern<Model::states> constant_pattern() {
  if constexpr (HasPattern<Model>) {
    kernel::Pattern<Model::states> pattern = Model::pattern;
    for (int i = 0; i < Model::states; ++i) {
      for (int j = 0; j < Model::states; ++j) {
        if (mass_entry<Model, double>(i, j) != 0) pattern.add(i, j);
      }
    }
    return pattern;
  } else {
    return trace<Model>().pattern;
  }
}

/// What the slope needs, or what the model says where it is not traced.
template <class Model, bool Traced>
LANEWISE_ANYWHERE constexpr kernel::Pattern<Model::states> pattern_of() {
  if constexpr (Traced) {
    return trace<Model>().pattern;
  } else {
    return constant_pattern<Model>();
  }
}

/// Where the model is linearised.
template <class V>
struct Point {
  V t;
  const V* y;
  const V* p;
};

/// One pass of forward differentiation. `seed(j)` is the Dual of state j, and `store(i, dual)` takes slope i.
template <class Model, class V, class Seed, class Store>
LANEWISE_PORTABLE void differentiate(const Dual<V>& t, const V* parameters, const Seed& seed,
                                     const Store& store) {
  constexpr int kN = Model::states;
  Dual<V> y[kN];
  Dual<V> f[kN];
  Dual<V> p[at_least_one(kParametersOf<Model>)];
  unrolled(Range<0, kN>{}, [&](int j) LANEWISE_INLINED { y[j] = seed(j); });
  unrolled(Range<0, kParametersOf<Model>>{},
           [&](int k) LANEWISE_INLINED { p[k] = {parameters[k], 0, false}; });
  Model::slope(t, static_cast<const Dual<V>*>(y), static_cast<const Dual<V>*>(p), f);
  unrolled(Range<0, kN>{}, [&](int i) LANEWISE_INLINED { store(i, f[i]); });
}

/// The derivative along the sum of the states that are `chosen`. If the choice `Folds` to constants, only the
/// terms that depend on them are computed.
template <class Model, bool Folds, class V, class Chosen, class Store>
LANEWISE_PORTABLE void differentiate_by_states(const Point<V>& at, const Chosen& chosen, const Store& store) {
  const auto seed = [&](int j) LANEWISE_INLINED {
    return Folds ? Dual<V>(at.y[j], 1, chosen(j)) : Dual<V>(at.y[j], chosen(j) ? 1 : 0, true);
  };
  differentiate<Model>(Dual<V>(at.t, 0, false), at.p, seed, store);
}

/// Sets df/dt, and says whether that may be other than zero.
template <class Model, class V>
LANEWISE_PORTABLE bool differentiate_by_time(const Point<V>& at, V* rate) {
  if constexpr (IsAutonomous<Model>) {
    return false;
  } else if constexpr (HasTimeDerivative<Model>) {
    Model::time_derivative(at.t, at.y, at.p, rate);
    return true;
  } else {
    bool varies = false;
    const auto seed = [&](int j) LANEWISE_INLINED { return Dual<V>(at.y[j], 0, false); };
    differentiate<Model>(Dual<V>(at.t, 1, true), at.p, seed, [&](int i, const Dual<V>& f) LANEWISE_INLINED {
      rate[i] = f.derivative;
      varies = varies || f.varies;
    });
    return varies;
  }
}

/// Fills a zeroed `matrix(row, column)` with the model's own Jacobian, or else column by column. If
/// `Unrolled`, a pass is compiled for each column.
template <class Model, bool Unrolled, class V, class Matrix>
LANEWISE_PORTABLE void evaluate_jacobian(const Point<V>& at, Matrix& matrix) {
  const auto column = [&](int j) LANEWISE_INLINED {
    if constexpr (!HasJacobian<Model>) {
      differentiate_by_states<Model, Unrolled>(
          at, [&](int k) LANEWISE_INLINED { return k == j; },
          [&](int i, const Dual<V>& f) LANEWISE_INLINED {
            if (f.varies) matrix(i, j) = f.derivative;
          });
    }
  };
  if constexpr (HasJacobian<Model>) {
    Model::jacobian(at.t, at.y, at.p, matrix);
  } else if constexpr (Unrolled) {
    unrolled(Range<0, Model::states>{}, column);
  } else {
    LANEWISE_KEEP_LOOP
    for (int j = 0; j < Model::states; ++j) column(j);
  }
}

}  // namespace lanewise::ode::detail

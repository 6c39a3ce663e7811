// POLLU and the air column, as models that give the integrator more and more.
#pragma once

#include <lanewise/ode.hpp>

#include "sundials/column.hpp"

namespace lanewise::bench {

template <int Layers>
struct ConstexprSlope {
  static constexpr int states = Layers * pollu::kSpecies, parameters = Layers * pollu::kReactions;
  static constexpr double kMixing = Column<Layers>::kMixing;

  template <class T>
  LANEWISE_ANYWHERE static constexpr void slope(T /*t*/, const T* y, const T* p, T* f) {
    for_each_layer([&](int layer, int first) __attribute__((always_inline)) {
      pollu::net_rates<T>(p + layer * pollu::kReactions, y + first, f + first);
    });
    for_each_interface([&](int lower, int upper) __attribute__((always_inline)) {
      const T flux = kMixing * (y[upper] - y[lower]);
      f[upper] -= flux;
      f[lower] += flux;
    });
  }

  template <class Visit>
  LANEWISE_INLINED LANEWISE_PORTABLE static constexpr void for_each_layer(const Visit& visit) {
    visit(0, 0);
    if constexpr (Layers > 1) {
      visit(1, pollu::kSpecies);
      visit(2, 2 * pollu::kSpecies);
    }
  }

  template <class Visit>
  LANEWISE_INLINED LANEWISE_PORTABLE static constexpr void for_each_interface(const Visit& visit) {
    [&]<int... Lower>(std::integer_sequence<int, Lower...>) __attribute__((always_inline)) {
      (visit(Lower, Lower + pollu::kSpecies), ...);
    }(std::make_integer_sequence<int, states - pollu::kSpecies>{});
  }
};

/// The same slope, whose pattern is then found only at run time.
template <int Layers>
struct PlainSlope {
  static constexpr int states = ConstexprSlope<Layers>::states,
                       parameters = ConstexprSlope<Layers>::parameters;

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    ConstexprSlope<Layers>::slope(t, y, p, f);
  }
};

template <int Layers>
struct WithJacobian : ConstexprSlope<Layers> {
  using Base = ConstexprSlope<Layers>;

  template <class T, class Matrix>
  LANEWISE_ANYWHERE static constexpr void jacobian(T /*t*/, const T* y, const T* p, Matrix& matrix) {
    Base::for_each_layer([&](int layer, int first) __attribute__((always_inline)) {
      pollu::for_each_reaction([&](const pollu::Reaction& r) __attribute__((always_inline)) {
        const T k = r.rate_constant * p[layer * pollu::kReactions + r.number];
        pollu::react(r, r.second == pollu::none ? k : k * y[first + r.second],
                     ColumnOf<Matrix>{matrix, first, r.first});
        if (r.second != pollu::none)
          pollu::react(r, k * y[first + r.first], ColumnOf<Matrix>{matrix, first, r.second});
      });
    });
    Base::for_each_interface([&](int lower, int upper) __attribute__((always_inline)) {
      matrix(upper, upper) -= Base::kMixing;
      matrix(lower, lower) -= Base::kMixing;
      matrix(lower, upper) += Base::kMixing;
      matrix(upper, lower) += Base::kMixing;
    });
  }

  /// Within the layer that starts at `first`.
  template <class Matrix>
  struct ColumnOf {
    Matrix& matrix;
    int first, column;
    POLLU_INLINE constexpr auto& operator[](int row) const { return matrix(first + row, first + column); }
  };
};

}  // namespace lanewise::bench

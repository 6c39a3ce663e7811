// POLLU as a model of lanewise::ode. Its parameters multiply the published rate constants.
#pragma once

#include <lanewise/ode.hpp>

#include "pollu.hpp"

namespace pollu {

struct Model {
  static constexpr int states = kSpecies, parameters = kReactions;

  /// It is constexpr, so the compiler can find the Jacobian's pattern and unroll the LU.
  template <class T>
  LANEWISE_ANYWHERE static constexpr void slope(T /*t*/, const T* y, const T* factors, T* dy) {
    net_rates<T>(factors, y, dy);
  }
};

}  // namespace pollu

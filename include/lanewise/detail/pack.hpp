// A value V of the numerical code is one lane's number or, on the CPU, a compiler vector of several lanes'.
#pragma once

#include <lanewise/detail/arithmetic.hpp>

namespace lanewise::detail {

template <class V>
concept OneLane = !requires(const V& value) { value[0]; };

template <class V>
LANEWISE_PORTABLE auto component(const V& value, [[maybe_unused]] int index) {
  if constexpr (OneLane<V>) {
    return value;
  } else {
    return value[index];
  }
}

template <class V>
using ScalarOf = decltype(component(V{}, 0));

template <class V>
inline constexpr int kWidth = sizeof(V) / sizeof(ScalarOf<V>);  // NOLINT(bugprone-sizeof-expression)

/// The value whose components are `component_at(0)`, `component_at(1)` and so on.
template <class V, class Function>
LANEWISE_PORTABLE V assemble(const Function& component_at) {
  if constexpr (OneLane<V>) {
    return component_at(0);
  } else {
    V result{};
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int index = 0; index < kWidth<V>; ++index) result[index] = component_at(index);
    return result;
  }
}

template <class V>
LANEWISE_PORTABLE V magnitude(const V& value) {
  if constexpr (OneLane<V>) {
    return fabs(value);
  } else {
    using Bits = decltype(value < V{});
    return reinterpret_cast<V>(reinterpret_cast<Bits>(value) & ~reinterpret_cast<Bits>(-V{}));
  }
}

}  // namespace lanewise::detail

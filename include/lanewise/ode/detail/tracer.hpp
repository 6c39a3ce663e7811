// Finds which states each slope depends on, by running the model once on sets in place of numbers. A model
// has no branches, so the result holds for all values.
#pragma once

#include <lanewise/ode/detail/dual.hpp>

namespace lanewise::ode::detail {

/// The variables, numbered below N, that a number was computed from.
template <int N>
class Tracer {
 public:
  using Truth = bool;

  constexpr Tracer() = default;
  template <Constant S>
  LANEWISE_ANYWHERE constexpr Tracer(S /*constant*/) {}

  LANEWISE_ANYWHERE static constexpr Tracer variable(int k) {
    Tracer result;
    result.words_[k / 64] = 1ULL << k % 64;
    return result;
  }

  [[nodiscard]] LANEWISE_ANYWHERE constexpr bool depends_on(int k) const {
    return (words_[k / 64] >> k % 64 & 1) != 0;
  }

  LANEWISE_ANYWHERE constexpr Tracer& operator+=(const Tracer& b) {
    for (int k = 0; k < kWords; ++k) words_[k] |= b.words_[k];
    return *this;
  }
  LANEWISE_ANYWHERE constexpr Tracer& operator-=(const Tracer& b) { return *this += b; }
  LANEWISE_ANYWHERE constexpr Tracer& operator*=(const Tracer& b) { return *this += b; }
  LANEWISE_ANYWHERE constexpr Tracer& operator/=(const Tracer& b) { return *this += b; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator+(const Tracer& a) { return a; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator-(const Tracer& a) { return a; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator+(Tracer a, const Tracer& b) { return a += b; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator-(Tracer a, const Tracer& b) { return a += b; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator*(Tracer a, const Tracer& b) { return a += b; }
  friend LANEWISE_ANYWHERE constexpr Tracer operator/(Tracer a, const Tracer& b) { return a += b; }

  // A condition has no derivative, so it adds no dependence.
  using Test = Condition<Tracer>;
  friend LANEWISE_ANYWHERE constexpr Test operator==(const Tracer&, const Tracer&) { return {}; }
  friend LANEWISE_ANYWHERE constexpr Test operator!=(const Tracer&, const Tracer&) { return {}; }
  friend LANEWISE_ANYWHERE constexpr Test operator<(const Tracer&, const Tracer&) { return {}; }
  friend LANEWISE_ANYWHERE constexpr Test operator<=(const Tracer&, const Tracer&) { return {}; }
  friend LANEWISE_ANYWHERE constexpr Test operator>(const Tracer&, const Tracer&) { return {}; }
  friend LANEWISE_ANYWHERE constexpr Test operator>=(const Tracer&, const Tracer&) { return {}; }

 private:
  static constexpr int kWords = (N + 63) / 64;
  unsigned long long words_[kWords] = {};
};

}  // namespace lanewise::ode::detail

namespace lanewise::math {

template <int N>
LANEWISE_ANYWHERE constexpr auto select(const ode::detail::Condition<ode::detail::Tracer<N>>& /*condition*/,
                                        const ode::detail::Like<ode::detail::Tracer<N>>& yes,
                                        const ode::detail::Like<ode::detail::Tracer<N>>& no) {
  return yes + no;
}

#define LANEWISE_TRACE(name)                                               \
  template <int N>                                                         \
  LANEWISE_ANYWHERE constexpr auto name(const ode::detail::Tracer<N>& x) { \
    return x;                                                              \
  }
LANEWISE_TRACE(sqrt)
LANEWISE_TRACE(abs)
LANEWISE_TRACE(exp)
LANEWISE_TRACE(log)
LANEWISE_FOR_EACH_OTHER_FUNCTION(LANEWISE_TRACE)
#undef LANEWISE_TRACE

template <int N>
LANEWISE_ANYWHERE constexpr auto pow(const ode::detail::Tracer<N>& x,
                                     const ode::detail::Like<ode::detail::Tracer<N>>& y) {
  return x + y;
}

template <ode::detail::Constant S, int N>
LANEWISE_ANYWHERE constexpr auto pow(S /*x*/, const ode::detail::Tracer<N>& y) {
  return y;
}

// These come last, so that they see every select.

/// They take any mix of a model's numbers and constants.
template <class A, class B>
LANEWISE_PORTABLE constexpr auto min(const A& a, const B& b) {
  return select(b < a, b, a);
}

template <class A, class B>
LANEWISE_PORTABLE constexpr auto max(const A& a, const B& b) {
  return select(b > a, b, a);
}

}  // namespace lanewise::math

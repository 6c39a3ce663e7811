// Forward differentiation. A model's template is instantiated with Dual in place of its number.
#pragma once

#include <lanewise/kernel/detail/values.hpp>

namespace lanewise::ode::detail {

using namespace lanewise::detail;

/// An int, a float and their like, which a model may mix with its own numbers.
template <class S>
concept Constant = requires(S number) {
  static_cast<double>(number);
  S(0.5);
} && !requires { typename S::Truth; };

/// What comparing two numbers of type `Number` gives. It is for math::select alone.
template <class Number>
struct Condition {
  typename Number::Truth holds;

  explicit operator bool() const = delete;  // A model must not branch on its state. Use math::select.

  friend LANEWISE_PORTABLE constexpr Condition operator!(const Condition& a) { return {!a.holds}; }
  friend LANEWISE_PORTABLE constexpr Condition operator&&(const Condition& a, const Condition& b) {
    return {a.holds && b.holds};
  }
  friend LANEWISE_PORTABLE constexpr Condition operator||(const Condition& a, const Condition& b) {
    return {a.holds || b.holds};
  }
};

/// A value and its derivative in one direction. Most of a model's terms do not depend on a given variable,
/// but a compiler may not drop a product with zero. It does fold `varies`, and then emits only the terms that
/// do.
template <class V>
struct Dual {
  using Truth = decltype(V{} < V{});
  using Scalar = ScalarOf<V>;

  V value;
  V derivative;
  bool varies;

  Dual() = default;
  template <Constant S>
  LANEWISE_PORTABLE Dual(S constant) : value(static_cast<Scalar>(constant)), derivative(0), varies(false) {}
  LANEWISE_PORTABLE Dual(const V& number, const V& rate, bool is_varying)
      : value(number), derivative(is_varying ? rate : V(0)), varies(is_varying) {}

  /// The chain rule, for a function whose value here is `result` and whose slope is `slope()`.
  template <class Slope>
  [[nodiscard]] LANEWISE_PORTABLE Dual chain(const V& result, const Slope& slope) const {
    return {result, varies ? slope() * derivative : V(0), varies};
  }

  /// The same for a function of two, given the term that each contributes.
  LANEWISE_PORTABLE static Dual of_two(const V& result, const Dual& a, const V& from_a, const Dual& b,
                                       const V& from_b) {
    return {result, !a.varies ? from_b : b.varies ? from_a + from_b : from_a, a.varies || b.varies};
  }

  friend LANEWISE_PORTABLE Dual operator+(const Dual& a) { return a; }
  friend LANEWISE_PORTABLE Dual operator-(const Dual& a) { return {-a.value, -a.derivative, a.varies}; }
  friend LANEWISE_PORTABLE Dual operator+(const Dual& a, const Dual& b) {
    return of_two(a.value + b.value, a, a.derivative, b, b.derivative);
  }
  friend LANEWISE_PORTABLE Dual operator-(const Dual& a, const Dual& b) {
    return of_two(a.value - b.value, a, a.derivative, b, -b.derivative);
  }
  friend LANEWISE_PORTABLE Dual operator*(const Dual& a, const Dual& b) {
    return of_two(a.value * b.value, a, a.derivative * b.value, b, a.value * b.derivative);
  }
  friend LANEWISE_PORTABLE Dual operator/(const Dual& a, const Dual& b) {
    const V inverse = 1 / b.value;  // All directions share it.
    const V quotient = a.value / b.value;
    return of_two(quotient, a, a.derivative * inverse, b, -(quotient * inverse) * b.derivative);
  }
  LANEWISE_PORTABLE Dual& operator+=(const Dual& b) { return *this = *this + b; }
  LANEWISE_PORTABLE Dual& operator-=(const Dual& b) { return *this = *this - b; }
  LANEWISE_PORTABLE Dual& operator*=(const Dual& b) { return *this = *this * b; }
  LANEWISE_PORTABLE Dual& operator/=(const Dual& b) { return *this = *this / b; }

  using Test = Condition<Dual>;
  friend LANEWISE_PORTABLE Test operator==(const Dual& a, const Dual& b) { return {a.value == b.value}; }
  friend LANEWISE_PORTABLE Test operator!=(const Dual& a, const Dual& b) { return {a.value != b.value}; }
  friend LANEWISE_PORTABLE Test operator<(const Dual& a, const Dual& b) { return {a.value < b.value}; }
  friend LANEWISE_PORTABLE Test operator<=(const Dual& a, const Dual& b) { return {a.value <= b.value}; }
  friend LANEWISE_PORTABLE Test operator>(const Dual& a, const Dual& b) { return {a.value > b.value}; }
  friend LANEWISE_PORTABLE Test operator>=(const Dual& a, const Dual& b) { return {a.value >= b.value}; }
};

/// Names a parameter's type without taking part in deduction, so that constants convert to it.
template <class T>
struct Identity {
  using Type = T;
};

template <class T>
using Like = typename Identity<T>::Type;

}  // namespace lanewise::ode::detail

namespace lanewise::math {

template <class V>
LANEWISE_PORTABLE auto select(const ode::detail::Condition<ode::detail::Dual<V>>& condition,
                              const ode::detail::Like<ode::detail::Dual<V>>& yes,
                              const ode::detail::Like<ode::detail::Dual<V>>& no) {
  return ode::detail::Dual<V>(select(condition.holds, yes.value, no.value),
                              select(condition.holds, yes.derivative, no.derivative),
                              yes.varies || no.varies);
}

// `slope` is in terms of the argument x and the result r.
#define LANEWISE_DIFFERENTIATE(name, slope)                                           \
  template <class V>                                                                  \
  LANEWISE_PORTABLE ode::detail::Dual<V> name(const ode::detail::Dual<V>& argument) { \
    using S [[maybe_unused]] = detail::ScalarOf<V>;                                   \
    [[maybe_unused]] const V& x = argument.value;                                     \
    const V r = name(x);                                                              \
    return argument.chain(r, [&]() -> V { return slope; });                           \
  }

// At zero, the slopes of a root and of a power below one are infinite. They are taken as zero there, so that
// a species which is absent does not make the whole Jacobian infinite.
LANEWISE_DIFFERENTIATE(sqrt, select(r == 0, V(0), S(0.5) / r))
LANEWISE_DIFFERENTIATE(cbrt, select(r == 0, V(0), 1 / (3 * r * r)))
LANEWISE_DIFFERENTIATE(abs, select(x < 0, V(-1), V(1)))
LANEWISE_DIFFERENTIATE(exp, r)
LANEWISE_DIFFERENTIATE(expm1, r + 1)
LANEWISE_DIFFERENTIATE(log, 1 / x)
LANEWISE_DIFFERENTIATE(log1p, 1 / (1 + x))
LANEWISE_DIFFERENTIATE(log10, S(0.43429448190325183) / x)
LANEWISE_DIFFERENTIATE(sin, cos(x))
LANEWISE_DIFFERENTIATE(cos, -sin(x))
LANEWISE_DIFFERENTIATE(tan, 1 + r * r)
LANEWISE_DIFFERENTIATE(atan, 1 / (1 + x * x))
LANEWISE_DIFFERENTIATE(asin, 1 / sqrt(1 - x * x))
LANEWISE_DIFFERENTIATE(acos, -1 / sqrt(1 - x * x))
LANEWISE_DIFFERENTIATE(sinh, cosh(x))
LANEWISE_DIFFERENTIATE(cosh, sinh(x))
LANEWISE_DIFFERENTIATE(tanh, 1 - r * r)
LANEWISE_DIFFERENTIATE(asinh, 1 / sqrt(x * x + 1))
LANEWISE_DIFFERENTIATE(acosh, 1 / sqrt(x * x - 1))
LANEWISE_DIFFERENTIATE(atanh, 1 / (1 - x * x))
LANEWISE_DIFFERENTIATE(erf, S(1.1283791670955126) * exp(-x * x))
LANEWISE_DIFFERENTIATE(floor, V(0))
#undef LANEWISE_DIFFERENTIATE

template <class V>
LANEWISE_PORTABLE ode::detail::Dual<V> pow(const ode::detail::Dual<V>& x,
                                           const ode::detail::Like<ode::detail::Dual<V>>& y) {
  const V r = pow(x.value, y.value);
  const V by_base = select(x.value == 0, select(y.value == 1, V(1), V(0)), y.value * r / x.value);
  const V by_exponent = y.varies ? select(r == 0, V(0), r * log(x.value)) : V(0);
  // A negative base has no slope in its exponent, which matters only if that does change.
  return x.of_two(r, x, by_base * x.derivative, y,
                  select(y.derivative == 0, V(0), by_exponent * y.derivative));
}

template <ode::detail::Constant S, class V>
LANEWISE_PORTABLE ode::detail::Dual<V> pow(S x, const ode::detail::Dual<V>& y) {
  return pow(ode::detail::Dual<V>(x), y);
}

}  // namespace lanewise::math

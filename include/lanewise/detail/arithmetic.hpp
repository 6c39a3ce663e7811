// The four scalar types, as host code and kernels share them. Kernels cannot use std::complex.
#pragma once

#include <lanewise/detail/portable.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace lanewise::detail {

template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re, im;

  Complex() = default;
  LANEWISE_PORTABLE constexpr Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}

  friend LANEWISE_PORTABLE bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  friend LANEWISE_PORTABLE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend LANEWISE_PORTABLE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend LANEWISE_PORTABLE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend LANEWISE_PORTABLE Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend LANEWISE_PORTABLE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  LANEWISE_PORTABLE Complex& operator+=(Complex b) { return *this = *this + b; }
  LANEWISE_PORTABLE Complex& operator-=(Complex b) { return *this = *this - b; }
  LANEWISE_PORTABLE Complex& operator*=(Complex b) { return *this = *this * b; }
};

template <class T>
struct RealPart {
  using Type = T;
};

template <class R>
struct RealPart<Complex<R>> {
  using Type = R;
};

template <class T>
using RealOf = typename RealPart<T>::Type;

template <class T>
inline constexpr bool kIsComplex = !std::is_same_v<T, RealOf<T>>;

template <class T>
LANEWISE_PORTABLE RealOf<T> real_part(T x) {
  if constexpr (kIsComplex<T>) {
    return x.re;
  } else {
    return x;
  }
}

template <class T>
LANEWISE_PORTABLE T conjugate(T x) {
  if constexpr (kIsComplex<T>) x.im = -x.im;
  return x;
}

/// The larger magnitude of x's parts, or NaN if either is. Unlike the modulus, it cannot overflow.
template <class T>
LANEWISE_PORTABLE RealOf<T> size_of(T x) {
  if constexpr (kIsComplex<T>) {
    return std::abs(x.re) > std::abs(x.im) || std::isnan(x.re) ? std::abs(x.re) : std::abs(x.im);
  } else {
    return std::abs(x);
  }
}

template <class T>
LANEWISE_PORTABLE bool is_finite(T x) {
  return size_of(x) <= std::numeric_limits<RealOf<T>>::max();
}

/// Stays in range wherever the result does.
template <class T>
LANEWISE_PORTABLE T reciprocal_of(T x) {
  if constexpr (kIsComplex<T>) {
    const RealOf<T> shrink = 1 / size_of(x);
    const T unit = x * shrink;
    return conjugate(unit) * (shrink / (unit.re * unit.re + unit.im * unit.im));
  } else {
    return 1 / x;
  }
}

template <class T>
LANEWISE_PORTABLE T not_a_number() {
  constexpr auto kNan = std::numeric_limits<RealOf<T>>::quiet_NaN();
  if constexpr (kIsComplex<T>) {
    return {kNan, kNan};
  } else {
    return kNan;
  }
}

}  // namespace lanewise::detail

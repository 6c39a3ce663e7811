// The four scalar types, as host code and kernels share them. Kernels cannot use std::complex.
#pragma once

#include <lanewise/detail/portable.hpp>

#ifndef __CUDACC_RTC__
#include <math.h>  // It has fabs for float too, under the name that kernels use.
#endif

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
inline constexpr bool kIsComplex = !kSame<T, RealOf<T>>;

template <class R>
inline constexpr R kEpsilon = kSame<R, float> ? 0x1p-23 : 0x1p-52;
template <class R>
inline constexpr R kLargestFinite = kSame<R, float> ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;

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
    return fabs(x.re) > fabs(x.im) || x.re != x.re ? fabs(x.re) : fabs(x.im);
  } else {
    return fabs(x);
  }
}

template <class T>
LANEWISE_PORTABLE bool is_finite(T x) {
  return size_of(x) <= kLargestFinite<RealOf<T>>;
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
#ifdef __CUDA_ARCH__
  const RealOf<T> nan = __int_as_float(0x7fc00000);
#else
  const RealOf<T> nan = NAN;
#endif
  if constexpr (kIsComplex<T>) {
    return {nan, nan};
  } else {
    return nan;
  }
}

}  // namespace lanewise::detail

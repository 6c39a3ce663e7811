// When a pivot, or a whole lane of diagonal pivots, is acceptable. Every backend follows these rules.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/status.hpp>

#include <cfloat>
#include <type_traits>

namespace lanewise::detail {

template <class T>
inline constexpr T kSmallestPivot = std::is_same_v<T, float> ? FLT_MIN : DBL_MIN;
template <class T>
inline constexpr T kLargestFinite = std::is_same_v<T, float> ? FLT_MAX : DBL_MAX;

/// Subnormal pivots count as zero, because their reciprocals can overflow. A NaN or an infinity anywhere
/// in a matrix spreads down its column and so reaches a pivot, provided that no update is skipped.
template <class T>
LANEWISE_PORTABLE Reason pivot_fault(T pivot) {
  if (!(pivot <= kLargestFinite<T> && pivot >= -kLargestFinite<T>)) return Reason::not_finite;
  return pivot < kSmallestPivot<T> && pivot > -kSmallestPivot<T> ? Reason::singular : Reason::none;
}

template <class R>
LANEWISE_PORTABLE Reason pivot_fault(Complex<R> pivot) {
  return pivot_fault(size_of(pivot));
}

/// Why a Cholesky pivot that must exceed `least` is unusable, if it is.
template <class T>
LANEWISE_PORTABLE Reason cholesky_fault(T pivot, T least) {
  if (!is_finite(pivot)) return Reason::not_finite;
  return pivot > least && pivot >= kSmallestPivot<T> ? Reason::none : Reason::not_positive_definite;
}

/// For Options::singularity_tolerance.
template <class T>
double default_tolerance(Index n) {
  return 4 * std::sqrt(static_cast<double>(n)) * std::numeric_limits<RealOf<T>>::epsilon();
}

/// LU's backward error is at most about n*epsilon*|L||U|, entry by entry. Diagonal pivots are kept when
/// they are all usable and |L||U| exceeds |A| by at most this factor, in two senses:
///  - in the infinity norm, which bounds the backward error of any matrix as partial pivoting does;
///  - in every diagonal entry, which no scaling of rows or columns can hide.
/// Kinetics Newton matrices stay below 1.2 in both at their real step sizes.
inline constexpr int kGrowthLimit = 32;

}  // namespace lanewise::detail

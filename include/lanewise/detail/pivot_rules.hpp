// When a pivot is usable, and when partial pivoting has ruined a lane. Every backend follows these rules.
#pragma once

#include <lanewise/detail/arithmetic.hpp>
#include <lanewise/status.hpp>

namespace lanewise::detail {

/// The smallest normal number.
template <class T>
inline constexpr T kSmallestPivot = kSame<T, float> ? 0x1p-126 : 0x1p-1022;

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
LANEWISE_PORTABLE double default_tolerance(Index n) {
  return 4 * sqrt(static_cast<double>(n)) * kEpsilon<RealOf<T>>;
}

struct ShortDouble;

/// Partial pivoting has ruined a lane, which is then `unstable`, at the first column in which an entry of U
/// exceeds the largest entry of A by more than this factor. No scaling of columns changes that test. At the
/// limit, factors stored as `Stored` give a backward error of about 4e-6 in double, 2e-4 in float and 5e-4 in
/// ShortDouble. The limit is never below 4n, since orthogonal matrices can grow by n.
template <class Stored>
LANEWISE_PORTABLE constexpr double ruinous_growth(Index n) {
  const double limit = kSame<RealOf<Stored>, double> ? 0x1p35 : kSame<Stored, ShortDouble> ? 0x1p10 : 0x1p12;
  return limit > 4.0 * n ? limit : 4.0 * n;
}

/// Whether a lane of this size can grow that far. A step at most doubles an entry, or a complex one's parts
/// by 1 + sqrt(2). Complex double lanes of 29 to 32 could grow by up to 2^40, but testing them would take a
/// sixth of their time on a GPU.
template <class Stored>
LANEWISE_PORTABLE constexpr bool can_be_ruined(Index n) {
  const bool is_double = kSame<RealOf<Stored>, double>;
  return n > (kIsComplex<Stored>           ? (is_double ? 32 : 10)
              : is_double                  ? 36
              : kSame<Stored, ShortDouble> ? 11
                                           : 13);
}

/// Applies that test to a column whose largest entry in U has size `in_u`. `entry(row)` reads the column of
/// A, starting on the diagonal: one entry that is large enough settles it, and that is nearly always the
/// first.
template <class Stored, class R, class Entry>
LANEWISE_PORTABLE bool is_ruined(R in_u, int n, int column, const Entry& entry) {
  const R needed = in_u * static_cast<R>(1 / ruinous_growth<Stored>(n));
  int row = column;
  while (size_of(entry(row)) < needed) {
    row = row + 1 < n ? row + 1 : 0;
    if (row == column) return true;
  }
  return false;
}

}  // namespace lanewise::detail

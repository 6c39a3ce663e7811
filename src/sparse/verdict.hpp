// When a sparse lane's factors are acceptable.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/status.hpp>

#include <cmath>

#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

/// Shared pivots must pass the two tests of kGrowthLimit, with this limit. It allows more in double
/// precision, where 1e-13 is still a good backward error, because falling back costs a sparse lane more.
template <class T>
inline constexpr T kSharedGrowthLimit = sizeof(T) == sizeof(float) ? 2 * kGrowthLimit : 32 * kGrowthLimit;

template <class T>
struct Limits {
  T tolerance = 0;  ///< Options::singularity_tolerance.
  /// Off for pivots that came from partial pivoting, where the matrix itself may have a zero.
  bool tests_diagonal = true;
};

/// What factoring one column found. Norms are 1-norms.
template <class V>
struct ColumnSizes {
  V matrix_norm{};
  V matrix_diagonal{};
  V pivot{};
  V product_norm{};      ///< Of the column of |L||U|.
  V product_diagonal{};  ///< Its diagonal entry, without the pivot.
  V stored_norm{};       ///< Of all that was stored for the column.
};

/// Judges a lane from its columns, in order.
template <class T>
struct Verdict {
  Reason reason;
  int step;
  T matrix_norm;
  T product_norm;

  template <Rule R>
  LANEWISE_PORTABLE void add(int column, const ColumnSizes<T>& sizes, const Limits<T>& limits) {
    if (reason != Reason::none) return;
    reason = fault<R>(sizes, limits);
    step = column;
    if (sizes.matrix_norm > matrix_norm) matrix_norm = sizes.matrix_norm;
    if (sizes.product_norm > product_norm) product_norm = sizes.product_norm;
  }

  /// Takes in the verdict on other columns.
  LANEWISE_PORTABLE void merge(const Verdict& other) {
    if (other.reason != Reason::none && (reason == Reason::none || other.step < step)) {
      reason = other.reason;
      step = other.step;
    }
    if (other.matrix_norm > matrix_norm) matrix_norm = other.matrix_norm;
    if (other.product_norm > product_norm) product_norm = other.product_norm;
  }

  [[nodiscard]] LANEWISE_PORTABLE LaneStatus status(const Layout& layout) const {
    if (layout.rule == Rule::eliminate) {
      const bool suits = reason == Reason::none && product_norm <= kSharedGrowthLimit<T> * matrix_norm;
      return {.fell_back = !suits};
    }
    return {.reason = reason,
            .fell_back = layout.rule == Rule::pivot,
            .position = reason == Reason::none ? -1 : layout.column_order[step]};
  }

 private:
  template <Rule R>
  LANEWISE_PORTABLE static Reason fault(const ColumnSizes<T>& sizes, const Limits<T>& limits) {
    if (!is_finite(sizes.matrix_norm)) return Reason::not_finite;
    const Reason of_pivot = R == Rule::cholesky
                                ? cholesky_fault(sizes.pivot, limits.tolerance * sizes.matrix_diagonal)
                                : pivot_fault(sizes.pivot);
    if (of_pivot != Reason::none) return of_pivot;
    if (R == Rule::reflect && std::abs(sizes.pivot) <= limits.tolerance * sizes.matrix_norm) {
      return Reason::singular;
    }
    if (R == Rule::eliminate && limits.tests_diagonal &&
        sizes.product_diagonal > kSharedGrowthLimit<T> * std::abs(sizes.matrix_diagonal)) {
      return Reason::unstable;
    }
    return is_finite(sizes.stored_norm) ? Reason::none : Reason::not_finite;
  }
};

}  // namespace lanewise::detail::sparse

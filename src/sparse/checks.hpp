// When a sparse lane's factors are acceptable.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/detail/pack.hpp>
#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/status.hpp>

#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

template <class T>
struct Tolerances {
  T singularity = 0;  ///< For Cholesky and QR.
  GrowthLimits<T> growth{};
};

/// What factoring one column found.
template <class V>
struct ColumnSummary {
  V matrix_size{};  ///< The largest magnitude in the matrix's column for LU, and otherwise their sum.
  V matrix_diagonal{};
  V pivot{};
  V largest_in_u{};
  V largest_product{};
  V largest_diagonal_product{};
  V zero_or_nan{};  ///< NaN unless all that was stored is finite.
};

/// Judges the lanes of V from their columns, in order: each fails at its first faulty one.
template <Factorisation F, class V>
class Check {
  using T = ScalarOf<V>;

 public:
  LANEWISE_PORTABLE void add(const Layout& layout, int step, const ColumnSummary<V>& column,
                             const Tolerances<T>& tolerances) {
    for (int c = 0; c < kWidth<V>; ++c) {
      if (faults_[c].reason == Reason::none) faults_[c] = {reason_of(layout, column, c, tolerances), step};
    }
  }

  /// Takes in the check of other columns.
  LANEWISE_PORTABLE void merge(const Check& other) {
    for (int c = 0; c < kWidth<V>; ++c) {
      const Fault theirs = other.faults_[c];
      if (theirs.reason != Reason::none &&
          (faults_[c].reason == Reason::none || theirs.step < faults_[c].step)) {
        faults_[c] = theirs;
      }
    }
  }

  [[nodiscard]] LANEWISE_PORTABLE LaneStatus status(const Layout& layout, int c,
                                                    const Tolerances<T>& /*tolerances*/) const {
    return {.reason = faults_[c].reason,
            .fell_back = F == Factorisation::pivoting_lu,
            .position = faults_[c].reason == Reason::none ? -1 : layout.given_column(faults_[c].step)};
  }

 private:
  struct Fault {
    Reason reason;
    int step;
  };

  LANEWISE_PORTABLE static Reason reason_of([[maybe_unused]] const Layout& layout,
                                            const ColumnSummary<V>& column, int c,
                                            [[maybe_unused]] const Tolerances<T>& tolerances) {
    const T size = component(column.matrix_size, c);
    const T pivot = component(column.pivot, c);
    if (!is_finite(size)) return Reason::not_finite;
    const Reason of_pivot =
        F == Factorisation::cholesky
            ? cholesky_fault(pivot, tolerances.singularity * component(column.matrix_diagonal, c))
            : pivot_fault(pivot);
    if (of_pivot != Reason::none) return of_pivot;
    if constexpr (F == Factorisation::qr) {
      if (magnitude(pivot) <= tolerances.singularity * size) return Reason::singular;
    } else if constexpr (F == Factorisation::pivoting_lu) {
      const T limit = static_cast<T>(ruinous_growth<T>(layout.n));
      if (component(column.largest_in_u, c) > limit * size) return Reason::unstable;
    }
    return component(column.zero_or_nan, c) == 0 ? Reason::none : Reason::not_finite;
  }

  Fault faults_[kWidth<V>] = {};
};

/// Shared pivots never fail a lane. One that they do not suit is marked to fall back.
template <class V>
class Check<Factorisation::static_lu, V> {
  using T = ScalarOf<V>;

 public:
  LANEWISE_PORTABLE void add(const Layout& /*layout*/, int /*step*/, const ColumnSummary<V>& column,
                             const Tolerances<T>& tolerances) {
    growth_.add_entry(column.matrix_size);
    growth_.add_product(column.largest_product);
    growth_.add_pivot(magnitude(column.pivot), magnitude(column.matrix_diagonal),
                      column.largest_diagonal_product, tolerances.growth);
    growth_.require_finite(column.zero_or_nan);
  }

  LANEWISE_PORTABLE void merge(const Check& other) { growth_.merge(other.growth_); }

  [[nodiscard]] LANEWISE_PORTABLE LaneStatus status(const Layout& /*layout*/, int c,
                                                    const Tolerances<T>& tolerances) const {
    return {.fell_back = component(growth_.excess(tolerances.growth), c) != 0};
  }

 private:
  Growth<T, V> growth_;
};

}  // namespace lanewise::detail::sparse

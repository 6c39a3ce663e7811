// Partial pivoting for the lanes that the shared pivots do not suit, as both devices share it.
//
// Such a lane keeps its matrix in place of its factors, and has its pivoted factors in a direct-mapped cache:
// lane l in line l % lines. A solve that finds another lane's tag there factors again. So any number of lanes
// can fall back, in memory that is a small share of the factors'.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/detail/team.hpp>
#include <lanewise/status.hpp>

#include <cmath>

#include "sparse/columns.hpp"

namespace lanewise::detail::sparse {

/// The status of a lane that has no room to fall back, or that has a NaN or an infinity in this column.
LANEWISE_PORTABLE LaneStatus unpivoted_status(int column_not_finite) {
  return {.reason = column_not_finite >= 0 ? Reason::not_finite : Reason::unstable,
          .position = column_not_finite};
}

/// A team's view of the matrix that a lane has kept. `input(p)` gives input p of the layout, and is finite.
template <Team Threads, class T, class Input>
struct KeptMatrix {
  Threads team;
  const Layout& layout;
  Input input;

  /// Partial pivoting is blind to the scales of the columns, but misled by those of the rows. So each row
  /// gets the power of two that brings its 1-norm near 1. Where it is rather the columns whose scales differ,
  /// that norm is taken as if they were alike. `column_sizes` is room for n numbers.
  LANEWISE_PORTABLE void equilibrate(T* scales, T* column_sizes) const {
    T* const row_sizes = scales;
    each_line([&](int i) {
      row_sizes[i] = 0;
      column_sizes[i] = 0;
      in_row(i, [&](int /*j*/, T entry) { row_sizes[i] = larger(row_sizes[i], magnitude(entry)); });
      in_column(i, [&](int /*j*/, T entry) { column_sizes[i] = larger(column_sizes[i], magnitude(entry)); });
    });
    team.sync();

    // The scales that are really there bring more entries near the largest of their line.
    T gain_by_columns = 0;
    each_line([&](int i) {
      in_row(i, [&](int j, T entry) {
        if (entry != 0) gain_by_columns += std::logb(row_sizes[i]) - std::logb(column_sizes[j]);
      });
    });
    const bool by_columns = sum(team, gain_by_columns) > 0;
    team.sync();
    each_line([&](int i) { scales[i] = row_scale(i, row_sizes[i], by_columns ? column_sizes : nullptr); });
    team.sync();
  }

  /// Overwrites `b(row)` with the solution. Iterative refinement makes its accuracy independent of any
  /// scaling that equilibration missed (Skeel, 1980). `y` is room for n numbers of the team's own.
  template <class Vector>
  LANEWISE_PORTABLE void solve(Columns<Factorisation::pivoting_lu, Threads, T> factors, bool transposed,
                               const Vector& b, T* y) const {
    each_line([&](int i) { y[i] = 0; });
    team.sync();
    for (int pass = 0; pass <= kMostRefinements; ++pass) {
      const auto residual = [&](int i) {
        T rest = b(i);
        const auto subtract = [&](int j, T entry) { rest -= entry * y[j]; };
        if (pass > 0) transposed ? in_column(i, subtract) : in_row(i, subtract);
        return rest;
      };
      int unsettled = 0;
      factors.solve(transposed, residual, [&](int i, T change) {
        if (pass > 0 && !is_finite(change)) return;  // A residual can overflow where the solution does not.
        y[i] += change;
        if (magnitude(change) > std::sqrt(kEpsilon<T>) * magnitude(y[i])) unsettled = 1;
      });
      if (greatest(team, unsettled) == 0) break;
    }
    each_line([&](int i) { b(i) = y[i]; });
    team.sync();
  }

 private:
  static constexpr int kMostRefinements = 4;

  template <class Action>
  LANEWISE_PORTABLE void each_line(const Action& action) const {
    for (int i = team.rank(); i < layout.unknowns; i += team.size()) action(i);
  }

  /// Calls `visit(column, entry)`. These two number rows and columns as the caller does.
  template <class Visit>
  LANEWISE_PORTABLE void in_row(int row, const Visit& visit) const {
    for (int k = layout.row_starts[row]; k < layout.row_starts[row + 1]; ++k) {
      visit(layout.input_columns[layout.row_inputs[k]], input(layout.row_inputs[k]));
    }
  }

  template <class Visit>
  LANEWISE_PORTABLE void in_column(int column, const Visit& visit) const {
    const int step = layout.column_steps[column];
    for (int p = layout.input_starts[step]; p < layout.input_starts[step + 1]; ++p) {
      visit(layout.given_row(layout.input_rows[p]), input(p));
    }
  }

  [[nodiscard]] LANEWISE_PORTABLE T row_scale(int row, T largest, const T* column_sizes) const {
    if (largest < kSmallestPivot<T>) return 0;  // Subnormal rows count as zero, as subnormal pivots do.
    T norm = 0;
    T smallest = largest;
    in_row(row, [&](int column, T entry) {
      if (entry == 0) return;
      norm += magnitude(entry) / (column_sizes ? column_sizes[column] : largest);
      smallest = smaller(smallest, magnitude(entry));
    });
    const T wanted = (column_sizes ? 1 : 1 / largest) / larger(T(kSmallestPivot<T>), norm);
    const T without_underflow = smaller(T(1), kSmallestPivot<T> / kEpsilon<T> / smallest);
    return std::ldexp(T(1), std::ilogb(larger(larger(wanted, without_underflow), T(kSmallestPivot<T>))));
  }
};

}  // namespace lanewise::detail::sparse

// Left-looking factorisation over a pattern that is known beforehand, written once for every Factorisation
// and both devices. As in Gilbert and Peierls' LU (1988), column j is scattered into a dense vector, the
// earlier steps that reach it are applied, and what is left becomes step j. A Team shares the work on one
// column.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/detail/pack.hpp>
#include <lanewise/detail/team.hpp>

#include <cmath>

#include "sparse/checks.hpp"
#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

/// Several teams may factor one lane as a pipeline. Each takes every teams()-th column from its own number
/// on, calls wait_for(k) before it reads step k, and ends a column with finish(j). This is the pipeline of
/// one.
struct OneTeam {
  LANEWISE_PORTABLE static constexpr int team() { return 0; }
  LANEWISE_PORTABLE static constexpr int teams() { return 1; }
  LANEWISE_PORTABLE static void wait_for(int /*step*/) {}
  LANEWISE_PORTABLE static void finish(int /*column*/) {}
};

/// A team's view of one lane, or one pack of lanes.
template <Factorisation F, Team Threads, class V>
struct Columns {
  using T = ScalarOf<V>;

  Threads team;
  const Layout& layout;
  V* values;  ///< The lane's slots.
  V* x;       ///< n numbers of the team's own.

  /// `read(p)` gives input p of the layout. `per_step` is room for n numbers that the lane's teams share:
  /// each step's pivot in Cholesky, and its largest multiplier in static LU. Returns the check of this team's
  /// columns.
  template <class Read, class Pipeline = OneTeam>
  LANEWISE_PORTABLE Check<F, V> factor(const Read& read, V* per_step, const Tolerances<T>& tolerances,
                                       Pipeline pipeline = {}) {
    each(0, layout.n, [&](int i) { x[i] = V{}; });
    team.sync();
    Check<F, V> check;
    for (int j = pipeline.team(); j < layout.n; j += pipeline.teams()) {
      ColumnSummary<V> summary;
      scatter(j, read, summary);
      update(j, per_step, pipeline);
      make_step(j, per_step, summary);
      pipeline.finish(j);
      check.add(layout, j, summary, tolerances);
    }
    return check;
  }

  /// For QR, before factor(). A column's norm says little while some rows dwarf the others.
  template <class Read, class Pipeline = OneTeam>
  LANEWISE_PORTABLE void balance_rows(const Read& read, const Pipeline& pipeline = {}) {
    const int stride = team.size() * pipeline.teams();
    for (int i = pipeline.team() * team.size() + team.rank(); i < layout.unknowns; i += stride) {
      V norm{};
      for (int p = layout.row_starts[i]; p < layout.row_starts[i + 1]; ++p) {
        norm += magnitude(read(layout.row_inputs[p]));
      }
      values[layout.row_scales() + i] = norm == V{} ? V{} : T(1) / (norm + kSmallestPivot<T>);
    }
  }

  /// `load(row)` and `store(row, value)` reach the right-hand side, in the caller's order.
  template <class Load, class Store>
  LANEWISE_PORTABLE void solve(bool transposed, const Load& load, const Store& store) {
    const int n = layout.n;
    if (F == Factorisation::cholesky || !transposed) {
      each(0, n, [&](int i) { x[i] = is_link(i) ? V{} : balanced(i, load(layout.row_order[i])); });
      team.sync();
      for (int k = 0; k < n; ++k) apply_step(k);
      if constexpr (F == Factorisation::cholesky) {
        each(0, n, [&](int i) { x[i] *= values[i]; });
        team.sync();
        for (int k = n - 1; k >= 0; --k) apply_transposed_step(k);
        each_unknown([&](int i) { store(layout.column_order[i], x[i]); });
      } else {
        for (int j = n - 1; j > 0; --j) subtract_backwards(layout.upper[j], layout.upper[j + 1], x[j]);
        each_unknown([&](int i) { store(layout.column_order[i], x[i] * values[i]); });
      }
    } else {
      each(0, n, [&](int i) { x[i] = is_link(i) ? V{} : load(layout.column_order[i]) * values[i]; });
      team.sync();
      for (int j = 1; j < n; ++j) set(j, x[j] - dot(layout.upper[j], layout.upper[j + 1]));
      for (int k = n - 1; k >= 0; --k) apply_transposed_step(k);
      each_unknown([&](int i) { store(layout.row_order[i], balanced(i, x[i])); });
    }
    team.sync();
  }

 private:
  static constexpr bool kIsLu = F == Factorisation::static_lu || F == Factorisation::pivoting_lu;

  template <class Action>
  LANEWISE_PORTABLE void each(int begin, int end, const Action& action) const {
    for (int i = begin + team.rank(); i < end; i += team.size()) action(i);
  }

  template <class Action>
  LANEWISE_PORTABLE void each_unknown(const Action& action) const {
    each(0, layout.n, [&](int step) {
      if (!is_link(step)) action(step);
    });
  }

  [[nodiscard]] LANEWISE_PORTABLE bool is_link(int step) const {
    return merges_rows(F) && layout.is_link(step);
  }

  /// The row that a pivoting step exchanges with its own, and the scale of a reflection.
  [[nodiscard]] LANEWISE_PORTABLE V& pivot_row(int step) const { return values[layout.entries + step]; }
  [[nodiscard]] LANEWISE_PORTABLE V& tau(int step) const { return values[layout.entries + step]; }

  [[nodiscard]] LANEWISE_PORTABLE const V& row_scale(int row) const {
    return values[layout.row_scales() + layout.given_row(row)];
  }

  [[nodiscard]] LANEWISE_PORTABLE V balanced([[maybe_unused]] int row, const V& value) const {
    if constexpr (merges_rows(F)) {
      return value * row_scale(row);
    } else {
      return value;
    }
  }

  LANEWISE_PORTABLE void set(int row, const V& value) {
    team.sync();
    if (team.rank() == 0) x[row] = value;
    team.sync();
  }

  LANEWISE_PORTABLE void exchange(int row, int other) {
    if (row == other) return;
    const V value = x[row];
    set(row, V{x[other]});
    set(other, value);
  }

  [[nodiscard]] LANEWISE_PORTABLE V dot(int begin, int end) const {
    V total{};
    each(begin, end, [&](int slot) { total += values[slot] * x[layout.rows[slot]]; });
    return sum(team, total);
  }

  LANEWISE_PORTABLE void subtract(int begin, int end, V times) {
    each(begin, end, [&](int slot) { x[layout.rows[slot]] -= values[slot] * times; });
    team.sync();
  }

  /// Keeps a back substitution reading memory in one direction, which the prefetcher can follow.
  LANEWISE_PORTABLE void subtract_backwards(int begin, int end, V times) {
    for (int slot = end - 1 - team.rank(); slot >= begin; slot -= team.size()) {
      x[layout.rows[slot]] -= values[slot] * times;
    }
    team.sync();
  }

  LANEWISE_PORTABLE void apply_step(int k) {
    const int begin = layout.lower[k];
    const int end = layout.lower[k + 1];
    if constexpr (F == Factorisation::pivoting_lu) exchange(k, static_cast<int>(pivot_row(k)));
    V times = x[k];
    if constexpr (F == Factorisation::qr) {
      times = tau(k) * (times + dot(begin, end));
      set(k, x[k] - times);
    }
    subtract(begin, end, times);
  }

  LANEWISE_PORTABLE void apply_transposed_step(int k) {
    if constexpr (F == Factorisation::qr) {
      apply_step(k);
    } else {
      set(k, x[k] - dot(layout.lower[k], layout.lower[k + 1]));
      if constexpr (F == Factorisation::pivoting_lu) exchange(k, static_cast<int>(pivot_row(k)));
    }
  }

  template <class Read>
  LANEWISE_PORTABLE void scatter(int j, const Read& read, ColumnSummary<V>& summary) {
    V size{};
    const auto put = [&](int row, const V& value) {
      x[row] = value;
      size = kIsLu ? larger(size, magnitude(value)) : size + magnitude(value);
    };
    each(layout.input_starts[j], layout.input_starts[j + 1], [&](int p) {
      const int row = layout.input_rows[p];
      put(row, balanced(row, read(p)));
    });
    if (is_link(j) && team.rank() == 0) {
      put(j, V{} + T(1));
      put(layout.link_rows[j], V{} - T(1));
    }
    team.sync();
    summary.matrix_diagonal = x[j];
    if (F == Factorisation::static_lu && layout.has_stand_ins) {
      summary.matrix_diagonal = larger<V>(magnitude(x[j]), layout.stand_ins[j].size(read));
    }
    summary.matrix_size = kIsLu ? greatest(team, size) : sum(team, size);
    team.sync();
  }

  template <class Pipeline>
  LANEWISE_PORTABLE void update(int j, [[maybe_unused]] const V* pivots, Pipeline& pipeline) {
    for (int slot = layout.upper[j]; slot < layout.upper[j + 1]; ++slot) {
      const int k = layout.rows[slot];
      pipeline.wait_for(k);
      if constexpr (F == Factorisation::cholesky) {
        const int mirror = layout.mirrors[slot - layout.upper[0]];
        subtract(mirror, layout.lower[k + 1], values[mirror] * pivots[k]);
      } else {
        apply_step(k);
      }
    }
  }

  /// Ties go to the first row.
  LANEWISE_PORTABLE void bring_up_largest(int j) {
    T largest = larger(T(0), magnitude(x[j]));
    int row = j;
    each(layout.lower[j], layout.lower[j + 1], [&](int slot) {
      const T size = magnitude(x[layout.rows[slot]]);
      if (size > largest) {
        largest = size;
        row = layout.rows[slot];
      }
    });
    row = -greatest(team, largest == greatest(team, largest) ? -row : -layout.n);
    if (team.rank() == 0) pivot_row(j) = static_cast<T>(row);
    exchange(j, row);
  }

  /// What a Householder reflection leaves on the diagonal. Dividing by `size` keeps the squares in range.
  [[nodiscard]] LANEWISE_PORTABLE V reflected_diagonal(int j, const V& size) const {
    const V unit = size + kSmallestPivot<T>;
    const V shrink = T(1) / unit;
    V squares{};
    each(layout.lower[j], layout.lower[j + 1], [&](int slot) {
      const V value = x[layout.rows[slot]] * shrink;
      squares += value * value;
    });
    const V head = x[j] * shrink;
    squares = sum(team, squares) + head * head;
    return -unit * assemble<V>([&](int c) {
      return std::copysign(std::sqrt(component(squares, c)), component(head, c));
    });
  }

  /// Moves column j from x to its slots, and leaves x all zero.
  LANEWISE_PORTABLE void make_step(int j, [[maybe_unused]] V* per_step, ColumnSummary<V>& summary) {
    if constexpr (F == Factorisation::pivoting_lu) bring_up_largest(j);
    summary.pivot = x[j];
    if constexpr (F == Factorisation::qr) summary.pivot = reflected_diagonal(j, summary.matrix_size);
    const V reciprocal = T(1) / summary.pivot;
    V lower_scale = reciprocal;
    if constexpr (F == Factorisation::qr) {
      lower_scale = T(1) / (x[j] - summary.pivot);
      if (team.rank() == 0) tau(j) = (summary.pivot - x[j]) * reciprocal;
      // Reflections mix a row of zeros with others, and rounding then hides it from the tolerance.
      summary.pivot = row_scale(j) == V{} ? V{} : summary.pivot;
    }

    V zero_or_nan{};
    const auto move = [&](int slot, const V& scale) {
      V& entry = x[layout.rows[slot]];
      const V stored = entry * scale;
      entry = V{};
      values[slot] = stored;
      zero_or_nan += stored * T(0);
      return stored;
    };
    V multiplier{};
    each(layout.lower[j], layout.lower[j + 1],
         [&](int slot) { multiplier = larger(multiplier, magnitude(move(slot, lower_scale))); });
    if constexpr (F != Factorisation::cholesky) {
      each(layout.upper[j], layout.upper[j + 1], [&](int slot) {
        measure_upper(slot, per_step, summary);
        move(slot, reciprocal);
      });
    }

    summary.zero_or_nan = sum(team, zero_or_nan);
    if constexpr (F == Factorisation::static_lu) {
      summary.largest_product = greatest(team, summary.largest_product);
      summary.largest_diagonal_product = greatest(team, summary.largest_diagonal_product);
      multiplier = greatest(team, multiplier);
      if (team.rank() == 0) per_step[j] = multiplier;
    } else if constexpr (F == Factorisation::pivoting_lu) {
      summary.largest_in_u = larger(greatest(team, summary.largest_in_u), magnitude(summary.pivot));
    } else if constexpr (F == Factorisation::cholesky) {
      if (team.rank() == 0) per_step[j] = summary.pivot;
    }
    if (team.rank() == 0) values[j] = reciprocal;
    set(j, V{});
  }

  /// Adds an entry of U, which still lies in x, to this thread's part of the summary.
  LANEWISE_PORTABLE void measure_upper(int slot, [[maybe_unused]] const V* multipliers,
                                       [[maybe_unused]] ColumnSummary<V>& summary) const {
    const int k = layout.rows[slot];
    [[maybe_unused]] const V size = magnitude(x[k]);
    if constexpr (F == Factorisation::pivoting_lu) summary.largest_in_u = larger(summary.largest_in_u, size);
    if constexpr (F == Factorisation::static_lu) {
      summary.largest_product = larger<V>(summary.largest_product, size * multipliers[k]);
      if (const int mirror = layout.mirrors[slot - layout.upper[0]]; mirror >= 0) {
        summary.largest_diagonal_product =
            larger<V>(summary.largest_diagonal_product, size * magnitude(values[mirror]));
      }
    }
  }
};

}  // namespace lanewise::detail::sparse

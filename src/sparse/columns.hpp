// Factorisation by columns, for any rule, written once for the CPU and the GPU. Column j is spread into a
// dense vector, the earlier steps that reach it are applied, and what is left becomes step j.
//
// A Team shares the work on one column. It has rank(), size(), sync(), sum(value), and
// row_of_largest(magnitude, row). Several teams may work on a lane: each takes the columns from
// first_column() in strides of column_stride(), calls wait_for(k) before it reads step k, and ends with
// finish(j). Each team then has the verdict on its own columns.
#pragma once

#include <lanewise/detail/pack.hpp>

#include "sparse/layout.hpp"
#include "sparse/verdict.hpp"

namespace lanewise::detail::sparse {

/// One thread by itself.
struct Alone {
  static constexpr int rank() { return 0; }
  static constexpr int size() { return 1; }
  static constexpr int first_column() { return 0; }
  static constexpr int column_stride() { return 1; }
  static void sync() {}
  static void wait_for(int /*step*/) {}
  static void finish(int /*column*/) {}

  template <class V>
  static V sum(const V& value) {
    return value;
  }
  template <class T>
  static int row_of_largest(T /*magnitude*/, int row) {
    return row;
  }
};

/// A team's view of one lane, or one pack of lanes.
template <Rule R, class Team, class V>
struct Columns {
  using T = ScalarOf<V>;

  Team team;
  const Layout& layout;
  V* values;  ///< The lane's slots.
  V* x;       ///< n numbers of the team's own.

  /// `read(p)` gives input p of the layout. `step_sizes` is room for n numbers that the lane's teams share.
  /// `verdicts` has one for each component of V, and starts as zeros.
  template <class Read>
  LANEWISE_PORTABLE void factor(const Read& read, V* step_sizes, Verdict<T>* verdicts,
                                const Limits<T>& limits) {
    each(0, layout.n, [&](int i) { x[i] = V{}; });
    team.sync();
    for (int j = team.first_column(); j < layout.n; j += team.column_stride()) {
      ColumnSizes<V> sizes;
      spread(j, read, sizes);
      update(j, step_sizes);
      make_step(j, step_sizes, sizes);
      team.finish(j);
      for (int c = 0; c < kWidth<V>; ++c) verdicts[c].template add<R>(j, sizes_of_lane(sizes, c), limits);
    }
  }

  /// For Rule::reflect, before factor(). A column's norm says little while some rows dwarf the others.
  template <class Read>
  LANEWISE_PORTABLE void balance_rows(const Read& read) {
    const int stride = team.size() * team.column_stride();
    for (int i = team.first_column() * team.size() + team.rank(); i < layout.n; i += stride) {
      V norm{};
      for (int p = layout.row_starts[i]; p < layout.row_starts[i + 1]; ++p) {
        norm += magnitude(read(layout.row_inputs[p]));
      }
      row_scale(i) = T(1) / (norm + kSmallestPivot<T>);
    }
  }

  /// `load(row)` and `store(row, value)` reach the right-hand side, in the caller's order.
  template <class Load, class Store>
  LANEWISE_PORTABLE void solve(bool transposed, const Load& load, const Store& store) {
    const int n = layout.n;
    if (R == Rule::cholesky || !transposed) {
      each(0, n, [&](int i) { x[i] = balanced(i, load(layout.row_order[i])); });
      team.sync();
      for (int k = 0; k < n; ++k) apply_step(k);
      if constexpr (R == Rule::cholesky) {
        each(0, n, [&](int i) { x[i] *= values[i]; });
        team.sync();
        for (int k = n - 1; k >= 0; --k) apply_transposed_step(k);
        each(0, n, [&](int i) { store(layout.column_order[i], x[i]); });
      } else {
        for (int j = n - 1; j > 0; --j) subtract_backwards(layout.upper[j], layout.upper[j + 1], x[j]);
        each(0, n, [&](int i) { store(layout.column_order[i], x[i] * values[i]); });
      }
    } else {
      each(0, n, [&](int i) { x[i] = load(layout.column_order[i]) * values[i]; });
      team.sync();
      for (int j = 1; j < n; ++j) set(j, x[j] - dot(layout.upper[j], layout.upper[j + 1]));
      for (int k = n - 1; k >= 0; --k) apply_transposed_step(k);
      each(0, n, [&](int i) { store(layout.row_order[i], balanced(i, x[i])); });
    }
    team.sync();
  }

 private:
  template <class Action>
  LANEWISE_PORTABLE void each(int begin, int end, const Action& action) const {
    for (int i = begin + team.rank(); i < end; i += team.size()) action(i);
  }

  /// The row that a pivoting step exchanges with its own, or the scale of a reflection.
  [[nodiscard]] LANEWISE_PORTABLE V& note(int step) const { return values[layout.notes + step]; }
  [[nodiscard]] LANEWISE_PORTABLE V& row_scale(int row) const { return note(layout.n + row); }

  [[nodiscard]] LANEWISE_PORTABLE V balanced([[maybe_unused]] int row, const V& value) const {
    if constexpr (R == Rule::reflect) return value * row_scale(row);
    return value;
  }

  LANEWISE_PORTABLE void set(int row, const V& value) {
    team.sync();
    if (team.rank() == 0) x[row] = value;
    team.sync();
  }

  LANEWISE_PORTABLE void exchange(int row, int other) {
    if (row == other) return;
    const V value = x[row];
    set(row, x[other]);
    set(other, value);
  }

  [[nodiscard]] LANEWISE_PORTABLE V dot(int begin, int end) const {
    V total{};
    each(begin, end, [&](int slot) { total += values[slot] * x[layout.rows[slot]]; });
    return team.sum(total);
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
    if constexpr (R == Rule::pivot) exchange(k, static_cast<int>(note(k)));
    V times = x[k];
    if constexpr (R == Rule::reflect) {
      times = note(k) * (times + dot(begin, end));
      set(k, x[k] - times);
    }
    subtract(begin, end, times);
  }

  LANEWISE_PORTABLE void apply_transposed_step(int k) {
    if constexpr (R == Rule::reflect) {
      apply_step(k);
    } else {
      set(k, x[k] - dot(layout.lower[k], layout.lower[k + 1]));
      if constexpr (R == Rule::pivot) exchange(k, static_cast<int>(note(k)));
    }
  }

  template <class Read>
  LANEWISE_PORTABLE void spread(int j, const Read& read, ColumnSizes<V>& sizes) {
    V norm{};
    each(layout.input_starts[j], layout.input_starts[j + 1], [&](int p) {
      const int row = layout.input_rows[p];
      const V value = balanced(row, read(p));
      x[row] = value;
      norm += magnitude(value);
    });
    team.sync();
    sizes.matrix_diagonal = x[j];
    sizes.matrix_norm = team.sum(norm);
    team.sync();
  }

  LANEWISE_PORTABLE void update(int j, [[maybe_unused]] const V* step_sizes) {
    for (int slot = layout.upper[j]; slot < layout.upper[j + 1]; ++slot) {
      const int k = layout.rows[slot];
      team.wait_for(k);
      if constexpr (R == Rule::cholesky) {
        const int mirror = layout.mirrors[slot - layout.upper[0]];
        subtract(mirror, layout.lower[k + 1], values[mirror] * step_sizes[k]);
      } else {
        apply_step(k);
      }
    }
  }

  LANEWISE_PORTABLE void bring_up_largest(int j) {
    T largest = magnitude(x[j]);
    int row = j;
    each(layout.lower[j], layout.lower[j + 1], [&](int slot) {
      const T size = magnitude(x[layout.rows[slot]]);
      if (size > largest) {
        largest = size;
        row = layout.rows[slot];
      }
    });
    row = team.row_of_largest(largest, row);
    if (team.rank() == 0) note(j) = static_cast<T>(row);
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
    squares = team.sum(squares) + head * head;
    return -unit * assemble<V>([&](int c) {
      return std::copysign(std::sqrt(component(squares, c)), component(head, c));
    });
  }

  /// Moves column j from x to its slots, and leaves x all zero. A step's size is its pivot in Cholesky, and
  /// otherwise the norm of its column of L.
  LANEWISE_PORTABLE void make_step(int j, V* step_sizes, ColumnSizes<V>& sizes) {
    if constexpr (R == Rule::pivot) bring_up_largest(j);
    sizes.pivot = x[j];
    if constexpr (R == Rule::reflect) sizes.pivot = reflected_diagonal(j, sizes.matrix_norm);
    const V reciprocal = T(1) / sizes.pivot;
    V lower_scale = reciprocal;
    if constexpr (R == Rule::reflect) {
      lower_scale = T(1) / (x[j] - sizes.pivot);
      if (team.rank() == 0) note(j) = (sizes.pivot - x[j]) * reciprocal;
    }

    const auto move = [&](int slot, const V& scale) {
      V& entry = x[layout.rows[slot]];
      const V stored = entry * scale;
      entry = V{};
      values[slot] = stored;
      return magnitude(stored);
    };
    V lower_norm{};
    V upper_norm{};
    V product_norm{};
    V product_diagonal{};
    each(layout.lower[j], layout.lower[j + 1], [&](int slot) { lower_norm += move(slot, lower_scale); });
    if constexpr (R != Rule::cholesky) {
      each(layout.upper[j], layout.upper[j + 1], [&](int slot) {
        if constexpr (R == Rule::eliminate) {
          const V size = magnitude(x[layout.rows[slot]]);
          const int mirror = layout.mirrors[slot - layout.upper[0]];
          product_norm += size * step_sizes[layout.rows[slot]];
          if (mirror >= 0) product_diagonal += size * magnitude(values[mirror]);
        }
        upper_norm += move(slot, reciprocal);
      });
    }
    const V step_norm = team.sum(lower_norm) + T(1);
    sizes.stored_norm = step_norm + team.sum(upper_norm);
    if constexpr (R == Rule::eliminate) {
      sizes.product_norm = team.sum(product_norm) + step_norm * magnitude(sizes.pivot);
      sizes.product_diagonal = team.sum(product_diagonal);
    }
    if (team.rank() == 0) {
      values[j] = reciprocal;
      step_sizes[j] = R == Rule::cholesky ? sizes.pivot : step_norm;
    }
    set(j, V{});
  }

  LANEWISE_PORTABLE static ColumnSizes<T> sizes_of_lane(const ColumnSizes<V>& all, int c) {
    return {
        component(all.matrix_norm, c),  component(all.matrix_diagonal, c),  component(all.pivot, c),
        component(all.product_norm, c), component(all.product_diagonal, c), component(all.stored_norm, c)};
  }
};

}  // namespace lanewise::detail::sparse

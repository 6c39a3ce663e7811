#include "sparse/analysis/threshold_pivoting.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>
#include <vector>

namespace lanewise::detail::sparse {
namespace {

class ThresholdLu {
 public:
  ThresholdLu(const Pattern& pattern, std::span<const double> values, const Matching& matching,
              ThresholdPolicy policy)
      : policy_(policy),
        entries_(pattern.entries),
        columns_(entries_by_columns(pattern.n, entries_)),
        row_exponents_(pattern.n),
        column_exponents_(pattern.n),
        row_of_(matching.pivot_rows),
        column_of_(inverse(row_of_)),
        step_of_row_(pattern.n, -1),
        weights_(pattern.n),
        x_(pattern.n),
        is_reached_(pattern.n) {
    for (int k = 0; k < pattern.n && policy.is_scaled; ++k) {
      row_exponents_[k] = static_cast<int>(std::lround(matching.log_row_scales[k]));
      column_exponents_[k] = static_cast<int>(std::lround(matching.log_column_scales[k]));
    }
    for (const auto [row, column] : entries_) {
      values_.push_back(std::ldexp(values[values_.size()], row_exponents_[row] + column_exponents_[column]));
      ++weights_[row];
    }
    // A long row gathers large sums, so only a heavy handicap keeps it from winning.
    for (double& weight : weights_)
      weight = policy.avoids_long_rows && weight * weight > 4.0 * pattern.n ? 1 / (weight * weight) : 1;
  }

  std::optional<PivotOrder> factor(std::span<const int> columns, Index limit) {
    std::vector<std::vector<int>> waiting_for(columns.size());
    std::vector<int> delays(columns.size());
    const std::vector<int> turn = inverse(columns);
    for (const int next : columns) {
      std::vector<int> ready = std::move(waiting_for[next]);
      for (ready.push_back(next); !ready.empty();) {
        const int column = ready.back();
        ready.pop_back();
        if (!update(column) || order_.entries > limit) return {};
        const int largest = std::ranges::max(candidates_, {}, [&](int row) { return size(row); });
        const double least = policy_.threshold * size(largest);
        // A delay keeps the pivot in its place, and so fills in less than an exchange.
        if (size(row_of_[column]) >= least) {
          eliminate(row_of_[column], column);
        } else if (turn[column_of_[largest]] > turn[next] && ++delays[column] <= policy_.most_delays) {
          waiting_for[column_of_[largest]].push_back(column);
        } else {
          eliminate(exchange(column, least), column);
        }
      }
    }
    return std::move(order_);
  }

  /// They are the largest scaled entries of each pivot's row and column.
  void add_stand_ins(HostLayout& layout) const {
    const Lists rows = entries_by_rows(layout.n, entries_);
    const std::vector<int> column_steps = inverse(layout.column_order);
    const auto largest = [&](std::span<const int> line) {
      return entries_[std::ranges::max(line, {}, [&](int entry) { return std::abs(values_[entry]); })];
    };
    const auto input_at = [&](Entry entry) {
      const auto first = layout.input_rows.begin();
      const int j = column_steps[entry.column];
      return static_cast<int>(std::lower_bound(first + layout.input_starts[j],
                                               first + layout.input_starts[j + 1], step_of_row_[entry.row]) -
                              first);
    };
    // Too small a weight only makes the check stricter.
    const auto weight = [](int exponent) {
      return std::ldexp(1.0F, std::min(exponent, std::numeric_limits<float>::max_exponent - 1));
    };

    for (int step = 0; step < layout.n; ++step) {
      const int row = layout.row_order[step];
      const int column = layout.column_order[step];
      const Entry in_row = largest(rows[row]);
      const Entry in_column = largest(columns_[column]);
      layout.stand_ins.push_back(
          {.in_row = input_at(in_row),
           .in_column = input_at(in_column),
           .row_weight = weight(column_exponents_[in_row.column] - column_exponents_[column]),
           .column_weight = weight(row_exponents_[in_column.row] - row_exponents_[row])});
    }
    layout.has_stand_ins = true;
  }

 private:
  [[nodiscard]] double size(int row) const { return std::abs(x_[row]) * weights_[row]; }

  /// The magnitude of an entry of the scaled matrix.
  [[nodiscard]] double given(int row, int column) const {
    for (const int entry : columns_[column]) {
      if (entries_[entry].row == row) return std::abs(values_[entry]);
    }
    return 0;
  }

  /// Leaves in x the column after the steps so far. Returns whether it has a usable pivot.
  bool update(int column) {
    for (const int row : reached_) {
      x_[row] = 0;
      is_reached_[row] = false;
    }
    reached_.clear();
    candidates_.clear();
    std::priority_queue<int, std::vector<int>, std::greater<>> steps;
    const auto add = [&](int row, double value) {
      x_[row] += value;
      if (is_reached_[row]) return;
      is_reached_[row] = true;
      reached_.push_back(row);
      step_of_row_[row] < 0 ? candidates_.push_back(row) : steps.push(step_of_row_[row]);
    };
    for (const int entry : columns_[column]) add(entries_[entry].row, values_[entry]);
    while (!steps.empty()) {
      const int k = steps.top();
      steps.pop();
      const double u = x_[order_.rows[k]];
      for (int slot = lower_.starts[k]; slot < lower_.starts[k + 1]; ++slot) {
        add(lower_.items[slot], -multipliers_[slot] * u);
      }
    }
    return std::ranges::any_of(candidates_, [&](int row) { return size(row) > 0; }) &&
           std::ranges::all_of(candidates_, [&](int row) { return std::isfinite(x_[row]); });
  }

  /// Gives the column a row of at least this size, and its own row to the column that had that one.
  int exchange(int column, double least) {
    const int own = row_of_[column];
    const int row = std::ranges::max(candidates_, {}, [&](int other) {
      if (size(other) < least) return std::tuple(-1.0, 0.0, 0.0);
      const double here = given(other, column);
      return std::tuple(std::min(here, given(own, column_of_[other])), here, size(other));
    });
    row_of_[column_of_[row]] = own;
    column_of_[own] = column_of_[row];
    return row;
  }

  void eliminate(int pivot_row, int column) {
    step_of_row_[pivot_row] = lower_.size();
    for (const int row : candidates_) {
      if (row == pivot_row) continue;
      lower_.items.push_back(row);
      multipliers_.push_back(x_[row] / x_[pivot_row]);
    }
    lower_.close();
    order_.rows.push_back(pivot_row);
    order_.columns.push_back(column);
    order_.entries += std::ssize(reached_);
  }

  ThresholdPolicy policy_;
  std::span<const Entry> entries_;
  Lists columns_;
  std::vector<int> row_exponents_;
  std::vector<int> column_exponents_;
  std::vector<double> values_;  ///< Scaled by those powers of two.
  std::vector<int> row_of_;     ///< The matching of the columns and rows that are left.
  std::vector<int> column_of_;
  std::vector<int> step_of_row_;
  std::vector<double> weights_;
  std::vector<double> x_;
  std::vector<bool> is_reached_;
  std::vector<int> reached_;
  std::vector<int> candidates_;  ///< The reached rows that are not yet pivots.
  Lists lower_;
  std::vector<double> multipliers_;
  PivotOrder order_{.kind = Factorisation::static_lu};
};

}  // namespace

std::optional<HostLayout> pivot_by_threshold(const Pattern& pattern, std::span<const double> values,
                                             const Matching& matching, std::span<const int> columns,
                                             ThresholdPolicy policy, Index limit) {
  ThresholdLu lu(pattern, values, matching, policy);
  const std::optional<PivotOrder> order = lu.factor(columns, limit);
  if (!order || order->entries > limit) return {};
  HostLayout layout = lay_out(pattern, *order);
  lu.add_stand_ins(layout);
  return layout;
}

}  // namespace lanewise::detail::sparse

// The steps of one lane's Householder QR, wherever the lane lies.
#pragma once

#include "dense/tasks/lanes.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

template <class T>
struct ColumnFacts {
  RealOf<T> unit;  ///< What the column was divided by,
  RealOf<T> norm;  ///< and its 1-norm after that: infinite if an entry is not finite.
  T work;          ///< For a check: first that of a library's reflector, and then that of the rank.
};

template <class T>
struct LaneQr {
  using R = RealOf<T>;

  int rows;
  int cols;
  int stride;
  T* values;
  T* tau;
  ColumnFacts<T>* facts;

  [[nodiscard]] LANEWISE_PORTABLE T* column(Index j) const { return values + j * stride; }

  /// Fills column j from `read(row)`, in range. Its scale changes no reflector, and only that column of R.
  template <class Read>
  LANEWISE_PORTABLE void load_column(const Team auto& team, Index j, const Read& read) const {
    T* const own = column(j);
    R largest = 0;
    R norm = 0;
    each(team, 0, rows, [&](Index i) {
      const T value = own[i] = read(i);
      include(largest, value);
      norm += size_of(value);
    });
    largest = greatest(team, largest);
    const R unit = unit_if_extreme(largest);
    if (unit != 1 || !is_finite(largest)) {
      norm = 0;
      each(team, 0, rows, [&](Index i) {
        own[i] = is_finite(largest) ? own[i] * (1 / unit) : T(0);
        norm += size_of(own[i]);
      });
    }
    norm = sum(team, norm);
    if (team.rank() == 0) facts[j] = {unit, is_finite(largest) ? norm : largest, T(0)};
  }

  /// As LAPACK's geqr2, with a column for each thread.
  LANEWISE_PORTABLE void factor(const Team auto& team) const {
    for (int k = 0; k < cols; ++k) {
      if (team.rank() == 0) make_reflector(k);
      team.sync();
      each(team, k + 1, cols, [&](Index j) { reflect(k, column(j)); });
      team.sync();
    }
  }

  /// Gives R its scale back, and judges it. `deficient` is a column that some thread already knows to be so,
  /// or `cols`. A lane that is not finite becomes NaN.
  [[nodiscard]] LANEWISE_PORTABLE LaneStatus finish(const Team auto& team, R tolerance, int deficient,
                                                    Reason deficiency) const {
    int not_finite = cols;
    for (int j = team.rank(); j < cols; j += team.size()) {
      const R unit = facts[j].unit;
      const R norm = facts[j].norm;
      T* const own = column(j);
      const bool is_small = size_of(own[j]) <= tolerance * norm;
      bool finite = is_finite(norm) && is_finite(own[j]) && is_finite(tau[j]);
      for (int i = 0; unit != 1 && i <= j; ++i) {
        own[i] = own[i] * unit;
        finite = finite && is_finite(own[i]);
      }
      if (!finite && j < not_finite) not_finite = j;
      if ((is_small || pivot_fault(own[j]) != Reason::none) && j < deficient) deficient = j;
    }
    not_finite = least(team, not_finite);
    deficient = least(team, deficient);
    team.sync();
    if (not_finite == cols) return deficient < cols ? failure(deficiency, deficient) : LaneStatus{};

    each_entry(team, rows, cols, [&](Index i, Index j) { column(j)[i] = not_a_number<T>(); });
    each(team, 0, cols, [&](Index j) { tau[j] = not_a_number<T>(); });
    return failure(Reason::not_finite, not_finite);
  }

 private:
  LANEWISE_PORTABLE void make_reflector(int k) const {
    T* const own = column(k);
    const T head = own[k];
    R squares = 0;
    for (int i = k + 1; i < rows; ++i) squares += real_part(conjugate(own[i]) * own[i]);
    const bool is_done = squares == 0 && head == conjugate(head);
    squares += real_part(conjugate(head) * head);
    // Squares this small have lost their precision, and are nothing beside the column's norm.
    if (is_done || squares < kSmallestPivot<R> / std::numeric_limits<R>::epsilon()) {
      for (int i = k; i < rows; ++i) own[i] = i == k ? real_part(head) : R(0);
      tau[k] = 0;
      return;
    }
    const R diagonal = -std::copysign(std::sqrt(squares), real_part(head));
    const T scale = reciprocal_of(head - diagonal);
    for (int i = k + 1; i < rows; ++i) own[i] *= scale;
    own[k] = diagonal;
    tau[k] = (diagonal - head) * (1 / diagonal);
  }

  LANEWISE_PORTABLE void reflect(int k, T* __restrict__ target) const {
    const T* __restrict__ const reflector = column(k);
    T dot = target[k];
    for (int i = k + 1; i < rows; ++i) dot += conjugate(reflector[i]) * target[i];
    const T times = conjugate(tau[k]) * dot;
    target[k] -= times;
    for (int i = k + 1; i < rows; ++i) target[i] -= reflector[i] * times;
  }
};

}  // namespace lanewise::detail::dense

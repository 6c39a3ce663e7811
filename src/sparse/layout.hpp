// What the analysis tells the numerical code: all lanes share it, on the CPU and the GPU.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/detail/pack.hpp>
#include <lanewise/detail/portable.hpp>

#include "core/operands.hpp"

namespace lanewise::detail::sparse {

enum class Factorisation {
  static_lu,    ///< With the pivots that all lanes share.
  pivoting_lu,  ///< With partial pivoting, for a lane that those do not suit.
  cholesky,     ///< Without square roots, as L D L^T.
  qr,           ///< By Householder reflections.
};

/// Whether a step mixes all the rows that it touches.
LANEWISE_PORTABLE constexpr bool merges_rows(Factorisation kind) {
  return kind == Factorisation::pivoting_lu || kind == Factorisation::qr;
}

/// Where one entry of `mass - gamma*jacobian` comes from. The default is a zero.
class Source {
 public:
  constexpr Source() = default;
  /// `entry` counts among the caller's, and is -1 where the caller has none.
  constexpr Source(int entry, bool on_diagonal) : code_(2 * entry + (on_diagonal ? 1 : 0)) {}

  [[nodiscard]] LANEWISE_PORTABLE int entry() const { return code_ >> 1; }
  [[nodiscard]] LANEWISE_PORTABLE bool on_diagonal() const { return (code_ & 1) != 0; }

  /// The views of sparse lanes have one column, with a row for each entry.
  template <class T>
  [[nodiscard]] LANEWISE_PORTABLE T read(const Matrices<T>& a, Index lane) const {
    const T identity = on_diagonal() && !a.mass.data ? a.diagonal : T(0);
    if (entry() < 0) return identity;
    const T mass = a.mass.data ? *a.mass.address(lane, entry(), 0) : identity;
    return a.scale(lane) * *a.values.address(lane, entry(), 0) + mass;
  }

 private:
  int code_ = -2;
};

/// What the growth check measures a step's products against, where the matrix has nothing, or only something
/// small, in the pivot's place. It is the smaller of an entry in the pivot's row and one in its column, so
/// that no single large row or column inflates it. The weights convert them to the units of that place.
struct StandIn {
  int in_row = 0;  ///< Inputs of the layout.
  int in_column = 0;
  float row_weight = 0;
  float column_weight = 0;

  template <class Read>
  [[nodiscard]] LANEWISE_PORTABLE auto size(const Read& read) const {
    using V = decltype(magnitude(read(0)));
    return smaller<V>(magnitude(read(in_row)) * ScalarOf<V>{row_weight},
                      magnitude(read(in_column)) * ScalarOf<V>{column_weight});
  }
};

/// How arrays are held by the numerical code. The analysis has vectors in their place.
template <class U>
using Pointer = const U*;

/// A lane, with its rows and columns reordered, is factored as (n steps) * (unit upper triangle) *
/// (diagonal). Its values lie in numbered slots:
///
///   reciprocals of the diagonal | the lower triangle by columns | the upper triangle by columns
///
/// Rows and columns count in pivot order, and ascend within a column. Cholesky lists the upper triangle but
/// stores no values for it. Where rows merge, one more number for each step and each given row follows.
template <template <class> class Array>
struct BasicLayout {
  Factorisation kind = Factorisation::static_lu;
  int n = 0;         ///< The steps.
  int unknowns = 0;  ///< The caller's n. The other steps are the links of stretching.hpp.
  int entries = 0;   ///< Of the factors.
  int slots = 0;     ///< Zero in a layout that has only its inputs.

  /// The caller's row and column at each step. At a link, the complements of those of its first entry.
  Array<int> row_order{};
  Array<int> column_order{};
  Array<int> link_rows{};  ///< At a link: where its column has -1.

  Array<int> input_starts{};  ///< The entries that are read, by columns.
  Array<int> input_rows{};
  Array<Source> sources{};
  Array<int> row_starts{};  ///< Where rows merge: the same inputs, listed by the caller's rows.
  Array<int> row_inputs{};
  Array<int> input_columns{};  ///< For pivoting LU: the caller's column of each input,
  Array<int> column_steps{};   ///< and the step of each such column.

  Array<int> lower{};  ///< The slot at which each column starts, and at which the last ends.
  Array<int> upper{};
  Array<int> rows{};     ///< The row of each slot.
  Array<int> mirrors{};  ///< From upper[0] on: the slot of the transposed entry, or -1. Unless rows merge.

  bool has_stand_ins = false;  ///< Only pivots that are not a matching need them.
  Array<StandIn> stand_ins{};  ///< For each step.

  [[nodiscard]] LANEWISE_PORTABLE bool is_link(int step) const { return row_order[step] < 0; }
  [[nodiscard]] LANEWISE_PORTABLE int given_row(int step) const {
    return is_link(step) ? ~row_order[step] : row_order[step];
  }
  [[nodiscard]] LANEWISE_PORTABLE int given_column(int step) const {
    return is_link(step) ? ~column_order[step] : column_order[step];
  }

  /// The slot of the first of the given rows' scales.
  [[nodiscard]] LANEWISE_PORTABLE int row_scales() const { return entries + n; }
};

using Layout = BasicLayout<Pointer>;

}  // namespace lanewise::detail::sparse

// What the analysis tells the numerical code: all lanes share it, on the CPU and the GPU.
#pragma once

#include <lanewise/detail/portable.hpp>

#include "core/operands.hpp"

namespace lanewise::detail::sparse {

/// What a step of the factorisation does; see columns.hpp.
enum class Rule { eliminate, pivot, cholesky, reflect };

/// Whether a step mixes all the rows that it touches.
LANEWISE_PORTABLE constexpr bool merges_rows(Rule rule) {
  return rule == Rule::pivot || rule == Rule::reflect;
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

/// How arrays are held by the numerical code. The analysis has vectors in their place.
template <class U>
using Pointer = const U*;

/// Every rule factors a lane, with its rows and columns reordered, as (n steps) * (unit upper triangle) *
/// (diagonal). The lane's values lie in numbered slots:
///
///   reciprocals of the diagonal | the lower triangle by columns | the upper triangle by columns | notes
///
/// Rows and columns count in pivot order, and ascend within a column. Rule::cholesky lists the upper
/// triangle but stores no values for it.
template <template <class> class Array>
struct BasicLayout {
  Rule rule = Rule::eliminate;
  int n = 0;
  int notes = 0;  ///< The first slot after the factors. Rules that merge rows keep n or 2n numbers there.
  int slots = 0;  ///< Zero in a layout that has only its inputs.
  Array<int> row_order{};     ///< The caller's row at each step.
  Array<int> column_order{};  ///< The caller's column at each step.

  Array<int> input_starts{};  ///< The entries that are read, by columns.
  Array<int> input_rows{};
  Array<Source> sources{};
  Array<int> row_starts{};  ///< For Rule::reflect: the same inputs, listed by rows.
  Array<int> row_inputs{};

  Array<int> lower{};  ///< The slot at which each column starts, and at which the last ends.
  Array<int> upper{};
  Array<int> rows{};     ///< The row of each slot.
  Array<int> mirrors{};  ///< From upper[0] on: the slot of the transposed entry, or -1. Unless rows merge.
};

using Layout = BasicLayout<Pointer>;

}  // namespace lanewise::detail::sparse

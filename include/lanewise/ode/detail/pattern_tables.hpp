// A fused model's pattern as tables, which the compiler builds if it knows the pattern, or else the host.
#pragma once

#include <lanewise/kernel/detail/sparse/analysis.hpp>

namespace lanewise::ode::detail {

using namespace lanewise::detail;

using Slot = unsigned short;

/// Columns that share no row get one colour, and one pass of differentiation finds them all (Curtis, Powell
/// and Reid, 1974).
template <int N>
struct Colouring {
  int colours = 0;
  unsigned char colour_of[N] = {};
  unsigned char column_at[N][N] = {};  ///< For a colour and a row: one more than its column there, or 0.

  Colouring() = default;
  LANEWISE_ANYWHERE constexpr explicit Colouring(const kernel::Pattern<N>& pattern) {
    for (int j = 0; j < N; ++j) {
      int rows[N] = {};
      int count = 0;
      for (int i = 0; i < N; ++i) {
        if (pattern.has(i, j)) rows[count++] = i;
      }
      int colour = 0;
      for (int r = 0; r < count;) {
        const bool taken = column_at[colour][rows[r]] != 0;
        colour += taken ? 1 : 0;
        r = taken ? 0 : r + 1;
      }
      for (int r = 0; r < count; ++r) column_at[colour][rows[r]] = static_cast<unsigned char>(j + 1);
      colour_of[j] = static_cast<unsigned char>(colour);
      if (colour >= colours) colours = colour + 1;
    }
  }
};

/// Where each entry of a matrix is stored. All that lie outside its pattern share the slot `count`.
template <int N>
struct Slots {
  int count = 0;
  Slot of[N][N] = {};

  Slots() = default;
  LANEWISE_ANYWHERE constexpr explicit Slots(const kernel::Pattern<N>& pattern) {
    constexpr Slot kOutside = 0xffff;
    for (int i = 0; i < N; ++i) {
      for (int j = 0; j < N; ++j) of[i][j] = pattern.has(i, j) ? static_cast<Slot>(count++) : kOutside;
    }
    for (auto& row : of) {
      for (Slot& slot : row) slot = slot == kOutside ? static_cast<Slot>(count) : slot;
    }
  }
};

/// The matrix that a model's jacobian writes to.
template <class V, int N, int Stride = 1>
struct SlottedMatrix {
  const Slots<N>& slots;
  V* values;

  LANEWISE_PORTABLE V& operator()(int row, int column) const {
    return values[slots.of[row][column] * Stride];
  }
};

/// L + U by compressed rows. Rows and columns are numbered by their steps of elimination.
template <int N, int MostEntries>
struct FactorRows {
  Slot first[N + 1];
  Slot diagonal[N];
  unsigned char step_of_row[N];
  unsigned char step_of_column[N];
  unsigned char column[MostEntries];
};

/// For a pattern that is known only at run time.
template <int N, int MostEntries = N * N>
struct FactorTables {
  Slots<N> slots;
  Colouring<N> colouring;
  FactorRows<N, MostEntries> rows = {};

  /// The ordering must have a matching.
  LANEWISE_ANYWHERE FactorTables(const kernel::Pattern<N>& pattern, const unrolled_lu::Ordering<N>& ordering)
      : colouring(pattern) {
    for (auto& row : slots.of) {
      for (Slot& slot : row) slot = static_cast<Slot>(ordering.entries);
    }
    for (int i = 0; i < N; ++i) {
      rows.step_of_row[ordering.row_of[i]] = rows.step_of_column[ordering.column_of[i]] =
          static_cast<unsigned char>(i);
      for (int j = 0; j < N; ++j) {
        if (!ordering.filled[ordering.column_of[i]].has(ordering.column_of[j])) continue;
        if (i == j) rows.diagonal[i] = static_cast<Slot>(slots.count);
        rows.column[slots.count] = static_cast<unsigned char>(j);
        slots.of[ordering.row_of[i]][ordering.column_of[j]] = static_cast<Slot>(slots.count++);
      }
      rows.first[i + 1] = static_cast<Slot>(slots.count);
    }
  }
};

}  // namespace lanewise::ode::detail

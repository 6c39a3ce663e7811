#pragma once

#include <lanewise/export.h>

namespace lanewise::detail {

/// It is not constexpr, so a compiler that reaches it stops and prints its name.
LANEWISE_ANYWHERE inline void a_row_or_column_lies_outside_the_pattern() {}

/// An array of words without an array member, which nvcc 13.0 cannot put in the template arguments of a
/// kernel.
template <int Count>
struct Words {
  Words<Count / 2> low;
  Words<Count - Count / 2> high;

  template <class Self>
  LANEWISE_ANYWHERE static constexpr auto& at(Self& words, int k) {
    return k < Count / 2 ? words.low.at(words.low, k) : words.high.at(words.high, k - Count / 2);
  }
};

template <>
struct Words<1> {
  unsigned long long word;

  template <class Self>
  LANEWISE_ANYWHERE static constexpr auto& at(Self& words, int /*k*/) {
    return words.word;
  }
};

}  // namespace lanewise::detail

namespace lanewise::kernel {

/// The entries of an N x N matrix that may be nonzero, as a constant for SparseLu.
///
/// It starts with the diagonal, so the pattern of a Jacobian J also serves for I - gamma*J. Remove the
/// diagonal entries that are always zero, as those of a DAE's constraints are, and SparseLu takes other
/// pivots there.
template <int N>
struct Pattern {
  static_assert(N >= 1 && N <= 128, "A Pattern takes N from 1 to 128. Beyond, use lanewise::LinearSolver");
  static constexpr int kN = N;

  struct Entry {
    int row, column;
  };

  LANEWISE_ANYWHERE constexpr Pattern() {
    for (int k = 0; k < N; ++k) add(k, k);
  }

  /// The diagonal and these entries, in any order. One may be named twice.
  template <int Count>
  LANEWISE_ANYWHERE constexpr explicit Pattern(const Entry (&entries)[Count]) : Pattern() {
    for (const Entry& entry : entries) add(entry.row, entry.column);
  }

  LANEWISE_ANYWHERE constexpr Pattern& add(int row, int column) {
    Bits::at(bits, place(row, column) / 64) |= 1ULL << place(row, column) % 64;
    return *this;
  }

  LANEWISE_ANYWHERE constexpr Pattern& remove(int row, int column) {
    Bits::at(bits, place(row, column) / 64) &= ~(1ULL << place(row, column) % 64);
    return *this;
  }

  [[nodiscard]] LANEWISE_ANYWHERE constexpr bool has(int row, int column) const {
    const int bit = place(row, column);
    return (Bits::at(bits, bit / 64) >> bit % 64 & 1) != 0;
  }

  // These are public only because a template argument can have no private member, and nvcc spells it so.
  using Bits = detail::Words<(N * N + 63) / 64>;
  Bits bits = {};
  template <int Count>
  LANEWISE_ANYWHERE constexpr explicit Pattern(const detail::Words<Count>& words) : bits(words) {}

 private:
  LANEWISE_ANYWHERE static constexpr int place(int row, int column) {
    if (row < 0 || row >= N || column < 0 || column >= N) detail::a_row_or_column_lies_outside_the_pattern();
    return row * N + column;
  }
};

}  // namespace lanewise::kernel

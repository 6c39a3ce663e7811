// A pattern's analysis as straight-line code: the loops here visit constants, and leave no index behind.
// Visitors take plain numbers, because NVRTC refuses generic lambdas unless it is given a flag.
#pragma once

#include <lanewise/kernel/detail/sparse/analysis.hpp>
#include <lanewise/kernel/detail/unroll.hpp>

namespace lanewise::detail::unrolled_lu {

/// The entries of a row that a loop visits.
enum class Part { all, lower, diagonal, beyond_diagonal, upper };

template <auto Pattern>
struct Schedule {
  static constexpr int kN = Pattern.kN;
  static constexpr Ordering<kN> kOrdering{Pattern};
  static_assert(
      kOrdering.has_matching,
      "The pattern is structurally singular: no choice of pivots gives each row a column of its own");
  static_assert(
      kOrdering.products <= kMostProducts,
      "The pattern fills in too much to unroll. Use BlockLu, or lanewise::LinearSolver with a Sparsity");

  template <int I>
  static constexpr int kLength = kOrdering.usable() ? kOrdering.length[I] : 1;
  template <int I>
  static constexpr RowLayout<kLength<I>> kRow{Pattern, kOrdering, I};

  static constexpr int kEntries = kOrdering.usable() ? kOrdering.entries : 1;

  // The members of row I's entry at that place. A kernel can read a constant only if it is a plain number.
  template <int I, int Place>
  static constexpr int kSlot = kRow<I>.entries[Place].slot;
  template <int I, int Place>
  static constexpr int kColumn = kRow<I>.entries[Place].j;
  template <int I>
  static constexpr int kGivenRow = kRow<I>.entries[0].row;
  template <int I, int Place>
  static constexpr int kGivenColumn = kRow<I>.entries[Place].column;
  template <int I, int Place>
  static constexpr bool kGiven = kRow<I>.entries[Place].given;

  template <int I>
  static constexpr int kPivotSlot = kSlot<I, kRow<I>.diagonal>;

  /// The places of row I's part of L.
  template <int I>
  using Lower = Range<0, kRow<I>.diagonal>;

  /// Calls visit(Entry) along part of row I, from left to right unless `Backwards`.
  template <int I, Part Which, bool Backwards = false, class Visit>
  LANEWISE_INLINED LANEWISE_PORTABLE static void in_row(const Visit& visit) {
    constexpr int kDiagonal = kRow<I>.diagonal;
    constexpr int kBegin =
        Which == Part::all || Which == Part::lower ? 0 : kDiagonal + (Which == Part::beyond_diagonal);
    constexpr int kEnd = Which == Part::lower      ? kDiagonal
                         : Which == Part::diagonal ? kDiagonal + 1
                                                   : kLength<I>;
    visit_places<I>(Range<kBegin, kEnd, Backwards>{}, visit);
  }

  /// The same for every row, from the first unless `Backwards`.
  template <Part Which, bool Backwards = false, class Visit>
  LANEWISE_INLINED LANEWISE_PORTABLE static void for_each(const Visit& visit) {
    visit_rows<Which, Backwards>(Range<0, kN, Backwards>{}, visit);
  }

 private:
  template <int I, class Visit, int... Places>
  LANEWISE_INLINED LANEWISE_PORTABLE static void visit_places(Sequence<Places...> /*places*/,
                                                              [[maybe_unused]] const Visit& visit) {
    (visit(Entry{kSlot<I, Places>, I, kColumn<I, Places>, kGivenRow<I>, kGivenColumn<I, Places>,
                 kGiven<I, Places>}),
     ...);
  }

  template <Part Which, bool Backwards, class Visit, int... Rows>
  LANEWISE_INLINED LANEWISE_PORTABLE static void visit_rows(Sequence<Rows...> /*rows*/, const Visit& visit) {
    (in_row<Rows, Which, Backwards>(visit), ...);
  }
};

}  // namespace lanewise::detail::unrolled_lu

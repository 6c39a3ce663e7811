// Elimination along a Schedule, with the check of growth.hpp. It goes row by row, so that each entry of the
// factors is written once.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/kernel/detail/sparse/schedule.hpp>
#include <lanewise/kernel/detail/values.hpp>

namespace lanewise::detail::unrolled_lu {

/// Growth works on a number, or on the compiler's vector within a Pack.
template <class T>
struct Bare {
  using Check = Growth<T>;
  LANEWISE_PORTABLE static T from(T value) { return value; }
  LANEWISE_PORTABLE static bool passes(const Check& growth) { return growth.passes(); }
};

template <PackOfNumbers T>
struct Bare<T> {
  using Check = Growth<typename T::Scalar, typename T::Vector>;
  LANEWISE_PORTABLE static const auto& from(const T& value) { return value.vector; }
  LANEWISE_PORTABLE static auto passes(const Check& growth) { return T::of(growth.excess()) == 0; }
};

template <class T, class Schedule>
class Elimination {
 public:
  /// Leaves L, U and reciprocal pivots, and returns which lanes passed the check.
  template <class Given, class Factors>
  LANEWISE_PORTABLE auto run(Given& given, Factors& factors) {
    eliminate_rows(Range<0, kN>{}, given, factors);
    growth_.add_entry(Bare<T>::from(largest_entry_.get()));
    growth_.add_product(Bare<T>::from(largest_product_.get()));
    growth_.require_finite(Bare<T>::from(largest_entry_.get()));
    // A product is not finite if its entry of L is not.
    growth_.require_finite(Bare<T>::from(largest_product_.get()));
    return Bare<T>::passes(growth_);
  }

  [[nodiscard]] LANEWISE_PORTABLE bool had_finite_entries(int lane) const {
    return is_finite(component(largest_entry_.get(), lane));
  }

 private:
  static constexpr int kN = Schedule::kN;

  struct Row {
    T values[kN];
    LargestSize<T> on_diagonal;  ///< Among the products that were subtracted there.
  };

  template <class Given, class Factors, int... Rows>
  LANEWISE_INLINED LANEWISE_PORTABLE void eliminate_rows(Sequence<Rows...> /*rows*/, Given& given,
                                                         Factors& factors) {
    (eliminate_row<Rows>(given, factors), ...);
  }

  template <int I, class Given, class Factors>
  LANEWISE_INLINED LANEWISE_PORTABLE void eliminate_row(Given& given, Factors& factors) {
    Row row;
    Schedule::template in_row<I, Part::all>([&](Entry at) LANEWISE_INLINED {
      row.values[at.j] = at.given ? read_entry<T>(given, at.row, at.column) : T(0);
      if (at.given) largest_entry_.add(row.values[at.j]);
    });
    const T given_diagonal = row.values[I];

    subtract_rows<I>(typename Schedule::template Lower<I>{}, row, factors);

    LargestSize<T> in_u;
    Schedule::template in_row<I, Part::beyond_diagonal>([&](Entry at) LANEWISE_INLINED {
      factors[at.slot] = row.values[at.j];
      in_u.add(row.values[at.j]);
    });
    factors[Schedule::template kPivotSlot<I>] = 1 / row.values[I];
    largest_in_u_[I] = in_u.get();
    growth_.require_finite(Bare<T>::from(largest_in_u_[I]));
    growth_.add_pivot(Bare<T>::from(math::abs(row.values[I])), Bare<T>::from(math::abs(given_diagonal)),
                      Bare<T>::from(row.on_diagonal.get()));
  }

  template <int I, class Factors, int... Places>
  LANEWISE_INLINED LANEWISE_PORTABLE void subtract_rows(Sequence<Places...> /*places*/,
                                                        [[maybe_unused]] Row& row,
                                                        [[maybe_unused]] Factors& factors) {
    (subtract_row<I, Places>(row, factors), ...);
  }

  /// Finishes the entry of L at that place, and subtracts its multiple of an earlier row of U.
  template <int I, int Place, class Factors>
  LANEWISE_INLINED LANEWISE_PORTABLE void subtract_row(Row& row, Factors& factors) {
    constexpr int kEarlier = Schedule::template kColumn<I, Place>;
    const T l = row.values[kEarlier] * factors[Schedule::template kPivotSlot<kEarlier>];
    factors[Schedule::template kSlot<I, Place>] = l;
    largest_product_.add(l * largest_in_u_[kEarlier]);
    Schedule::template in_row<kEarlier, Part::beyond_diagonal>([&](Entry at) LANEWISE_INLINED {
      const T u = factors[at.slot];
      row.values[at.j] -= l * u;
      if (at.j == I) row.on_diagonal.add(l * u);
    });
  }

  typename Bare<T>::Check growth_;
  LargestSize<T> largest_entry_;
  LargestSize<T> largest_product_;
  T largest_in_u_[kN] = {};  ///< Of each row, beyond its diagonal.
};

}  // namespace lanewise::detail::unrolled_lu

#pragma once

#include <lanewise/kernel/detail/sparse/eliminate.hpp>
#include <lanewise/kernel/detail/values.hpp>
#include <lanewise/kernel/pattern.hpp>

namespace lanewise::kernel {

/// Factors that are members of their SparseLu. A kernel keeps them in registers, as far as those go.
struct InObject {};

/// Factors in the caller's memory, `Stride` elements apart. For shared memory, give each thread the element
/// after its neighbour's, and make the stride the number of threads.
template <class T, Index Stride = 0>
struct Strided {
  T* first;
  LANEWISE_PORTABLE T& operator[](int k) const { return first[k * Stride]; }
};

/// The same with a stride that is known only at run time, such as the number of lanes in global memory.
template <class T>
struct Strided<T, 0> {
  T* first;
  Index stride;
  LANEWISE_PORTABLE T& operator[](int k) const { return first[k * stride]; }
};

/// Sparse LU of a lane by one thread of a kernel or of the host, as straight-line code for a Pattern.
///
/// The compiler chooses the pivots, from the pattern alone. They suit matrices with a strong diagonal, as
/// Newton matrices of kinetics have, and each factorisation checks that they do. T is double or float, and on
/// the host may be a Pack. `Factors` is InObject, Strided, T*, or any type whose operator[] gives a T&.
template <class T, auto Pattern, class Factors = InObject>
class SparseLu {
  static_assert(detail::RealNumber<T> || detail::PackOfNumbers<T>,
                "SparseLu takes double, float or a Pack. For complex lanes, use ThreadLu or WarpLu");

  using Schedule = detail::unrolled_lu::Schedule<Pattern>;
  using At = detail::unrolled_lu::Entry;
  using Part = detail::unrolled_lu::Part;
  using Scalar = detail::ScalarOf<T>;
  static constexpr int kN = Schedule::kN;
  static constexpr bool kOwnsFactors = detail::kSame<Factors, InObject>;

 public:
  static constexpr int kFactorEntries = Schedule::kEntries;  ///< How many T the factors take.

  /// As in WarpLu and BlockLu, so that one template can use all three.
  static constexpr int kThreadsPerLane = 1;
  static constexpr int kRowsPerThread = kN;
  LANEWISE_PORTABLE static constexpr int row(int r) { return r; }

  /// Until it has factored a matrix, its solutions are NaN.
  LANEWISE_PORTABLE SparseLu()
    requires kOwnsFactors
  {
    spoil(Truth(false));
  }

  /// The object is only a view, so another one on the same memory solves with the same factors.
  LANEWISE_PORTABLE explicit SparseLu(const Factors& factors)
    requires(!kOwnsFactors)
      : storage_{factors} {}

  /// Factors the matrix whose entries are `entry(row, column)`, which is called once for each in the pattern.
  ///
  /// Returns a LaneStatus, which for a pack is a PackStatus. A lane is `not_finite` if one of its entries is.
  /// It is `unstable` if these pivots do not suit it, though partial pivoting may. The position is the column
  /// of the first pivot that is zero or not finite, or else of the smallest. The solutions of a lane that
  /// fails are NaN.
  template <class Entry>
  LANEWISE_PORTABLE auto factor(Entry entry) {
    detail::unrolled_lu::Elimination<T, Schedule> elimination;
    const Truth good = elimination.run(entry, factors());
    const auto status = detail::status_of_lanes<T>(good, [&](int lane) {
      return LaneStatus{
          .reason = elimination.had_finite_entries(lane) ? Reason::unstable : Reason::not_finite,
          .position = worst_pivot(lane)};
    });
    if (!math::all(good)) spoil(good);
    return status;
  }

  /// Overwrites the right-hand side with the solution.
  LANEWISE_PORTABLE void solve(T (&x)[kN]) const {
    forget_copies();
    T y[kN];
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED { y[at.i] = x[at.row]; });
    for_each<Part::lower>([&](At at) LANEWISE_INLINED { y[at.i] -= factors()[at.slot] * y[at.j]; });
    for_each<Part::upper, true>([&](At at) LANEWISE_INLINED {
      const T product = factors()[at.slot] * y[at.j];
      y[at.i] = at.i == at.j ? product : y[at.i] - product;
    });
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED { x[at.column] = y[at.i]; });
  }

  /// The same for the transposed matrix.
  LANEWISE_PORTABLE void solve_transposed(T (&x)[kN]) const {
    forget_copies();
    T y[kN];
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED { y[at.i] = x[at.column]; });
    for_each<Part::upper>([&](At at) LANEWISE_INLINED {
      const T product = factors()[at.slot] * y[at.i];
      y[at.j] = at.i == at.j ? product : y[at.j] - product;
    });
    for_each<Part::lower, true>([&](At at) LANEWISE_INLINED { y[at.j] -= factors()[at.slot] * y[at.i]; });
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED { x[at.row] = y[at.i]; });
  }

 private:
  using Truth = decltype(T{} < T{});

  template <class Place>
  struct Storage {
    Place factors;
  };

  template <class Place>
    requires detail::kSame<Place, InObject>
  struct Storage<Place> {
    T factors[kFactorEntries] = {};
  };

  LANEWISE_PORTABLE auto& factors() { return storage_.factors; }
  [[nodiscard]] LANEWISE_PORTABLE auto& factors() const { return storage_.factors; }

  template <Part Which, bool Backwards = false, class Visit>
  LANEWISE_INLINED LANEWISE_PORTABLE static void for_each(const Visit& visit) {
    Schedule::template for_each<Which, Backwards>(visit);
  }

  /// The compiler would otherwise hold what it has stored or read in registers too, and spill them.
  LANEWISE_PORTABLE static void forget_copies() {
    if constexpr (!kOwnsFactors) asm volatile("" : : : "memory");
  }

  /// Every entry of a solution is multiplied by a reciprocal pivot.
  LANEWISE_PORTABLE void spoil(const Truth& good) {
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED {
      T& reciprocal = factors()[at.slot];
      reciprocal = math::select(good, reciprocal, detail::nan_in_lanes<T>());
    });
  }

  /// The column of the first pivot that is zero or not finite, or else of the smallest.
  [[nodiscard]] LANEWISE_PORTABLE int worst_pivot(int lane) const {
    forget_copies();
    Scalar worst = 0;
    int column = 0;
    for_each<Part::diagonal>([&](At at) LANEWISE_INLINED {
      const Scalar size = detail::size_of(detail::component(factors()[at.slot], lane));
      if (!detail::is_finite(worst) || (size <= worst && size != 0)) return;
      worst = size == 0 ? detail::not_a_number<Scalar>() : size;
      column = at.column;
    });
    return column;
  }

  Storage<Factors> storage_;
};

}  // namespace lanewise::kernel

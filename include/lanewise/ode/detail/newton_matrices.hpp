// Three ways for one thread to form and factor M - gamma*J. Each has factor(point, gamma), which returns a
// status for each lane, and solve(x).
#pragma once

#include <lanewise/kernel/sparse_lu.hpp>
#include <lanewise/kernel/thread_lu.hpp>
#include <lanewise/ode/detail/model.hpp>
#include <lanewise/ode/detail/pattern_tables.hpp>
#include <lanewise/ode/detail/program.hpp>

namespace lanewise::ode::detail {

/// Up to this size, partial pivoting in registers is about as fast as any sparse LU.
inline constexpr int kLargestPivoted = 6;

/// The most factor entries that a GPU thread takes. Fuller factors are better shared by a team.
template <int N>
inline constexpr int kMostThreadEntries = N * N / 3 > 150 ? N * N / 3 : 150;

template <int N>
LANEWISE_ANYWHERE constexpr bool suits_a_thread(const unrolled_lu::Ordering<N>& ordering) {
  return ordering.has_matching && ordering.products <= unrolled_lu::kMostProducts &&
         ordering.entries <= kMostThreadEntries<N>;
}

/// For one thread, or one pack.
template <class Model>
LANEWISE_ANYWHERE constexpr Elimination elimination_for() {
  if constexpr (Model::states <= kLargestPivoted && !HasPattern<Model>) {
    return Elimination::pivoted;
  } else if constexpr (HasConstantPattern<Model> && !NeedsTeam<Model>) {
    constexpr bool kSuits = suits_a_thread(unrolled_lu::Ordering<Model::states>(constant_pattern<Model>()));
    return kSuits ? Elimination::unrolled : Elimination::tabled;
  } else {
    return Elimination::tabled;
  }
}

template <class Model>
inline constexpr Elimination kEliminationFor = elimination_for<Model>();

/// Dense, with partial pivoting.
template <class Model, class V>
class PivotedMatrix {
  static constexpr int kN = Model::states;

  struct Dense {
    V entries[kN][kN];
    LANEWISE_PORTABLE V& operator()(int row, int column) { return entries[column][row]; }
  };

 public:
  LANEWISE_PORTABLE auto factor(const Point<V>& at, const V& gamma) {
    Dense jacobian{};
    evaluate_jacobian<Model, kN <= kLargestPivoted>(at, jacobian);
    return lu_.factor([&](int i, int j) { return newton_entry<Model>(i, j, gamma, jacobian(i, j)); });
  }

  LANEWISE_PORTABLE void solve(V (&x)[kN]) const { lu_.solve(x); }

 private:
  kernel::ThreadLu<V, kN> lu_;
};

/// Sparse, as straight-line code for a pattern that the compiler knows.
template <class Model, class V, class Factors = kernel::InObject>
class UnrolledMatrix {
  static constexpr int kN = Model::states;
  static constexpr kernel::Pattern<kN> kPattern = constant_pattern<Model>();
  static constexpr int kEntries = Slots<kN>(kPattern).count;
  static constexpr int kColours = Colouring<kN>(kPattern).colours;
  using Lu = kernel::SparseLu<V, kPattern, Factors>;

 public:
  static constexpr int kFactorEntries = Lu::kFactorEntries;

  UnrolledMatrix() = default;
  LANEWISE_PORTABLE explicit UnrolledMatrix(const Factors& factors) : lu_(factors) {}

  LANEWISE_PORTABLE auto factor(const Point<V>& at, const V& gamma) {
    static constexpr Slots<kN> kSlots(constant_pattern<Model>());
    V values[kEntries + 1] = {};
    const SlottedMatrix<V, kN> jacobian{kSlots, values};
    if constexpr (HasJacobian<Model>) {
      Model::jacobian(at.t, at.y, at.p, jacobian);
    } else {
      static constexpr Colouring<kN> kColouring(constant_pattern<Model>());
      unrolled(Range<0, kColours>{}, [&](int colour) LANEWISE_INLINED {
        differentiate_by_states<Model, true>(
            at, [&](int j) LANEWISE_INLINED { return kColouring.colour_of[j] == colour; },
            [&](int i, const Dual<V>& f) LANEWISE_INLINED {
              if (const int after = kColouring.column_at[colour][i]) jacobian(i, after - 1) = f.derivative;
            });
      });
    }
    return lu_.factor([&](int i, int j)
                          LANEWISE_INLINED { return newton_entry<Model>(i, j, gamma, jacobian(i, j)); });
  }

  LANEWISE_PORTABLE void solve(V (&x)[kN]) const { lu_.solve(x); }

 private:
  Lu lu_;
};

/// Sparse, along tables. It eliminates and checks as SparseLu does, but each index is loaded.
template <class Model, class V, int Stride = 1, int MostEntries = Model::states * Model::states>
class TabledMatrix {
  static constexpr int kN = Model::states;
  using T = ScalarOf<V>;
  static constexpr int kMostUnrolledColumns = 24;

 public:
  /// One row to work in, the factors, and the slot for what lies outside them.
  LANEWISE_ANYWHERE static int storage_entries(int factor_entries) { return kN + factor_entries + 1; }

  using Tables = FactorTables<kN, MostEntries>;
  using Rows = FactorRows<kN, MostEntries>;

  /// `rows` are those of the tables, or a copy in faster memory.
  LANEWISE_PORTABLE TabledMatrix(const Tables& tables, const Rows& rows, const Compressed<T>& mass,
                                 V* storage)
      : tables_(tables), rows_(rows), mass_(mass), storage_(storage) {}

  LANEWISE_PORTABLE auto factor(const Point<V>& at, const V& gamma) {
    const V largest_entry = form(at, gamma);
    using Bare = unrolled_lu::Bare<V>;
    typename Bare::Check growth;
    LargestSize<V> largest_product;
    LargestSize<V> largest_factor;
    for (int i = 0; i < kN; ++i) {
      const int begin = rows_.first[i];
      const int pivot = rows_.diagonal[i];
      const int end = rows_.first[i + 1];
      const V given = lu(pivot);
      LargestSize<V> on_diagonal;
      if (begin < pivot) {
        for (int slot = begin; slot < end; ++slot) work(rows_.column[slot]) = lu(slot);
        for (int slot = begin; slot < pivot; ++slot)
          subtract_row(i, rows_.column[slot], largest_product, on_diagonal);
        for (int slot = begin; slot < end; ++slot) lu(slot) = work(rows_.column[slot]);
      }
      for (int slot = begin; slot < end; ++slot) largest_factor.add(lu(slot));
      growth.add_pivot(Bare::from(math::abs(lu(pivot))), Bare::from(math::abs(given)),
                       Bare::from(on_diagonal.get()));
      lu(pivot) = 1 / lu(pivot);
    }
    growth.add_entry(Bare::from(largest_entry));
    growth.add_product(Bare::from(largest_product.get()));
    growth.require_finite(Bare::from(largest_factor.get()));

    const auto good = Bare::passes(growth);
    lu(rows_.diagonal[0]) = math::select(good, lu(rows_.diagonal[0]), nan_in_lanes<V>());
    return status_of_lanes<V>(good, [&](int lane) {
      return LaneStatus{.reason = is_finite(component(largest_entry, lane)) ? Reason::unstable
                                                                            : Reason::not_finite};
    });
  }

  /// In a lane that failed, at least one entry becomes NaN.
  LANEWISE_PORTABLE void solve(V (&x)[kN]) const {
    LANEWISE_UNROLL_ALL
    for (int i = 0; i < kN; ++i) work(rows_.step_of_row[i]) = x[i];
    for (int i = 1; i < kN; ++i) work(i) = remainder(i, rows_.first[i], rows_.diagonal[i]);
    for (int i = kN - 1; i >= 0; --i)
      work(i) = remainder(i, rows_.diagonal[i] + 1, rows_.first[i + 1]) * lu(rows_.diagonal[i]);
    LANEWISE_UNROLL_ALL
    for (int j = 0; j < kN; ++j) x[j] = work(rows_.step_of_column[j]);
  }

 private:
  [[nodiscard]] LANEWISE_PORTABLE V& work(int k) const { return storage_[k * Stride]; }
  [[nodiscard]] LANEWISE_PORTABLE V& lu(int slot) const { return work(kN + slot); }

  /// Returns the largest entry.
  LANEWISE_PORTABLE V form(const Point<V>& at, const V& gamma) {
    const int count = tables_.slots.count;
    const SlottedMatrix<V, kN, Stride> matrix{tables_.slots, &lu(0)};
    for (int slot = 0; slot <= count; ++slot) lu(slot) = 0;
    if constexpr (HasJacobian<Model> || kN <= kMostUnrolledColumns) {
      evaluate_jacobian<Model, true>(at, matrix);
    } else {
      const Colouring<kN>& colouring = tables_.colouring;
      for (int colour = 0; colour < colouring.colours; ++colour) {
        differentiate_by_states<Model, false>(
            at, [&](int j) { return colouring.colour_of[j] == colour; },
            [&](int i, const Dual<V>& f) {
              if (const int after = colouring.column_at[colour][i]) matrix(i, after - 1) = f.derivative;
            });
      }
    }
    for (int slot = 0; slot < count; ++slot) lu(slot) *= -gamma;
    for (int i = 0; i < kN; ++i) {
      if (!mass_.starts) {
        matrix(i, i) += 1;
        continue;
      }
      for (int k = mass_.starts[i]; k < mass_.starts[i + 1]; ++k)
        matrix(i, mass_.columns[k]) += mass_.values[k];
    }
    LargestSize<V> largest;
    for (int slot = 0; slot < count; ++slot) largest.add(lu(slot));
    return largest.get();
  }

  LANEWISE_PORTABLE void subtract_row(int i, int k, LargestSize<V>& largest_product,
                                      LargestSize<V>& on_diagonal) {
    const V l = work(k) *= lu(rows_.diagonal[k]);
    for (int slot = rows_.diagonal[k] + 1, end = rows_.first[k + 1]; slot < end; ++slot) {
      const int j = rows_.column[slot];
      const V product = l * lu(slot);
      work(j) -= product;
      largest_product.add(product);
      if (j == i) on_diagonal.add(product);
    }
  }

  [[nodiscard]] LANEWISE_PORTABLE V remainder(int i, int begin, int end) const {
    V total = work(i);
    for (int slot = begin; slot < end; ++slot) total -= lu(slot) * work(rows_.column[slot]);
    return total;
  }

  const Tables& tables_;
  const Rows& rows_;
  const Compressed<T>& mass_;
  V* storage_;
};

}  // namespace lanewise::ode::detail

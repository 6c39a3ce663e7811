// The one check of an LU whose pivots were fixed beforehand: dense or sparse, on either device.
//
// Elimination subtracts products l(i,k)*u(k,j) from the entries a(i,j), and its rounding errors are in
// proportion to those products. A lane is kept if its factors are finite and it passes three tests.
//
//  1. No product on the diagonal is much larger than the entry a(i,i) that it is subtracted from. Scaling a
//     row or a column multiplies both by the same number, so it cannot change the outcome. A pivot that is
//     too small lies on a cycle of entries, and shows at the last diagonal entry of that cycle.
//  2. No product at all is much larger than the matrix's largest entry. This is Wilkinson's growth factor,
//     which bounds the backward error in the units that the caller chose. It also sees growth that builds up
//     over several pivots, each of which passes the first test.
//  3. Every pivot is a normal number, and stays one when divided by the largest entry. Otherwise the ratios
//     of rows that the factors hold could underflow.
//
// All arguments are magnitudes. T is float or double, and V is T or a compiler vector of T.
#pragma once

#include <lanewise/detail/pivot_rules.hpp>
#include <lanewise/detail/portable.hpp>

namespace lanewise::detail {

/// A NaN in `b` is ignored.
template <class V>
LANEWISE_PORTABLE V larger(const V& a, const V& b) {
  return b > a ? b : a;
}

template <class V>
LANEWISE_PORTABLE V smaller(const V& a, const V& b) {
  return b < a ? b : a;
}

/// The three tests as bounds, for code that knows the largest entry before it eliminates. The defaults give
/// up two or three digits. Stiff chemistry stays below 1 and 30 at its real step sizes.
template <class T>
struct GrowthLimits {
  T diagonal = sizeof(T) == sizeof(float) ? 64 : 1024;
  T normwise = sizeof(T) == sizeof(float) ? 64 : 512;

  template <class V>
  [[nodiscard]] LANEWISE_PORTABLE V diagonal_product_bound(const V& diagonal_entry) const {
    return diagonal * diagonal_entry;
  }

  template <class V>
  [[nodiscard]] LANEWISE_PORTABLE V product_bound(const V& largest_entry) const {
    return normwise * largest_entry;
  }

  template <class V>
  [[nodiscard]] LANEWISE_PORTABLE V pivot_floor(const V& largest_entry) const {
    return larger<V>(V{} + T(1), largest_entry) * T(kSmallestPivot<T>);
  }
};

/// The same tests for code that meets the entries as it goes. It may add them in any order.
template <class T, class V = T>
class Growth {
 public:
  /// An entry of the matrix, or the largest of several.
  LANEWISE_PORTABLE void add_entry(const V& entry) { largest_entry_ = larger(largest_entry_, entry); }

  /// A product, or the largest of several: that of step k is max |l(i,k)| times max |u(k,j)|.
  LANEWISE_PORTABLE void add_product(const V& product) {
    largest_product_ = larger(largest_product_, product);
  }

  /// A pivot, the entry of the matrix in its place, and the largest product that was subtracted from that.
  LANEWISE_PORTABLE void add_pivot(const V& pivot, const V& entry, const V& product,
                                   const GrowthLimits<T>& limits = {}) {
    smallest_pivot_ = smaller(smallest_pivot_, pivot);
    excess_ = larger<V>(excess_, product - limits.diagonal_product_bound(entry));
    require_finite(pivot);
  }

  /// Call it for each entry of L and U, of either sign. The maxima above overlook a NaN.
  LANEWISE_PORTABLE void require_finite(const V& value) { zero_or_nan_ += value * T(0); }

  /// Takes in what was added to another, for other parts of the same lane.
  LANEWISE_PORTABLE void merge(const Growth& other) {
    add_entry(other.largest_entry_);
    add_product(other.largest_product_);
    smallest_pivot_ = smaller(smallest_pivot_, other.smallest_pivot_);
    excess_ = larger(excess_, other.excess_);
    zero_or_nan_ += other.zero_or_nan_;
  }

  /// Zero in each lane that passes, and positive or NaN in the others.
  [[nodiscard]] LANEWISE_PORTABLE V excess(const GrowthLimits<T>& limits = {}) const {
    const V of_products = largest_product_ - limits.product_bound(largest_entry_);
    // A difference of such small numbers might be flushed to zero.
    const V of_pivots = smallest_pivot_ < limits.pivot_floor(largest_entry_) ? V{} + T(1) : V{};
    return larger(larger(excess_, of_products), of_pivots) + zero_or_nan_;
  }

  /// A bool, or a mask for a vector.
  [[nodiscard]] LANEWISE_PORTABLE auto passes(const GrowthLimits<T>& limits = {}) const {
    return excess(limits) == V{};
  }

 private:
  V largest_entry_{};
  V largest_product_{};
  V smallest_pivot_ = V{} + T(kLargestFinite<T>);
  V excess_{};  ///< The most by which a product on the diagonal has exceeded its bound.
  V zero_or_nan_{};
};

}  // namespace lanewise::detail

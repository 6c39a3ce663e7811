// Substitution with one lane's factors.
//
// Mapping: consecutive unknowns in the places of a vector. Each such block is solved in a register, and its
// columns are then subtracted from the blocks that remain.
// Layout: column-major without padding. A column's last vector thus reads on into the next column, which
// only disturbs the padding of x.
// Limit: the chain of dependent unknowns while n is small, and then the rate at which the factors arrive.
#if defined(LANEWISE_TILED_SOLVE) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_TILED_SOLVE
#undef LANEWISE_TILED_SOLVE
#else
#define LANEWISE_TILED_SOLVE
#endif

#include "dense/lu/cpu/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class T>
class Substitution {
 public:
  /// `x` is aligned, and padded to whole vectors.
  Substitution(Index n, const T* lu, T* x) : n_(n), lu_(lu), x_(x) {}

  HWY_INLINE void solve() const {
    const Index ragged = n_ % kWidth<T>;
    const Index whole = n_ - ragged;
    for (Index first = 0; first < whole; first += kWidth<T>) {
      solve_lower_block(first, kWidth<T>);
      for (Index row = first + kWidth<T>; row < n_; row += kWidth<T>) subtract_columns(row, first, kWidth<T>);
    }
    if (ragged > 0) {
      solve_lower_block(whole, ragged);
      eliminate_upwards(whole, ragged);
    }
    for (Index first = whole - kWidth<T>; first >= 0; first -= kWidth<T>) eliminate_upwards(first, kWidth<T>);
  }

  HWY_INLINE void solve_transposed() const {
    for (Index k = 0; k < n_; ++k) x_[k] = (x_[k] - dot(k, 0, k)) * lu_[k * n_ + k];
    for (Index k = n_ - 1; k >= 0; --k) x_[k] -= dot(k, k + 1, n_);
  }

 private:
  [[nodiscard]] HWY_INLINE Vector<T> entries(Index row, Index column) const {
    return hn::LoadU(Tag<T>(), lu_ + column * n_ + row);
  }

  HWY_INLINE void solve_lower_block(Index first, Index count) const {
    Vector<T> block = load(x_ + first);
    for (Index k = 0; k + 1 < count; ++k) {
      const Vector<T> below = hn::IfThenZeroElse(hn::FirstN(Tag<T>(), k + 1), entries(first, first + k));
      block = hn::NegMulAdd(below, spread<T>(block, k), block);
    }
    store(block, x_ + first);
  }

  HWY_INLINE void eliminate_upwards(Index first, Index count) const {
    Vector<T> block = load(x_ + first);
    Vector<T> solved = block;
    for (Index k = count - 1; k >= 0; --k) {
      const Vector<T> unknown = hn::Mul(spread<T>(block, k), splat(lu_[(first + k) * (n_ + 1)]));
      solved = hn::IfThenElse(hn::FirstN(Tag<T>(), k + 1), unknown, solved);
      block = hn::NegMulAdd(hn::IfThenElseZero(hn::FirstN(Tag<T>(), k), entries(first, first + k)), unknown,
                            block);
    }
    store(solved, x_ + first);
    for (Index row = first - kWidth<T>; row >= 0; row -= kWidth<T>) subtract_columns(row, first, count);
  }

  HWY_INLINE void subtract_columns(Index row, Index first, Index count) const {
    Vector<T> block = load(x_ + row);
    for (Index j = first; j < first + count; ++j) block = hn::NegMulAdd(entries(row, j), splat(x_[j]), block);
    store(block, x_ + row);
  }

  /// Rows [begin, end) of a column, times those of x. Vectors never span a block that is being written.
  [[nodiscard]] HWY_INLINE T dot(Index column, Index begin, Index end) const {
    const T* entry = lu_ + column * n_;
    const Index whole_begin = std::min(round_up(begin, kWidth<T>), end);
    const Index whole_end = end - (end - whole_begin) % kWidth<T>;
    Vector<T> sums = splat<T>(0);
    for (Index i = whole_begin; i < whole_end; i += kWidth<T>)
      sums = hn::MulAdd(entries(i, column), load(x_ + i), sums);
    T sum = hn::GetLane(hn::SumOfLanes(Tag<T>(), sums));
    for (Index i = whole_end; i < end; ++i) sum += entry[i] * x_[i];
    for (Index i = whole_begin - 1; i >= begin; --i) sum += entry[i] * x_[i];
    return sum;
  }

  Index n_;
  const T* lu_;
  T* x_;
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

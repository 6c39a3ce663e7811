// A pack's L or U, stored in the order in which substitution reads it.
//
// Mapping: a lane in each place of a vector, and kBlock unknowns in registers at a time.
// Layout: U is numbered from its far corner, so that both are lower triangles. The ragged rows come first.
// Each block of rows follows column by column, and ends with its own small triangle row by row. A solve is
// thus one pass up through memory, and a transposed solve one pass down.
// Limit: the rate at which the factors arrive from cache or memory.
#if defined(LANEWISE_SIMD_TRIANGLE) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_TRIANGLE
#undef LANEWISE_SIMD_TRIANGLE
#else
#define LANEWISE_SIMD_TRIANGLE
#endif

#include "dense/lu/cpu/simd/packing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// Each member takes the place in storage where it starts, and returns where it stopped.
template <class T, class Stored, bool Upper>
class Triangle {
 public:
  explicit Triangle(Index n) : n_(n), head_(n % kBlock) {}

  HWY_INLINE Stored* save(const Square<T> lu, Stored* to) const {
    to = save_corner(lu, 0, head_, to);
    for (Index row = head_; row < n_; row += kBlock) {
      for (Index j = 0; j < row; ++j) {
        for (Index i = 0; i < kBlock; ++i) to = put(lu.at(place(row + i), place(j)), to);
      }
      to = save_corner(lu, row, kBlock, to);
    }
    return to;
  }

  HWY_INLINE const Stored* solve(const Stored* from, T* x) const {
    for (Index i = 0; i < head_; ++i) {
      Vector<T> sum = load(x, place(i));
      for (Index j = 0; j < i; ++j) sum = hn::NegMulAdd(next(from), load(x, place(j)), sum);
      store(Upper ? hn::Mul(sum, next(from)) : sum, x, place(i));
    }
    for (Index row = head_; row < n_; row += kBlock) {
      Vector<T> sums[kBlock];
      for (Index i = 0; i < kBlock; ++i) sums[i] = load(x, place(row + i));
      for (Index j = 0; j < row; ++j) {
        const Vector<T> known = load(x, place(j));
        for (Vector<T>& sum : sums) sum = hn::NegMulAdd(next(from), known, sum);
      }
      for (Index i = 0; i < kBlock; ++i) {
        for (Index j = 0; j < i; ++j) sums[i] = hn::NegMulAdd(next(from), sums[j], sums[i]);
        if (Upper) sums[i] = hn::Mul(sums[i], next(from));
        store(sums[i], x, place(row + i));
      }
    }
    return from;
  }

  HWY_INLINE const Stored* solve_transposed(const Stored* from, T* x) const {
    for (Index row = n_ - kBlock; row >= 0; row -= kBlock) {
      Vector<T> known[kBlock];
      for (Index i = 0; i < kBlock; ++i) known[i] = load(x, place(row + i));
      for (Index i = kBlock - 1; i >= 0; --i) {
        if (Upper) known[i] = hn::Mul(known[i], previous(from));
        store(known[i], x, place(row + i));
        for (Index j = i - 1; j >= 0; --j) known[j] = hn::NegMulAdd(previous(from), known[i], known[j]);
      }
      for (Index j = row - 1; j >= 0; --j) {
        Vector<T> sum = load(x, place(j));
        for (Index i = kBlock - 1; i >= 0; --i) sum = hn::NegMulAdd(previous(from), known[i], sum);
        store(sum, x, place(j));
      }
    }
    for (Index i = head_ - 1; i >= 0; --i) {
      if (Upper) store(hn::Mul(load(x, place(i)), previous(from)), x, place(i));
      for (Index j = i - 1; j >= 0; --j) {
        store(hn::NegMulAdd(previous(from), load(x, place(i)), load(x, place(j))), x, place(j));
      }
    }
    return from;
  }

 private:
  [[nodiscard]] Index place(Index i) const { return Upper ? n_ - 1 - i : i; }

  static HWY_INLINE Vector<T> next(const Stored*& from) {
    prefetch(from, kLookAhead);
    from += kWidth<T>;
    return load(from, -1);
  }

  static HWY_INLINE Vector<T> previous(const Stored*& from) {
    prefetch(from, -kLookAhead);
    from -= kWidth<T>;
    return load(from);
  }

  static HWY_INLINE Stored* put(const T* vector, Stored* to) {
    prefetch(to, kLookAhead);
    store(load(vector), to);
    return to + kWidth<T>;
  }

  HWY_INLINE Stored* save_corner(const Square<T>& lu, Index first, Index rows, Stored* to) const {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < (Upper ? i + 1 : i); ++j) to = put(lu.at(place(first + i), place(first + j)), to);
    }
    return to;
  }

  Index n_;
  Index head_;
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

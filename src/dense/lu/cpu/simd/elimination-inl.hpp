// Left-looking LU with partial pivoting of one pack, in a workspace that stays in cache.
//
// Mapping: a lane in each place of a vector. Columns go in panels of kBlock, with the ragged one first,
// where it needs no update. A tile of a panel stays in registers while all earlier columns update it.
// Layout: column-major vectors. Lanes choose different pivots, so rows are exchanged by scalar moves, from
// a list that names only the lanes that move.
// Limit: those moves while n is small, and then the multiply-adds.
#if defined(LANEWISE_SIMD_ELIMINATION) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_ELIMINATION
#undef LANEWISE_SIMD_ELIMINATION
#else
#define LANEWISE_SIMD_ELIMINATION
#endif

#include <utility>

#include "dense/lu/cpu/simd/packing-inl.hpp"
#include "dense/lu/cpu/simd/pivot-inl.hpp"
#include "runtime/cpu/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// Two scalars of a column that change places, as offsets from its top.
struct Exchange {
  std::uint16_t upper;
  std::uint16_t lower;
};

/// Hides the memory's latency behind an elimination, by fetching with each of its steps a column of the
/// next pack's matrices and of the place where the factors will go.
template <class T>
struct Prefetcher {
  MatrixView<T> matrices;  ///< Of this pack.
  const void* factors;
  Index factor_column_bytes;

  HWY_INLINE void fetch(Index column, Index n) const {
    if (n > 64) return;  // Three such packs would crowd the second-level cache.
    const T* top = matrices.address(0, 0, column);
    const Index lane_bytes = matrices.lane_stride * Index{sizeof(T)};
    if (matrices.lane_stride == 1) {
      for (Index i = 0; i < n; ++i) prefetch(top + i * matrices.row_stride, kCacheLine);
    } else if (matrices.row_stride == 1) {
      for (Index i = 0; i < n; i += kCacheLine / Index{sizeof(T)}) {
        for (Index l = kWidth<T>; l < 2 * kWidth<T>; ++l) prefetch(top + i, l * lane_bytes);
      }
    }
    for (Index k = 0; k < factor_column_bytes; k += kCacheLine)
      prefetch(factors, column * factor_column_bytes + k);
  }
};

template <class T>
class Elimination {
 public:
  /// `exchanges` has room for n a lane.
  Elimination(const Square<T>& a, const PivotJudge<T>& judge, const Prefetcher<T>& prefetcher,
              Exchange* exchanges)
      : a_(a), judge_(judge), prefetcher_(prefetcher), exchanges_(exchanges), end_(exchanges) {}

  /// Leaves L and U in the matrix, with reciprocal pivots.
  HWY_INLINE void run() {
    const Index head = a_.n % kBlock;
    if (head == 1) factor_panel<1>(0);
    if (head == 2) factor_panel<2>(0);
    if (head == 3) factor_panel<3>(0);
    for (Index panel = head; panel < a_.n; panel += kBlock) {
      exchange_rows<kBlock>(exchanges_, panel);
      update_head(head, panel);
      for (Index row = head; row < a_.n && panel > 0; row += kBlock) {
        for (Index j = 0; j < kBlock; j += kTileColumns) update_tile(row, panel + j, panel);
      }
      const Exchange* fresh = end_;
      factor_panel<kBlock>(panel);
      for (Index j = 0; j < head; ++j) exchange_rows<1>(fresh, j);
      for (Index j = head; j < panel; j += kBlock) exchange_rows<kBlock>(fresh, j);
    }
  }

  /// For each row of the factors, the row of the matrix that it came from.
  HWY_INLINE void write_permutation(std::uint8_t* permutation) const {
    for (Index i = 0; i < a_.n; ++i)
      std::fill_n(permutation + i * kWidth<T>, kWidth<T>, static_cast<std::uint8_t>(i));
    for (const Exchange* next = exchanges_; next != end_; ++next) {
      const auto [upper, lower] = *next;
      std::swap(permutation[upper], permutation[lower]);
    }
  }

 private:
  using Integer = hn::TFromD<IntegerTag<T>>;

  /// A tile takes half the registers.
  static constexpr Index kTileColumns = kHas32Registers ? 4 : 2;

  /// Applies the exchanges from `first` on to some columns.
  template <Index Columns>
  HWY_INLINE void exchange_rows(const Exchange* first, Index column) const {
    Integer* tops[Columns];
    for (Index j = 0; j < Columns; ++j) tops[j] = reinterpret_cast<Integer*>(a_.at(0, column + j));
    for (const Exchange* next = first; next != end_; ++next) {
      const Index upper = next->upper;
      const Index lower = next->lower;
      for (Integer* top : tops) {
        // As integers, which more of the processor's units can move.
        Integer held[2];
        std::memcpy(&held[0], top + upper, sizeof(T));
        std::memcpy(&held[1], top + lower, sizeof(T));
        std::memcpy(top + upper, &held[1], sizeof(T));
        std::memcpy(top + lower, &held[0], sizeof(T));
      }
    }
  }

  HWY_INLINE void update_head(Index head, Index panel) const {
    for (Index i = 1; i < head; ++i) {
      for (Index k = 0; k < i; ++k) {
        for (Index j = panel; j < panel + kBlock; ++j) {
          store(hn::NegMulAdd(load(a_.at(i, k)), load(a_.at(k, j)), load(a_.at(i, j))), a_.at(i, j));
        }
      }
    }
  }

  HWY_INLINE void update_tile(Index row, Index column, Index panel) const {
    Vector<T> tile[kBlock][kTileColumns];
    for (Index i = 0; i < kBlock; ++i) {
      for (Index j = 0; j < kTileColumns; ++j) tile[i][j] = load(a_.at(row, column + j), i);
    }
    for (Index k = 0; k < std::min(row, panel); ++k) {
      for (Index i = 0; i < kBlock; ++i) {
        const Vector<T> multiplier = load(a_.at(row, k), i);
        for (Index j = 0; j < kTileColumns; ++j) {
          tile[i][j] = hn::NegMulAdd(multiplier, load(a_.at(k, column + j)), tile[i][j]);
        }
      }
    }
    if (row < panel) {  // A tile of U, whose rows also update one another.
      for (Index i = 1; i < kBlock; ++i) {
        for (Index k = 0; k < i; ++k) {
          const Vector<T> multiplier = load(a_.at(row, row + k), i);
          for (Index j = 0; j < kTileColumns; ++j)
            tile[i][j] = hn::NegMulAdd(multiplier, tile[k][j], tile[i][j]);
        }
      }
    }
    for (Index i = 0; i < kBlock; ++i) {
      for (Index j = 0; j < kTileColumns; ++j) store(tile[i][j], a_.at(row, column + j), i);
    }
  }

  template <Index Columns, Index Step = 0>
  HWY_INLINE void factor_panel(Index panel) {
    const Index k = panel + Step;
    prefetcher_.fetch(k, a_.n);
    T* column = a_.at(0, k);
    const IntegerTag<T> integer;
    Vector<T> pivot = load(column, k);
    Integers<T> largest = magnitude<T>(pivot);
    Integers<T> pivot_row = hn::Set(integer, static_cast<Integer>(k));
    for (Index i = k + 1; i < a_.n; ++i) {
      const Vector<T> candidate = load(column, i);
      const auto larger = hn::Gt(magnitude<T>(candidate), largest);
      largest = hn::Max(largest, magnitude<T>(candidate));
      pivot = hn::IfThenElse(hn::RebindMask(Tag<T>(), larger), candidate, pivot);
      pivot_row = hn::IfThenElse(larger, hn::Set(integer, static_cast<Integer>(i)), pivot_row);
    }
    const Vector<T> reciprocal = judge_.reciprocal(pivot, k);
    const Exchange* fresh = end_;
    list_exchanges(k, pivot_row);
    exchange_rows<Columns>(fresh, panel);

    store(reciprocal, column, k);
    Vector<T> top[Columns];
    for (Index j = Step + 1; j < Columns; ++j) top[j] = load(a_.at(k, panel + j));
    for (Index i = k + 1; i < a_.n; ++i) {
      const Vector<T> multiplier = hn::Mul(load(column, i), reciprocal);
      store(multiplier, column, i);
      for (Index j = Step + 1; j < Columns; ++j) {
        store(hn::NegMulAdd(multiplier, top[j], load(a_.at(i, panel + j))), a_.at(i, panel + j));
      }
    }
    if constexpr (Step + 1 < Columns) factor_panel<Columns, Step + 1>(panel);
  }

  HWY_INLINE void list_exchanges(Index k, Integers<T> pivot_row) {
    HWY_ALIGN Integer rows[kWidth<T>];
    hn::Store(pivot_row, IntegerTag<T>(), rows);
    for (Index l = 0; l < kWidth<T>; ++l) {
      *end_ = {static_cast<std::uint16_t>(k * kWidth<T> + l),
               static_cast<std::uint16_t>(rows[l] * kWidth<T> + l)};
      end_ += rows[l] != k;
    }
  }

  Square<T> a_;
  PivotJudge<T> judge_;
  Prefetcher<T> prefetcher_;
  Exchange* exchanges_;
  Exchange* end_;
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

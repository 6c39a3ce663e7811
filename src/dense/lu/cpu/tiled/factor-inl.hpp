// Recursive LU with partial pivoting of one lane.
//
// Mapping: consecutive rows of a column in the places of a vector. Columns are halved until a panel is one
// vector wide, so that most of the work is products of blocks, a tile of which stays in registers.
// Layout: column-major, padded with zeros to whole vectors and tiles, so that no access is partial.
// Limit: the latency of pivot searches and row exchanges while n is small, and then the multiply-adds.
#if defined(LANEWISE_TILED_FACTOR) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_TILED_FACTOR
#undef LANEWISE_TILED_FACTOR
#else
#define LANEWISE_TILED_FACTOR
#endif

#include <utility>

#include "dense/lu/cpu/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// A half-open range of rows or columns.
struct Range {
  Index begin;
  Index end;

  [[nodiscard]] Index size() const { return end - begin; }
};

template <class T>
class RecursiveLu {
 public:
  /// The entries of the padded matrix.
  static Index room(Index n) { return pitch(n) * round_up(n, kTileColumns); }

  /// `a` is aligned to a vector, and `pivots` has room for n.
  RecursiveLu(Index n, T* a, int* pivots) : n_(n), pitch_(pitch(n)), a_(a), pivots_(pivots) {}

  void read(const Matrices<T>& matrices, Index lane) const {
    const Matrices<T> a = matrices;  // The stores below might alias the original.
    const T scale = a.scale(lane);
    const Index last_vector = round_up(n_, kWidth<T>) - kWidth<T>;
    for (Index j = 0; j < n_; ++j) {
      const T* from = a.values.address(lane, 0, j);
      T* column = at(0, j);
      store(splat<T>(0), column + last_vector);
      if (a.values.row_stride == 1 && n_ >= kWidth<T>) {
        for (Index next = 0; next < n_; next += kWidth<T>) {
          const Index i = std::min(next, n_ - kWidth<T>);  // The last vector overlaps the one before.
          hn::StoreU(hn::Mul(splat(scale), hn::LoadU(Tag<T>(), from + i)), Tag<T>(), column + i);
        }
      } else {
        for (Index i = 0; i < n_; ++i) column[i] = scale * from[i * a.values.row_stride];
      }
    }
    std::fill(at(0, n_), a_ + room(n_), T(0));

    for (Index j = 0; j < n_; ++j) {
      if (a.mass.data) {
        for (Index i = 0; i < n_; ++i) *at(i, j) += *a.mass.address(lane, i, j);
      } else {
        *at(j, j) += a.diagonal;
      }
    }
  }

  /// Leaves L and U in the matrix, with reciprocal pivots. Stops at the first unusable pivot.
  LaneStatus factor() { return factor({0, round_up(n_, kTileColumns)}) ? LaneStatus{} : fault_; }

  /// After factor(), whether growth has ruined the lane.
  [[nodiscard]] LaneStatus check_growth(const Matrices<T>& a, Index lane) const {
    for (int j = 0; j < n_; ++j) {
      if (!can_be_ruined<T>(j + 1)) continue;
      const Index whole = j / kWidth<T>;
      Vector<T> sizes =
          hn::IfThenElse(hn::FirstN(Tag<T>(), j % kWidth<T>), load(at(0, j), whole), splat(1 / *at(j, j)));
      sizes = hn::Abs(sizes);
      for (Index k = 0; k < whole; ++k) sizes = hn::Max(sizes, hn::Abs(load(at(0, j), k)));
      const T size = hn::GetLane(hn::MaxOfLanes(Tag<T>(), sizes));
      if (is_ruined<T>(size, static_cast<int>(n_), j, [&](int row) { return a.entry(lane, row, j); })) {
        return {.reason = Reason::unstable, .position = j};
      }
    }
    return {};
  }

  /// Drops the padding. `to` may overlap the matrix, if it begins no later.
  void write(T* to) const {
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < n_; i += kWidth<T>) hn::StoreU(load(at(i, j)), Tag<T>(), to + j * n_ + i);
    }
  }

 private:
  using Integer = hn::TFromD<IntegerTag<T>>;

  static constexpr Index kTileVectors = kHas32Registers || kWidth<T> < 4 ? 4 : 3;
  static constexpr Index kTileColumns = std::min<Index>(kWidth<T>, 4);
  /// So many columns of a tile's multipliers fit in the first-level cache.
  static constexpr Index kDepth = 96;

  /// Columns a large power of two apart would compete for a few sets of the cache.
  static Index pitch(Index n) {
    const Index rows = round_up(n, kWidth<T>);
    return rows > 64 && rows * sizeof(T) % 512 == 0 ? rows + 64 / Index{sizeof(T)} : rows;
  }

  static std::pair<Range, Range> halve(Range range) {
    const Index middle = range.begin + round_up(range.size() / 2, kWidth<T>);
    return {{range.begin, middle}, {middle, range.end}};
  }

  [[nodiscard]] T* at(Index row, Index column) const { return a_ + column * pitch_ + row; }

  bool factor(Range columns) {
    if (columns.size() <= kWidth<T>) return factor_panel({columns.begin, std::min(columns.end, n_)});
    const auto [left, right] = halve(columns);
    if (!factor(left)) return false;
    exchange_rows(left, right);
    solve_lower(left, right);
    subtract_product({left.end, round_up(n_, kWidth<T>)}, left, right);
    if (!factor(right)) return false;
    exchange_rows({right.begin, std::min(right.end, n_)}, left);
    return true;
  }

  /// The panel's diagonal lies within its first vector of rows.
  bool factor_panel(Range panel) {
    const Index pitch = pitch_;
    const Index rows = n_ - panel.begin;
    T* corner = at(panel.begin, panel.begin);
    for (Index k = 0; k < panel.size(); ++k) {
      T* column = corner + k * pitch;
      const Index pivot_row = find_largest(column, k, rows);
      const T pivot = column[pivot_row];
      if (const Reason reason = pivot_fault(pivot); HWY_UNLIKELY(reason != Reason::none)) {
        fault_ = {.reason = reason, .position = static_cast<std::int32_t>(panel.begin + k)};
        return false;
      }
      pivots_[panel.begin + k] = static_cast<int>(panel.begin + pivot_row);
      for (Index j = 0; j < panel.size(); ++j)
        std::swap(corner[j * pitch + k], corner[j * pitch + pivot_row]);

      const T reciprocal = 1 / pivot;
      const Mask<T> done = hn::FirstN(Tag<T>(), k + 1);
      const Vector<T> top = hn::IfThenZeroElse(done, hn::Mul(load(column), splat(reciprocal)));
      store(hn::IfThenElse(done, load(column), top), column);
      column[k] = reciprocal;
      for (Index i = kWidth<T>; i < rows; i += kWidth<T>)
        store(hn::Mul(load(column + i), splat(reciprocal)), column + i);
      for (Index j = k + 1; j < panel.size(); ++j) {
        T* later = corner + j * pitch;
        const Vector<T> u = splat(later[k]);
        store(hn::NegMulAdd(top, u, load(later)), later);
        for (Index i = kWidth<T>; i < rows; i += kWidth<T>) {
          store(hn::NegMulAdd(load(column + i), u, load(later + i)), later + i);
        }
      }
    }
    return true;
  }

  /// The first of the largest entries from `first` on. It is in the padding only if that holds a NaN.
  static HWY_INLINE Index find_largest(const T* column, Index first, Index rows) {
    const IntegerTag<T> integer;
    Integers<T> row = hn::Iota(integer, 0);
    Integers<T> where = row;
    Integers<T> largest =
        hn::IfThenElse(hn::FirstN(integer, first), hn::Set(integer, -1), magnitude<T>(load(column)));
    for (Index i = kWidth<T>; i < rows; i += kWidth<T>) {
      const Integers<T> candidate = magnitude<T>(load(column + i));
      row = hn::Add(row, hn::Set(integer, kWidth<T>));
      where = hn::IfThenElse(hn::Gt(candidate, largest), row, where);
      largest = hn::Max(largest, candidate);
    }
    const auto ties = hn::Eq(largest, hn::MaxOfLanes(integer, largest));
    where = hn::IfThenElse(ties, where, hn::Set(integer, std::numeric_limits<Integer>::max()));
    return hn::GetLane(hn::MinOfLanes(integer, where));
  }

  void exchange_rows(Range steps, Range columns) const {
    const Index pitch = pitch_;
    for (Index first = columns.begin; first < columns.end; first += kTileColumns) {
      T* top = at(0, first);
      for (Index k = steps.begin; k < steps.end; ++k) {
        const Index other = pivots_[k];
        if (other == k) continue;
        for (Index j = 0; j < kTileColumns; ++j) std::swap(top[j * pitch + k], top[j * pitch + other]);
      }
    }
  }

  /// Turns a block of rows into rows of U, by substitution with the L on its diagonal.
  void solve_lower(Range rows, Range columns) const {
    if (rows.size() > kWidth<T>) {
      const auto [upper, lower] = halve(rows);
      solve_lower(upper, columns);
      subtract_product(lower, upper, columns);
      solve_lower(lower, columns);
      return;
    }
    const Index pitch = pitch_;
    const T* corner = at(rows.begin, rows.begin);
    for (Index first = columns.begin; first < columns.end; first += kTileColumns) {
      T* top = at(rows.begin, first);
      Vector<T> tile[kTileColumns];
      for (Index j = 0; j < kTileColumns; ++j) tile[j] = load(top + j * pitch);
      for (Index k = 0; k + 1 < kWidth<T>; ++k) {
        const Vector<T> multipliers =
            hn::IfThenZeroElse(hn::FirstN(Tag<T>(), k + 1), load(corner + k * pitch));
        for (Vector<T>& x : tile) x = hn::NegMulAdd(multipliers, spread<T>(x, k), x);
      }
      for (Index j = 0; j < kTileColumns; ++j) store(tile[j], top + j * pitch);
    }
  }

  /// A(rows, columns) -= A(rows, inner) * A(inner, columns)
  void subtract_product(Range rows, Range inner, Range columns) const {
    for (Index k = inner.begin; k < inner.end; k += kDepth) {
      subtract_strips<kTileVectors>(rows, {k, std::min(k + kDepth, inner.end)}, columns);
    }
  }

  template <Index Vectors>
  void subtract_strips(Range rows, Range inner, Range columns) const {
    for (; rows.size() >= Vectors * kWidth<T>; rows.begin += Vectors * kWidth<T>) {
      for (Index j = columns.begin; j < columns.end; j += kTileColumns) {
        subtract_tile<Vectors>(at(rows.begin, j), at(rows.begin, inner.begin), at(inner.begin, j),
                               inner.size(), pitch_);
      }
    }
    if constexpr (Vectors > 1) subtract_strips<Vectors - 1>(rows, inner, columns);
  }

  template <Index Vectors>
  static HWY_INLINE void subtract_tile(T* to, const T* l, const T* u, Index depth, Index pitch) {
    Vector<T> tile[kTileColumns][Vectors];
    for (Index j = 0; j < kTileColumns; ++j) {
      for (Index i = 0; i < Vectors; ++i) tile[j][i] = load(to + j * pitch, i);
    }
    for (Index k = 0; k < depth; ++k) {
      for (Index j = 0; j < kTileColumns; ++j) {
        for (Index i = 0; i < Vectors; ++i) {
          tile[j][i] = hn::NegMulAdd(load(l + k * pitch, i), splat(u[j * pitch + k]), tile[j][i]);
        }
      }
    }
    for (Index j = 0; j < kTileColumns; ++j) {
      for (Index i = 0; i < Vectors; ++i) store(tile[j][i], to + j * pitch, i);
    }
  }

  Index n_;
  Index pitch_;
  T* a_;
  int* pivots_;
  LaneStatus fault_;
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

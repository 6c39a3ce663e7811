// Factors and solves packs of any size: packs, eliminates, and saves the triangles as `Stored`.
#if defined(LANEWISE_SIMD_BLOCKED) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_BLOCKED
#undef LANEWISE_SIMD_BLOCKED
#else
#define LANEWISE_SIMD_BLOCKED
#endif

#include "dense/lu/cpu/simd/elimination-inl.hpp"
#include "dense/lu/cpu/simd/triangle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class T>
struct Workspace {
  T* vector;
  Square<T> matrix;
  Exchange* exchanges;

  Workspace(Arena&& arena, Index n) : Workspace(arena, n) {}

  Workspace(Arena& arena, Index n)
      : vector(arena.take<T>(n * kWidth<T>)),
        matrix{arena.take<T>(n * pitch(n) * kWidth<T>), n, pitch(n)},
        exchanges(arena.take<Exchange>(n * kWidth<T>)) {}

  /// Columns a large power of two apart would compete for a few sets of the cache.
  static Index pitch(Index n) { return n % 16 == 0 ? n + 1 : n; }
};

/// The largest magnitude in each lane, among the first so many entries of a column.
template <class T>
HWY_INLINE Vector<T> largest_of(const T* column, Index rows) {
  Vector<T> sizes[4] = {splat<T>(0), splat<T>(0), splat<T>(0), splat<T>(0)};
  Index i = 0;
  for (; i + 4 <= rows; i += 4) {
    for (int k = 0; k < 4; ++k) sizes[k] = hn::Max(sizes[k], hn::Abs(load(column, i + k)));
  }
  for (; i < rows; ++i) sizes[0] = hn::Max(sizes[0], hn::Abs(load(column, i)));
  return hn::Max(hn::Max(sizes[0], sizes[1]), hn::Max(sizes[2], sizes[3]));
}

template <class T>
HWY_NOINLINE void factor_pack(const Matrices<T>& a, const Pack<T>& pack, const Workspace<T>& work,
                              LaneStatus* status, std::uint8_t* permutation, const Prefetcher<T>& prefetcher,
                              Index first_checked) {
  pack_matrices(a, pack, work.matrix, work.vector);
  for (Index j = first_checked; j < work.matrix.n; ++j)
    store(largest_of(work.matrix.at(0, j), work.matrix.n), work.vector, j);
  Elimination<T> elimination(work.matrix, {status, pack}, prefetcher, work.exchanges);
  elimination.run();
  elimination.write_permutation(permutation);
}

/// Fails the lanes that growth has ruined. `largest` holds the largest entry in each column of their
/// matrices.
template <class Stored, class T>
HWY_NOINLINE void check_growth(const Pack<T>& pack, const Square<T> lu, const T* largest,
                               LaneStatus* status) {
  const int n = static_cast<int>(lu.n);
  const Vector<T> share = splat(static_cast<T>(1 / ruinous_growth<Stored>(n)));
  for (int j = n - 1; can_be_ruined<Stored>(j + 1); --j) {
    const Vector<T> size =
        hn::Max(hn::Abs(hn::Div(splat<T>(1), load(lu.at(j, j)))), largest_of(lu.at(0, j), j));
    if (hn::AllFalse(Tag<T>(), hn::Lt(load(largest, j), hn::Mul(size, share)))) continue;

    HWY_ALIGN T of_lanes[kWidth<T>];
    store(hn::Mul(size, share), of_lanes);
    for (Index l = 0; l < pack.lanes; ++l) {
      const Index lane = pack.first + l;
      const bool failed_before =
          status[lane].reason != Reason::none && status[lane].reason != Reason::unstable;
      if (failed_before || !(largest[j * kWidth<T> + l] < of_lanes[l])) continue;
      status[lane] = {.reason = Reason::unstable, .position = j};
      // As PivotJudge does. The pack's spare places write over its last lane, so they get the NaN too.
      std::fill_n(lu.at(n - 1, n - 1) + l, l + 1 < pack.lanes ? 1 : kWidth<T> - l, not_a_number<T>());
    }
  }
}

/// Row i of `x` becomes the row of `b` that `permutation` names.
template <class T>
HWY_NOINLINE void pack_permuted(const Batch<T>& view, const std::uint8_t* permutation, T* x) {
  const Batch<T> b = view;
  const T* lanes[kWidth<T>];
  for (Index l = 0; l < kWidth<T>; ++l) lanes[l] = lane_data(b, l);
  for (Index k = 0; k < b.entries * kWidth<T>; k += kWidth<T>) {
    for (Index l = 0; l < kWidth<T>; ++l) x[k + l] = lanes[l][permutation[k + l] * b.entry_stride];
  }
}

template <class T>
HWY_NOINLINE void unpack_permuted(const T* x, const std::uint8_t* permutation, const Batch<T>& view) {
  const Batch<T> b = view;
  for (Index l = 0; l < b.lanes; ++l) {
    T* lane = lane_data(b, l);
    for (Index k = l; k < b.entries * kWidth<T>; k += kWidth<T>) lane[permutation[k] * b.entry_stride] = x[k];
  }
}

template <class T, class Stored>
class BlockedLu {
 public:
  static PackKernels<T> kernels(Index n) {
    Arena measure;
    const Workspace<T> unused(measure, n);
    return {kWidth<T>,     n * n * kWidth<T> * Index{sizeof(Stored)},
            n * kWidth<T>, static_cast<Index>(measure.used()),
            factor,        solve};
  }

 private:
  using Lower = Triangle<T, Stored, false>;
  using Upper = Triangle<T, Stored, true>;

  static Stored* entries(const PackedFactors& factors, const Pack<T>& pack) {
    return reinterpret_cast<Stored*>(factors.entries) + pack.first * factors.n * factors.n;
  }

  static void factor(const PackedFactors& factors, const Matrices<T>& a, LaneStatus* status, Index begin,
                     Index end, std::byte* workspace) {
    const Index n = factors.n;
    const Workspace<T> work(Arena(workspace), n);
    Index first_checked = 0;  // Earlier columns cannot grow far enough.
    while (first_checked < n && !can_be_ruined<Stored>(first_checked + 1)) ++first_checked;
    for (Index index = begin; index < end; ++index) {
      const Pack<T> pack(factors, index);
      Prefetcher<T> prefetcher{a.values, entries(factors, pack), n * kWidth<T> * Index{sizeof(Stored)}};
      prefetcher.matrices.data += pack.first * a.values.lane_stride;
      factor_pack(a, pack, work, status, factors.pivots + pack.first * n, prefetcher, first_checked);
      if (can_be_ruined<Stored>(n)) check_growth<Stored>(pack, work.matrix, work.vector, status);
      Upper(n).save(work.matrix, Lower(n).save(work.matrix, entries(factors, pack)));
    }
  }

  static void solve(const PackedFactors& factors, const RightHandSides<T>& b, Index begin, Index end,
                    std::byte* workspace) {
    const Index n = factors.n;
    T* x = Workspace<T>(Arena(workspace), n).vector;
    for (Index step = 0; step < end - begin; ++step) {
      const Pack<T> pack(factors, b.transposed ? end - 1 - step : begin + step);
      const Stored* lu = entries(factors, pack);
      const std::uint8_t* permutation = factors.pivots + pack.first * n;
      for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
        const Batch<T> vectors = rhs_of(b, pack, rhs);
        prefetch_later_pack(vectors);
        if (b.transposed) {
          pack_entries<T>(vectors, splat<T>(1), x);
          Lower(n).solve_transposed(Upper(n).solve_transposed(lu + n * n * kWidth<T>, x), x);
          unpack_permuted(x, permutation, vectors);
        } else {
          pack_permuted(vectors, permutation, x);
          Upper(n).solve(Lower(n).solve(lu, x), x);
          unpack_entries(x, vectors);
        }
      }
    }
  }
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

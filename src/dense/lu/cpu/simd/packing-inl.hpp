// Moves data between the caller's strided arrays and arrays of vectors.
#if defined(LANEWISE_SIMD_PACKING) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_PACKING
#undef LANEWISE_SIMD_PACKING
#else
#define LANEWISE_SIMD_PACKING
#endif

#include "dense/lu/cpu/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// Where the lane in a place of a pack begins. Spare places repeat the last lane, so they compute its bits
/// and may write them over it.
template <class T>
HWY_INLINE T* lane_data(const Batch<T>& pack, Index place) {
  return pack.data + std::min(place, pack.lanes - 1) * pack.lane_stride;
}

template <class T>
HWY_INLINE bool is_interleaved(const Batch<T>& pack) {
  return pack.lane_stride == 1 && pack.lanes == kWidth<std::remove_const_t<T>>;
}

template <class T>
HWY_INLINE void transpose(Vector<T> (&square)[kWidth<T>]) {
  constexpr Index kHalf = kWidth<T> / 2;
  if constexpr (kHalf > 0) {
    for (Index round = 1; round < kWidth<T>; round *= 2) {
      Vector<T> dealt[kWidth<T>];
      for (Index k = 0; k < kHalf; ++k) {
        dealt[k] = ConcatEven(Tag<T>(), square[2 * k + 1], square[2 * k]);
        dealt[k + kHalf] = ConcatOdd(Tag<T>(), square[2 * k + 1], square[2 * k]);
      }
      for (Index k = 0; k < kWidth<T>; ++k) square[k] = dealt[k];
    }
  }
}

/// Whether lanes shorter than a vector can be read and written under a mask.
inline constexpr bool kHasSafeMasks = !HWY_MEM_OPS_MIGHT_FAULT;

/// For lanes whose entries are adjacent, and no more than a vector holds.
template <class T>
HWY_INLINE void load_short_lanes(const Batch<const T>& from, Vector<T> (&square)[kWidth<T>]) {
  const Mask<T> present = hn::FirstN(Tag<T>(), from.entries);
  for (Index l = 0; l < kWidth<T>; ++l) square[l] = hn::MaskedLoad(present, Tag<T>(), lane_data(from, l));
  transpose<T>(square);
}

template <class T>
HWY_INLINE void store_short_lanes(Vector<T> (&square)[kWidth<T>], const Batch<T>& to) {
  const Mask<T> present = hn::FirstN(Tag<T>(), to.entries);
  transpose<T>(square);
  for (Index l = 0; l < kWidth<T>; ++l) hn::BlendedStore(square[l], present, Tag<T>(), lane_data(to, l));
}

/// Vector k becomes `scale` times entry k of every lane.
template <class T>
HWY_NOINLINE void pack_entries(const Batch<const T>& view, Vector<T> scale, T* vectors) {
  const Batch<const T> from = view;
  if (is_interleaved(from)) {
    for (Index k = 0; k < from.entries; ++k) {
      store(hn::Mul(scale, hn::LoadU(Tag<T>(), from.data + k * from.entry_stride)), vectors, k);
    }
  } else if (from.entry_stride == 1 && from.entries >= kWidth<T>) {
    for (Index next = 0; next < from.entries; next += kWidth<T>) {
      const Index k = std::min(next, from.entries - kWidth<T>);  // The last square overlaps the one before.
      Vector<T> square[kWidth<T>];
      for (Index l = 0; l < kWidth<T>; ++l) square[l] = hn::LoadU(Tag<T>(), lane_data(from, l) + k);
      transpose<T>(square);
      for (Index l = 0; l < kWidth<T>; ++l) store(hn::Mul(scale, square[l]), vectors, k + l);
    }
  } else if (from.entry_stride == 1 && kHasSafeMasks) {
    Vector<T> square[kWidth<T>];
    load_short_lanes(from, square);
    for (Index k = 0; k < kWidth<T>; ++k) {
      if (k < from.entries) store(hn::Mul(scale, square[k]), vectors, k);
    }
  } else {
    for (Index k = 0; k < from.entries; ++k) {
      for (Index l = 0; l < kWidth<T>; ++l)
        vectors[k * kWidth<T> + l] = lane_data(from, l)[k * from.entry_stride];
    }
    for (Index k = 0; k < from.entries; ++k) store(hn::Mul(scale, load(vectors, k)), vectors, k);
  }
}

template <class T>
HWY_NOINLINE void unpack_entries(const T* vectors, const Batch<T>& view) {
  const Batch<T> to = view;
  if (is_interleaved(to)) {
    for (Index k = 0; k < to.entries; ++k)
      hn::StoreU(load(vectors, k), Tag<T>(), to.data + k * to.entry_stride);
  } else if (to.entry_stride == 1 && to.entries >= kWidth<T> && to.lanes == kWidth<T>) {
    for (Index next = 0; next < to.entries; next += kWidth<T>) {
      const Index k = std::min(next, to.entries - kWidth<T>);
      Vector<T> square[kWidth<T>];
      for (Index l = 0; l < kWidth<T>; ++l) square[l] = load(vectors, k + l);
      transpose<T>(square);
      for (Index l = 0; l < kWidth<T>; ++l) hn::StoreU(square[l], Tag<T>(), to.data + l * to.lane_stride + k);
    }
  } else if (to.entry_stride == 1 && to.entries < kWidth<T> && kHasSafeMasks) {
    Vector<T> square[kWidth<T>];
    for (Index k = 0; k < kWidth<T>; ++k) square[k] = load(vectors, std::min(k, to.entries - 1));
    store_short_lanes(square, to);
  } else {
    for (Index l = 0; l < to.lanes; ++l) {
      T* lane = to.data + l * to.lane_stride;
      for (Index k = 0; k < to.entries; ++k) lane[k * to.entry_stride] = vectors[k * kWidth<T> + l];
    }
  }
}

/// One right-hand side of each lane of a pack.
template <class T>
HWY_INLINE Batch<T> rhs_of(const RightHandSides<T>& b, const Pack<T>& pack, Index rhs) {
  return {&b.entry(pack.first, rhs, 0), pack.lanes, b.vectors.entries, b.per_lane * b.vectors.lane_stride,
          b.vectors.entry_stride};
}

/// Asks for the vectors that lie two packs on.
template <class T>
HWY_INLINE void prefetch_later_pack(const Batch<T>& b) {
  const Index distance = 2 * kWidth<T> * b.lane_stride * Index{sizeof(T)};
  const Index step = b.lane_stride == 1 ? b.entry_stride : kWidth<T>;
  for (Index k = 0; k < b.entries; ++k) prefetch(b.data, distance + k * step * Index{sizeof(T)});
}

/// A column-major matrix of vectors.
template <class T>
struct Square {
  T* data;
  Index n;
  Index pitch;  ///< Vectors from one column to the next.

  [[nodiscard]] T* at(Index row, Index column) const { return data + (column * pitch + row) * kWidth<T>; }
};

/// Forms a pack's matrices in `to`. `spare` has room for n vectors.
template <class T>
HWY_INLINE void pack_matrices(const Matrices<T>& a, const Pack<T>& pack, const Square<T> to, T* spare) {
  const Index n = to.n;
  Vector<T> scale = splat(-a.gamma);
  if (a.lane_gamma) {
    const T* gamma = a.lane_gamma + pack.first * a.lane_gamma_stride;
    pack_entries<T>({gamma, pack.lanes, 1, a.lane_gamma_stride, 0}, splat<T>(-1), spare);
    scale = load(spare);
  }

  const MatrixView<T>& values = a.values;
  // Only adjacent entries load as vectors, so a row-major matrix is packed as its transpose.
  const bool by_rows = values.column_stride == 1 && values.row_stride != 1;
  const Index within_run = by_rows ? values.column_stride : values.row_stride;
  const Index between_runs = by_rows ? values.row_stride : values.column_stride;
  const bool in_one_run = to.pitch == n && between_runs == n * within_run;
  for (Index j = 0; j < (in_one_run ? 1 : n); ++j) {
    const T* run = values.address(pack.first, 0, 0) + j * between_runs;
    pack_entries<T>({run, pack.lanes, in_one_run ? n * n : n, values.lane_stride, within_run}, scale,
                    to.at(0, j));
  }
  for (Index j = 1; by_rows && j < n; ++j) {
    for (Index i = 0; i < j; ++i) {
      const Vector<T> above = load(to.at(i, j));
      store(load(to.at(j, i)), to.at(i, j));
      store(above, to.at(j, i));
    }
  }

  if (a.mass.data) {
    for (Index j = 0; j < n; ++j) {
      const T* column = a.mass.address(pack.first, 0, j);
      pack_entries<T>({column, pack.lanes, n, a.mass.lane_stride, a.mass.row_stride}, splat<T>(1), spare);
      for (Index i = 0; i < n; ++i) store(hn::Add(load(to.at(i, j)), load(spare, i)), to.at(i, j));
    }
  } else {
    for (Index i = 0; i < n; ++i) store(hn::Add(load(to.at(i, i)), splat(a.diagonal)), to.at(i, i));
  }
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

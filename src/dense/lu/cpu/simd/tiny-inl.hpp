// LU of packs so small that all their loops can be unrolled.
//
// Mapping: a lane in each place of a vector, and the matrix mostly in registers. Row k is exchanged with each
// later row in turn, in the lanes where that row is larger, so no address and no branch depends on the data.
// Layout: L and U by columns with reciprocal pivots, and one bit a lane for each of those exchanges.
// Limit: the shuffles that turn lane-after-lane data into vectors.
#if defined(LANEWISE_SIMD_TINY) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_TINY
#undef LANEWISE_SIMD_TINY
#else
#define LANEWISE_SIMD_TINY
#endif

#include <cstring>

#include "dense/lu/cpu/simd/packing-inl.hpp"
#include "dense/lu/cpu/simd/pivot-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

template <class T, class Stored, Index N>
class TinyLu {
 public:
  static PackKernels<T> kernels() {
    return {kWidth<T>, N * N * kWidth<T> * sizeof(Stored), kPivotBytes, 0, factor, solve};
  }

 private:
  static constexpr bool kHasShuffle = N >= 2 && N <= 4;  // Highway deinterleaves these.
  static constexpr bool kFitsSquare = kHasSafeMasks && N <= kWidth<T>;
  static constexpr Index kMaskBytes = ceil_div<Index>(kWidth<T>, 8);
  static constexpr Index kPivotBytes = N * (N - 1) / 2 * kMaskBytes;

  static Stored* entries(const PackedFactors& factors, const Pack<T>& pack) {
    return reinterpret_cast<Stored*>(factors.entries) + pack.first * N * N;
  }

  /// Where the mask of the exchange of rows k and i > k lies among a pack's pivots.
  static constexpr Index mask_offset(Index k, Index i) { return (i * (i - 1) / 2 + k) * kMaskBytes; }

  static HWY_INLINE void store_mask(Mask<T> mask, std::uint8_t* to) {
    std::uint8_t bits[8];  // Highway asks for this much room.
    hn::StoreMaskBits(Tag<T>(), mask, bits);
    std::memcpy(to, bits, kMaskBytes);
  }

  static HWY_INLINE Mask<T> load_mask(const std::uint8_t* from) {
    std::uint8_t bits[8] = {};
    std::memcpy(bits, from, kMaskBytes);
    return hn::LoadMaskBits(Tag<T>(), bits);
  }

  static HWY_INLINE void exchange(Mask<T> where, Vector<T>& a, Vector<T>& b) {
    const Vector<T> old_a = a;
    a = hn::IfThenElse(where, b, a);
    b = hn::IfThenElse(where, old_a, b);
  }

  static void factor(const PackedFactors& factors, const Matrices<T>& matrices, LaneStatus* status,
                     Index begin, Index end, std::byte* /*workspace*/) {
    for (Index index = begin; index < end; ++index) {
      const Pack<T> pack(factors, index);
      const PivotJudge<T> judge(status, pack);
      Stored* lu = entries(factors, pack);
      std::uint8_t* masks = factors.pivots + index * kPivotBytes;
      HWY_ALIGN T spare[N * kWidth<T>];
      HWY_ALIGN T packed[N * N * kWidth<T>];
      pack_matrices(matrices, pack, {packed, N, N}, spare);

      Vector<T> a[N][N];
      HWY_UNROLL(64)
      for (Index k = 0; k < N * N; ++k) a[k % N][k / N] = load(packed, k);
      HWY_UNROLL(8)
      for (Index k = 0; k < N; ++k) {
        for (Index i = k + 1; i < N; ++i) {
          const Mask<T> larger =
              hn::RebindMask(Tag<T>(), hn::Gt(magnitude<T>(a[i][k]), magnitude<T>(a[k][k])));
          store_mask(larger, masks + mask_offset(k, i));
          for (Index j = k; j < N; ++j) exchange(larger, a[k][j], a[i][j]);
        }
        a[k][k] = judge.reciprocal(a[k][k], k);
        for (Index i = k + 1; i < N; ++i) {
          a[i][k] = hn::Mul(a[i][k], a[k][k]);
          for (Index j = k + 1; j < N; ++j) a[i][j] = hn::NegMulAdd(a[i][k], a[k][j], a[i][j]);
        }
      }
      HWY_UNROLL(64)
      for (Index k = 0; k < N * N; ++k) store(a[k % N][k / N], lu, k);
    }
  }

  static HWY_INLINE void substitute(const Stored* lu, const std::uint8_t* masks, Vector<T> (&x)[N]) {
    HWY_UNROLL(8)
    for (Index k = 0; k < N; ++k) {
      for (Index i = k + 1; i < N; ++i) exchange(load_mask(masks + mask_offset(k, i)), x[k], x[i]);
      for (Index i = k + 1; i < N; ++i) x[i] = hn::NegMulAdd(load(lu, k * N + i), x[k], x[i]);
    }
    HWY_UNROLL(8)
    for (Index k = N - 1; k >= 0; --k) {
      x[k] = hn::Mul(x[k], load(lu, k * N + k));
      for (Index i = 0; i < k; ++i) x[i] = hn::NegMulAdd(load(lu, k * N + i), x[k], x[i]);
    }
  }

  static HWY_INLINE void substitute_transposed(const Stored* lu, const std::uint8_t* masks,
                                               Vector<T> (&x)[N]) {
    HWY_UNROLL(8)
    for (Index k = 0; k < N; ++k) {
      for (Index i = 0; i < k; ++i) x[k] = hn::NegMulAdd(load(lu, k * N + i), x[i], x[k]);
      x[k] = hn::Mul(x[k], load(lu, k * N + k));
    }
    HWY_UNROLL(8)
    for (Index k = N - 1; k >= 0; --k) {
      for (Index i = N - 1; i > k; --i) x[k] = hn::NegMulAdd(load(lu, k * N + i), x[i], x[k]);
      for (Index i = N - 1; i > k; --i) exchange(load_mask(masks + mask_offset(k, i)), x[k], x[i]);
    }
  }

  static bool is_contiguous(const Batch<T>& b) {
    return b.lanes == kWidth<T> && b.lane_stride == N && b.entry_stride == 1;
  }

  static HWY_INLINE void read(const Batch<T>& b, Vector<T> (&x)[N]) {
    if (is_interleaved(b)) {
      for (Index i = 0; i < N; ++i) x[i] = hn::LoadU(Tag<T>(), b.data + i * b.entry_stride);
    } else if (kHasShuffle && is_contiguous(b)) {
      if constexpr (N == 2) hn::LoadInterleaved2(Tag<T>(), b.data, x[0], x[1]);
      if constexpr (N == 3) hn::LoadInterleaved3(Tag<T>(), b.data, x[0], x[1], x[2]);
      if constexpr (N == 4) hn::LoadInterleaved4(Tag<T>(), b.data, x[0], x[1], x[2], x[3]);
    } else if (kFitsSquare && b.entry_stride == 1) {
      Vector<T> square[kWidth<T>];
      load_short_lanes<T>(b, square);
      for (Index i = 0; i < std::min(N, kWidth<T>); ++i) x[i] = square[i];
    } else {
      HWY_ALIGN T packed[N * kWidth<T>];
      pack_entries<T>(b, splat<T>(1), packed);
      for (Index i = 0; i < N; ++i) x[i] = load(packed, i);
    }
  }

  static HWY_INLINE void write(const Vector<T> (&x)[N], const Batch<T>& b) {
    if (is_interleaved(b)) {
      for (Index i = 0; i < N; ++i) hn::StoreU(x[i], Tag<T>(), b.data + i * b.entry_stride);
    } else if (kHasShuffle && is_contiguous(b)) {
      if constexpr (N == 2) hn::StoreInterleaved2(x[0], x[1], Tag<T>(), b.data);
      if constexpr (N == 3) hn::StoreInterleaved3(x[0], x[1], x[2], Tag<T>(), b.data);
      if constexpr (N == 4) hn::StoreInterleaved4(x[0], x[1], x[2], x[3], Tag<T>(), b.data);
    } else if (kFitsSquare && b.entry_stride == 1) {
      Vector<T> square[kWidth<T>];
      for (Index i = 0; i < kWidth<T>; ++i) square[i] = x[std::min(i, N - 1)];
      store_short_lanes(square, b);
    } else {
      HWY_ALIGN T packed[N * kWidth<T>];
      for (Index i = 0; i < N; ++i) store(x[i], packed, i);
      unpack_entries(packed, Batch<T>(b));
    }
  }

  static void solve(const PackedFactors& shared_factors, const RightHandSides<T>& shared_b, Index begin,
                    Index end, std::byte* /*workspace*/) {
    // A vector store may alias anything, and would have these read again from memory.
    const PackedFactors factors = shared_factors;
    const RightHandSides<T> b = shared_b;
    for (Index index = begin; index < end; ++index) {
      const Pack<T> pack(factors, index);
      const std::uint8_t* masks = factors.pivots + index * kPivotBytes;
      HWY_UNROLL(64)
      for (Index k = 0; k < N * N; ++k) prefetch(entries(factors, pack) + k * kWidth<T>, kLookAhead);
      for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
        const Batch<T> vectors = rhs_of(b, pack, rhs);
        Vector<T> x[N];
        read(vectors, x);
        if (b.transposed) {
          substitute_transposed(entries(factors, pack), masks, x);
        } else {
          substitute(entries(factors, pack), masks, x);
        }
        write(x, vectors);
      }
    }
  }
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

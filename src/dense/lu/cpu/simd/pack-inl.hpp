// A vector holds one entry of every lane of a pack.
#if defined(LANEWISE_SIMD_PACK) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_PACK
#undef LANEWISE_SIMD_PACK
#else
#define LANEWISE_SIMD_PACK
#endif

#include <lanewise/detail/short_double.hpp>

#include "dense/lu/cpu/simd/kernels.hpp"
#include "dense/lu/cpu/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// The rows, or columns, that are worked on together.
inline constexpr Index kBlock = 4;

/// The lanes of one pack. The batch's last pack fills its spare places with copies of its last lane.
template <class T>
struct Pack {
  Index first;
  Index lanes;

  Pack(const PackedFactors& factors, Index pack)
      : first(pack * kWidth<T>), lanes(std::min(kWidth<T>, factors.lanes - first)) {}
};

HWY_INLINE Vector<double> load(const ShortDouble* vectors, Index k = 0) {
  const hn::Rebind<std::uint32_t, Tag<double>> narrow;
  const hn::Rebind<std::uint64_t, Tag<double>> wide;
  const auto bits = hn::Load(narrow, &vectors[k * kWidth<double>].bits);
  return hn::BitCast(Tag<double>(), hn::ShiftLeft<32>(hn::PromoteTo(wide, bits)));
}

/// Rounds as ShortDouble's constructor does.
HWY_INLINE void store(Vector<double> value, ShortDouble* vectors, Index k = 0) {
  const hn::Rebind<std::uint32_t, Tag<double>> narrow;
  const hn::Rebind<std::uint64_t, Tag<double>> wide;
  const auto rounds = hn::Lt(magnitude<double>(value), hn::Set(IntegerTag<double>(), 0x7fefffff'00000000));
  const auto half = hn::IfThenElseZero(hn::RebindMask(wide, rounds), hn::Set(wide, 0x80000000));
  const auto bits = hn::ShiftRight<32>(hn::Add(hn::BitCast(wide, value), half));
  hn::Store(hn::TruncateTo(narrow, bits), narrow, &vectors[k * kWidth<double>].bits);
}

/// Asks for the memory `distance` bytes from `address`, which need not exist.
HWY_INLINE void prefetch(const void* address, Index distance) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  hwy::Prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(address) + distance));
}

/// The bytes by which a pass through the factors prefetches. Hardware alone stalls at each page.
inline constexpr Index kLookAhead = 4096;

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Short names for Highway's widest vectors. Arrays of vectors are aligned arrays of scalars.
#if defined(LANEWISE_CPU_VECTOR) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_CPU_VECTOR
#undef LANEWISE_CPU_VECTOR
#else
#define LANEWISE_CPU_VECTOR
#endif

#include <lanewise/detail/pivot_rules.hpp>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <concepts>
#include <limits>

#include "core/backend.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
using Mask = hn::Mask<Tag<T>>;
template <class T>
using IntegerTag = hn::RebindToSigned<Tag<T>>;
template <class T>
using Integers = hn::Vec<IntegerTag<T>>;

template <class T>
inline constexpr Index kWidth = hn::MaxLanes(Tag<T>());

inline constexpr bool kHas32Registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <std::floating_point T>
HWY_INLINE Vector<T> load(const T* vectors, Index k = 0) {
  return hn::Load(Tag<T>(), vectors + k * kWidth<T>);
}

template <std::floating_point T>
HWY_INLINE void store(Vector<T> value, T* vectors, Index k = 0) {
  hn::Store(value, Tag<T>(), vectors + k * kWidth<T>);
}

/// One place of a vector, in every place.
template <class T>
HWY_INLINE Vector<T> spread(Vector<T> value, Index place) {
  const auto places = hn::Set(IntegerTag<T>(), static_cast<hn::TFromD<IntegerTag<T>>>(place));
  return hn::TableLookupLanes(value, hn::IndicesFromVec(Tag<T>(), places));
}

/// Orders numbers by size, with NaN above infinity, so that a pivot search cannot pass over a NaN.
template <class T>
HWY_INLINE Integers<T> magnitude(Vector<T> value) {
  return hn::BitCast(IntegerTag<T>(), hn::Abs(value));
}

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

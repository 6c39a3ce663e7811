// Arrays stay in registers only if every index is a constant, and so only if their loops are unrolled.
#pragma once

#include <lanewise/detail/portable.hpp>

#define LANEWISE_PRAGMA(text) _Pragma(#text)

// For a loop within for_each_step<count>, whose own count is a constant if those steps are unrolled. nvcc's
// pass for the host knows neither pragma.
#ifdef __CUDA_ARCH__
#define LANEWISE_UNROLL(count) \
  LANEWISE_PRAGMA(unroll((count) <= lanewise::detail::kLongestUnrolled ? (count) : 4))
#elif defined(__CUDACC__)
#define LANEWISE_UNROLL(count)
#else
#define LANEWISE_UNROLL(count) LANEWISE_PRAGMA(GCC unroll 16)
#endif

// For a function or lambda whose arguments must be seen as constants. nvcc's pass for the host drops it from
// lambdas, and a forced function that called those would hide them from `flatten`.
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#define LANEWISE_INLINED
#else
#define LANEWISE_INLINED __attribute__((always_inline))
#endif

namespace lanewise::detail {

template <int... Values>
struct Sequence {};

template <int... First, int... Second>
LANEWISE_ANYWHERE Sequence<First..., Second...> join(Sequence<First...>, Sequence<Second...>);

/// It goes by halves, since compilers limit the depth of templates.
template <int Begin, int End, bool Backwards>
LANEWISE_ANYWHERE auto make_range() {
  if constexpr (End <= Begin) {
    return Sequence<>{};
  } else if constexpr (End == Begin + 1) {
    return Sequence<Begin>{};
  } else {
    using Low = decltype(make_range<Begin, (Begin + End) / 2, Backwards>());
    using High = decltype(make_range<(Begin + End) / 2, End, Backwards>());
    if constexpr (Backwards) {
      return decltype(join(High{}, Low{})){};
    } else {
      return decltype(join(Low{}, High{})){};
    }
  }
}

/// The Sequence from Begin to End - 1, or its reverse.
template <int Begin, int End, bool Backwards = false>
using Range = decltype(make_range<Begin, End, Backwards>());

template <class Step, int... Values>
LANEWISE_INLINED LANEWISE_PORTABLE void unrolled(Sequence<Values...> /*values*/, const Step& step) {
  (step(Values), ...);
}

inline constexpr int kLongestUnrolled = 16;

/// Calls step(0), ..., step(Count - 1): unrolled if they are few, and in a loop otherwise.
template <int Count, class Step>
LANEWISE_INLINED LANEWISE_PORTABLE void for_each_step(const Step& step) {
  if constexpr (Count <= kLongestUnrolled) {
    unrolled(Range<0, Count>{}, step);
  } else {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int k = 0; k < Count; ++k) step(k);
  }
}

}  // namespace lanewise::detail

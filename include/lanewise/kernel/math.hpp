// Functions that take a number or a pack alike, so that one template serves a GPU thread and a vector unit.
#pragma once

#include <lanewise/detail/portable.hpp>

#ifndef __CUDACC_RTC__
#include <lanewise/kernel/detail/pack_math.hpp>
#include <lanewise/kernel/pack.hpp>
#endif

namespace lanewise::math {

#ifdef __CUDACC_RTC__
using ::abs, ::exp, ::log, ::pow, ::sqrt;
#else
using kernel::abs, kernel::exp, kernel::log, kernel::pow, kernel::sqrt;
using kernel::all, kernel::any, kernel::select;
using std::abs, std::exp, std::log, std::pow, std::sqrt;
#endif

// A pack takes these one lane at a time.
#define LANEWISE_FOR_EACH_OTHER_FUNCTION(apply)                                                          \
  apply(cbrt) apply(expm1) apply(log1p) apply(log10) apply(sin) apply(cos) apply(tan) apply(atan)        \
      apply(asin) apply(acos) apply(sinh) apply(cosh) apply(tanh) apply(asinh) apply(acosh) apply(atanh) \
          apply(erf) apply(floor)

#ifdef __CUDACC_RTC__
#define LANEWISE_DECLARE(name) using ::name;
#else
#define LANEWISE_DECLARE(name)                                                     \
  using std::name;                                                                 \
  template <class T, int Width>                                                    \
  LANEWISE_PORTABLE kernel::Pack<T, Width> name(const kernel::Pack<T, Width>& x) { \
    kernel::Pack<T, Width> result = x;                                             \
    for (int lane = 0; lane < Width; ++lane) result[lane] = std::name(x[lane]);    \
    return result;                                                                 \
  }
#endif
LANEWISE_FOR_EACH_OTHER_FUNCTION(LANEWISE_DECLARE)
#undef LANEWISE_DECLARE

template <class Yes, class No>
LANEWISE_PORTABLE constexpr auto select(bool condition, const Yes& yes, const No& no) {
  return condition ? yes : no;
}

LANEWISE_PORTABLE bool any(bool condition) { return condition; }
LANEWISE_PORTABLE bool all(bool condition) { return condition; }

}  // namespace lanewise::math

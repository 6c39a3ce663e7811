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

template <class Yes, class No>
LANEWISE_PORTABLE auto select(bool condition, const Yes& yes, const No& no) {
  return condition ? yes : no;
}

LANEWISE_PORTABLE bool any(bool condition) { return condition; }
LANEWISE_PORTABLE bool all(bool condition) { return condition; }

}  // namespace lanewise::math

// The caller's scalar types, and the library's own for them.
#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/detail/arithmetic.hpp>

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

namespace lanewise::detail {

template <class R>
struct RealPart<std::complex<R>> {
  using Type = R;
};

/// The library's type for one of the caller's, and the other way round. Their layouts agree.
template <class T>
using Inner = std::conditional_t<kIsComplex<T>, Complex<RealOf<T>>, T>;
template <class T>
using Outer = std::conditional_t<kIsComplex<T>, std::complex<RealOf<T>>, T>;

#if LANEWISE_ALL_SCALARS
#define LANEWISE_FOR_EACH_REAL(instantiate) instantiate(float) instantiate(double)
#define LANEWISE_FOR_EACH_SCALAR(instantiate) \
  instantiate(float) instantiate(double) instantiate(Complex<float>) instantiate(Complex<double>)
#define LANEWISE_FOR_EACH_PUBLIC_SCALAR(instantiate) \
  instantiate(float) instantiate(double) instantiate(std::complex<float>) instantiate(std::complex<double>)
#else
#define LANEWISE_FOR_EACH_REAL(instantiate) instantiate(double)
#define LANEWISE_FOR_EACH_SCALAR LANEWISE_FOR_EACH_REAL
#define LANEWISE_FOR_EACH_PUBLIC_SCALAR LANEWISE_FOR_EACH_REAL
#endif

template <class To, class From>
Batch<To> view_as(const Batch<From>& batch) {
  return {reinterpret_cast<To*>(batch.data), batch.lanes, batch.entries, batch.lane_stride,
          batch.entry_stride};
}

template <class To, class From>
MatrixBatch<To> view_as(const MatrixBatch<From>& a) {
  return {
      reinterpret_cast<To*>(a.data), a.lanes, a.rows, a.cols, a.lane_stride, a.row_stride, a.column_stride};
}

}  // namespace lanewise::detail

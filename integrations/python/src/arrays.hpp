// Arrays from Python, as views. The package's Python code has checked their shapes and types.
#pragma once

#include <lanewise/lanewise.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <complex>

namespace lanewise::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
/// New and contiguous, so only its address counts.
using Output = nb::ndarray<>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

inline Index extent(const Input& array, std::size_t axis) { return static_cast<Index>(array.shape(axis)); }

/// From one axis for the lanes, and perhaps one for their entries. None gives an empty view.
template <class T>
Batch<const T> rows_of(const Input& array) {
  if (!array.is_valid()) return {};
  const bool has_entries = array.ndim() > 1;
  return {static_cast<const T*>(array.data()), extent(array, 0), has_entries ? extent(array, 1) : 1,
          array.stride(0), has_entries ? array.stride(1) : 1};
}

/// With only two axes, each matrix is one row.
template <class T>
MatrixBatch<const T> matrices_of(const Input& array) {
  if (!array.is_valid()) return {};
  if (array.ndim() < 3) {
    const Batch<const T> rows = rows_of<T>(array);
    return as_matrices(rows, 1, rows.entries, Order::row_major);
  }
  return {static_cast<const T*>(array.data()),
          extent(array, 0),
          extent(array, 1),
          extent(array, 2),
          array.stride(0),
          array.stride(1),
          array.stride(2)};
}

template <class T>
T* data_of(const Output& array) {
  return static_cast<T*>(array.data());
}

template <class T>
MatrixBatch<T> matrices_of(const Output& array, Index lanes, Index rows, Index cols) {
  return as_matrices(contiguous(data_of<T>(array), lanes, rows * cols), rows, cols, Order::row_major);
}

/// Calls visit(T{}) for the array's scalar.
template <class Visit>
auto with_real(const Input& array, const Visit& visit) {
  if (array.dtype() == nb::dtype<float>()) return visit(0.0F);
  if (array.dtype() != nb::dtype<double>()) throw UsageError("the array holds no floating-point numbers");
  return visit(0.0);
}

template <class Visit>
auto with_scalar(const Input& array, const Visit& visit) {
  if (array.dtype() == nb::dtype<std::complex<float>>()) return visit(std::complex<float>{});
  if (array.dtype() == nb::dtype<std::complex<double>>()) return visit(std::complex<double>{});
  return with_real(array, visit);
}

/// The CPU if `gpu` is negative.
Device make_device(int gpu, CUstream_st* stream, int threads);

void bind_linalg(nb::module_& module);
void bind_ode(nb::module_& module);

}  // namespace lanewise::python

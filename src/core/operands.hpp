// The arguments of factor and solve after validation, in the one form that every backend reads.
#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/detail/portable.hpp>

#include "core/scalars.hpp"

namespace lanewise::detail {

template <class T>
struct MatrixView {
  const T* data = nullptr;
  Index lane_stride = 0;
  Index row_stride = 0;
  Index column_stride = 0;

  [[nodiscard]] LANEWISE_PORTABLE const T* address(Index lane, Index row, Index column) const {
    return data + lane * lane_stride + row * row_stride + column * column_stride;
  }
  [[nodiscard]] LANEWISE_PORTABLE T at(Index lane, Index row, Index column) const {
    return *address(lane, row, column);
  }
};

/// It views the real parts, so that the caller's entries may be real or complex.
template <class R>
struct MatrixView<Complex<R>> : MatrixView<R> {
  bool has_imaginary_parts = false;

  [[nodiscard]] LANEWISE_PORTABLE Complex<R> at(Index lane, Index row, Index column) const {
    const R* const real = this->address(lane, row, column);
    return has_imaginary_parts ? *reinterpret_cast<const Complex<R>*>(real) : Complex<R>(*real);
  }
};

/// The caller's matrices, for a solver of T.
template <class T, class Entry>
MatrixView<T> matrix_view(const MatrixBatch<const Entry>& a) {
  constexpr Index kParts = kIsComplex<Entry> ? 2 : 1;
  const MatrixView<RealOf<T>> view{reinterpret_cast<const RealOf<T>*>(a.data), kParts * a.lane_stride,
                                   kParts * a.row_stride, kParts * a.column_stride};
  if constexpr (kIsComplex<T>) {
    return {view, kIsComplex<Entry>};
  } else {
    return view;
  }
}

/// Each lane's matrix is `scale(lane)*values + mass`, where a null mass stands for `diagonal` times the
/// identity. A plain matrix has gamma = -1 and diagonal = 0, so backends need no second path for it.
template <class T>
struct Matrices {
  Index lanes = 0;
  MatrixView<T> values;
  MatrixView<T> mass;
  T diagonal = T(0);
  T gamma = T(-1);
  const T* lane_gamma = nullptr;
  Index lane_gamma_stride = 0;

  [[nodiscard]] LANEWISE_PORTABLE T scale(Index lane) const {
    return -(lane_gamma ? lane_gamma[lane * lane_gamma_stride] : gamma);
  }

  [[nodiscard]] LANEWISE_PORTABLE T mass_entry(Index lane, Index row, Index column) const {
    if (mass.data) return mass.at(lane, row, column);
    return row == column ? diagonal : T(0);
  }

  [[nodiscard]] LANEWISE_PORTABLE T entry(Index lane, Index row, Index column) const {
    return scale(lane) * values.at(lane, row, column) + mass_entry(lane, row, column);
  }
};

/// `per_lane` consecutive vectors for each matrix, to be overwritten with their solutions.
template <class T>
struct RightHandSides {
  Batch<T> vectors;
  Index per_lane = 1;
  bool transposed = false;

  [[nodiscard]] LANEWISE_PORTABLE T& entry(Index lane, Index rhs, Index row) const {
    return vectors(lane * per_lane + rhs, row);
  }
};

}  // namespace lanewise::detail

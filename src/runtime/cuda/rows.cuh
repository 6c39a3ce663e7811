// Rows of a matrix in a thread's registers, and how they get there.
#pragma once

#include <lanewise/kernel/detail/pair.cuh>

#include <bit>
#include <type_traits>

#include "core/operands.hpp"
#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::cuda {

/// Reads a small record in one instruction. Left to itself, the compiler would fetch each member when, and
/// if, it is needed, and wait for each.
template <class Record>
__device__ __forceinline__ Record read_whole(const Record* record) {
  using Words = std::conditional_t<sizeof(Record) == sizeof(int2), int2, int4>;
  static_assert(sizeof(Record) == sizeof(Words) && alignof(Record) == sizeof(Words));
  return std::bit_cast<Record>(__ldg(reinterpret_cast<const Words*>(record)));
}

/// The same pointer into global memory. Left to see where it came from, the compiler would work that out
/// again in 64 bits for each address.
template <class T>
__device__ __forceinline__ T* opaque(T* global) {
  asm("" : "+l"(global));
  __builtin_assume(__isGlobal(global));
  return global;
}

/// Into the L2 cache.
__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/// A whole array, in one instruction. GPUs before Hopper lack it, and do nothing.
template <class T>
__device__ __forceinline__ void prefetch([[maybe_unused]] const T* first, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  const std::size_t begin = (__cvta_generic_to_global(first) + 15) / 16 * 16;
  const int bytes = static_cast<int>(__cvta_generic_to_global(first + count) - begin) & ~15;
  if (bytes > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(begin), "r"(bytes));
#endif
}

/// If it has runs of neighbouring entries. Of a padded lane, only the first n*n places are fetched.
template <class T>
__device__ __forceinline__ void prefetch_lane(const MatrixView<T>& view, Index lane, int n) {
  if (std::min(view.row_stride, view.column_stride) == 1 &&
      std::max(view.row_stride, view.column_stride) >= n)
    prefetch(view.address(lane, 0, 0), n * n);
}

/// Reads along a row of a matrix that the kernel does not write.
template <class T>
class RowReader {
 public:
  __device__ __forceinline__ RowReader(const MatrixView<T>& view, Index lane, int row, int column)
      : next_(view.address(lane, row, column)), stride_(view.column_stride) {}

  __device__ __forceinline__ T read_if(bool present) {
    const T value = present ? __ldg(next_) : T(0);
    next_ += stride_;
    asm("" : "+l"(next_));  // Left to see through this, the compiler would multiply out every address.
    return value;
  }

  /// For a view of real parts, each of which may have its imaginary part behind it.
  __device__ __forceinline__ Complex<T> read_parts_if(bool present, bool has_imaginary) {
    const T imaginary = present && has_imaginary ? __ldg(next_ + 1) : T(0);
    return {read_if(present), imaginary};
  }

 private:
  const T* next_;
  Index stride_;
};

/// Forms `columns` entries of each of `rows`, from `first_column` on, and pads them with zeros.
/// Every value is asked for before the first is used, so that all are in flight together.
template <class T, int Rows, int Width>
__device__ __forceinline__ void load_rows(const Matrices<T>& a, Index lane, const int (&rows)[Rows],
                                          int first_column, int columns, T (&loaded)[Rows][Width]) {
  const T scale = a.scale(lane);
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    RowReader<T> values(a.values, lane, rows[r], first_column);
#pragma unroll
    for (int j = 0; j < Width; ++j) loaded[r][j] = values.read_if(j < columns);
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (a.mass.data) {
      RowReader<T> mass(a.mass, lane, rows[r], first_column);
#pragma unroll
      for (int j = 0; j < Width; ++j) loaded[r][j] = fma(scale, loaded[r][j], mass.read_if(j < columns));
    } else {
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        loaded[r][j] = fma(scale, loaded[r][j], rows[r] - first_column == j ? a.diagonal : T(0));
      }
    }
  }
}

template <class R, int Rows, int Width>
__device__ __forceinline__ void load_rows(const Matrices<Complex<R>>& a, Index lane, const int (&rows)[Rows],
                                          int first_column, int columns, Complex<R> (&loaded)[Rows][Width]) {
  const Complex<R> scale = a.scale(lane);
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    RowReader<R> values(a.values, lane, rows[r], first_column);
#pragma unroll
    for (int j = 0; j < Width; ++j)
      loaded[r][j] = values.read_parts_if(j < columns, a.values.has_imaginary_parts);
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    RowReader<R> mass(a.mass, lane, rows[r], first_column);
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      Complex<R> addend = mass.read_parts_if(a.mass.data && j < columns, a.mass.has_imaginary_parts);
      addend.re += rows[r] - first_column == j ? a.diagonal.re : R(0);
      loaded[r][j] = scale * loaded[r][j] + addend;
    }
  }
}

}  // namespace lanewise::detail::cuda

// Views of the caller's memory. They own nothing, and kernels can take them by value.
#pragma once

#include <lanewise/export.h>
#include <lanewise/detail/portable.hpp>

#ifndef __CUDACC_RTC__
#include <cstdint>
#include <type_traits>
#endif

namespace lanewise {

#ifdef __CUDACC_RTC__
using Index = long;
#else
using Index = std::int64_t;
#endif

enum class Order { column_major, row_major };

/// A borrowed view of `lanes` arrays. Entry k of lane l is `data[l*lane_stride + k*entry_stride]`.
/// Strides count elements and may be negative. The accessors do not check their arguments.
template <class T>
struct Batch {
  T* data = nullptr;
  Index lanes = 0;
  Index entries = 0;
  Index lane_stride = 0;
  Index entry_stride = 0;

  template <class U>
    requires(detail::kSame<U, const T> && !detail::kSame<U, T>)
  LANEWISE_ANYWHERE constexpr operator Batch<U>() const {
    return {data, lanes, entries, lane_stride, entry_stride};
  }

  /// Entry k of lane l.
  LANEWISE_ANYWHERE constexpr auto& operator()(Index l, Index k) const {
    return data[l * lane_stride + k * entry_stride];
  }

  /// Lanes `first` to `first + count - 1`.
  [[nodiscard]] LANEWISE_ANYWHERE constexpr Batch slice(Index first, Index count) const {
    return {data + first * lane_stride, count, entries, lane_stride, entry_stride};
  }

  /// One lane's entries, indexed like an array.
  struct Lane {
    T* data;
    Index entries;
    Index stride;

    LANEWISE_ANYWHERE constexpr auto& operator[](Index k) const { return data[k * stride]; }
  };

  [[nodiscard]] LANEWISE_ANYWHERE constexpr Lane lane(Index l) const {
    return {data + l * lane_stride, entries, entry_stride};
  }
};

/// Lane after lane.
template <class T>
LANEWISE_ANYWHERE constexpr Batch<T> contiguous(T* data, Index lanes, Index entries) {
  return {data, lanes, entries, entries, 1};
}

/// The lane index runs fastest.
template <class T>
LANEWISE_ANYWHERE constexpr Batch<T> interleaved(T* data, Index lanes, Index entries) {
  return {data, lanes, entries, 1, lanes};
}

/// One input for every lane.
template <class T>
LANEWISE_ANYWHERE constexpr Batch<T> repeated(T* data, Index lanes, Index entries) {
  return {data, lanes, entries, 0, 1};
}

/// A borrowed view of `lanes` dense matrices, with a stride for each axis. Unlike a Batch, it can describe a
/// padded leading dimension, or a block of a larger matrix.
template <class T>
struct MatrixBatch {
  T* data = nullptr;
  Index lanes = 0;
  Index rows = 0;
  Index cols = 0;
  Index lane_stride = 0;
  Index row_stride = 0;     ///< From (i, j) to (i + 1, j).
  Index column_stride = 0;  ///< From (i, j) to (i, j + 1).

  template <class U>
    requires(detail::kSame<U, const T> && !detail::kSame<U, T>)
  LANEWISE_ANYWHERE constexpr operator MatrixBatch<U>() const {
    return {data, lanes, rows, cols, lane_stride, row_stride, column_stride};
  }

  /// Row i and column j of lane l.
  LANEWISE_ANYWHERE constexpr T& operator()(Index l, Index i, Index j) const {
    return data[l * lane_stride + i * row_stride + j * column_stride];
  }

  /// Lanes `first` to `first + count - 1`.
  [[nodiscard]] LANEWISE_ANYWHERE constexpr MatrixBatch slice(Index first, Index count) const {
    return {data + first * lane_stride, count, rows, cols, lane_stride, row_stride, column_stride};
  }

  /// The same memory, with rows and columns exchanged.
  [[nodiscard]] LANEWISE_ANYWHERE constexpr MatrixBatch transposed() const {
    return {data, lanes, cols, rows, lane_stride, column_stride, row_stride};
  }
};

/// Reads the first rows*cols entries of each lane as a matrix.
template <class T>
LANEWISE_ANYWHERE constexpr MatrixBatch<T> as_matrices(Batch<T> batch, Index rows, Index cols,
                                                       Order order = Order::column_major) {
  const Index step = batch.entry_stride;
  const bool by_rows = order == Order::row_major;
  return {batch.data,
          batch.lanes,
          rows,
          cols,
          batch.lane_stride,
          by_rows ? cols * step : step,
          by_rows ? step : rows * step};
}

}  // namespace lanewise

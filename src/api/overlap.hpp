// Whether views share memory, decided exactly for any strides.
#pragma once

#include <lanewise/batch.hpp>

#include <array>

namespace lanewise::detail {

/// A Batch or a MatrixBatch, without its type. A Batch has one column.
struct AnyView {
  struct Axis {
    Index count;
    Index stride;
  };

  template <class T>
  AnyView(const Batch<T>& view)
      : data(view.data),
        scalar_bytes(sizeof(T)),
        axes{{{view.lanes, view.lane_stride}, {view.entries, view.entry_stride}, {1, 0}}} {}

  template <class T>
  AnyView(const MatrixBatch<T>& view)
      : data(view.data),
        scalar_bytes(sizeof(T)),
        axes{{{view.lanes, view.lane_stride}, {view.rows, view.row_stride}, {view.cols, view.column_stride}}},
        is_matrix(true) {}

  [[nodiscard]] bool empty() const { return axes[0].count == 0 || axes[1].count == 0 || axes[2].count == 0; }

  const void* data;
  Index scalar_bytes;
  std::array<Axis, 3> axes;
  bool is_matrix = false;
};

// These take views that lie within the address space. Strides so tangled that a million steps of search
// cannot tell count as overlapping.

/// Whether two different indices reach the same element.
bool overlaps_itself(const AnyView& view);

bool overlap(const AnyView& view, const AnyView& other);

/// Whether each index reaches the same element in both.
bool are_identical(const AnyView& view, const AnyView& other);

}  // namespace lanewise::detail

// Symbolic factorisation: from a pattern and the order of its pivots to the layout of the factors.
#pragma once

#include <lanewise/device.hpp>

#include <vector>

#include "core/arena.hpp"
#include "sparse/analysis/pattern.hpp"
#include "sparse/analysis/pivot_order.hpp"
#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

template <class U>
using Vector = std::vector<U>;
using HostLayout = BasicLayout<Vector>;

/// Throws OutOfMemory beyond kMostEntries.
HostLayout lay_out(const Pattern& pattern, const PivotOrder& order);

/// A layout without factors.
HostLayout lay_out_inputs(const Pattern& pattern, const PivotOrder& order);

Source source_of(const Pattern& pattern, int entry);

/// Negative if the factors have no such entry.
int slot_of(const HostLayout& layout, int row, int column);

/// Copies to the device, unless the arena only measures.
template <class U>
const U* upload(const std::vector<U>& array, Arena& arena, const Device& device) {
  U* copy = arena.take<U>(std::ssize(array));
  if (copy) device.copy(copy, array.data(), array.size() * sizeof(U));
  return copy;
}

Layout upload(const HostLayout& layout, Arena& arena, const Device& device);

/// Points into the host's arrays.
Layout view(const HostLayout& layout);

}  // namespace lanewise::detail::sparse

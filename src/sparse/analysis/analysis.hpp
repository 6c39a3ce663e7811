// From a pattern and its pivots to the layout of the factors.
#pragma once

#include <lanewise/solver.hpp>

#include <span>
#include <vector>

#include "core/backend.hpp"
#include "sparse/analysis/pattern.hpp"
#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

template <class U>
using Vector = std::vector<U>;
using HostLayout = BasicLayout<Vector>;

/// An order of the pivots and what it will cost, known before anything of the factors' size is allocated.
struct Outline {
  Rule rule;
  std::vector<int> row_order;
  std::vector<int> column_order;
  Index entries;  ///< Of a lane's factors: exact if the pivoted pattern is symmetric, else a bound.
};

/// The pattern's entries, with each row and column renamed to its place in an order.
std::vector<Entry> reordered(const Pattern& pattern, std::span<const int> row_order,
                             std::span<const int> column_order);

/// Puts the pivots, whose rows are given by column, in an order that limits the fill.
Outline outline(const Pattern& pattern, std::span<const int> pivot_rows, Rule rule, Ordering ordering);

Outline outline_in_order(const Pattern& pattern, std::span<const int> pivot_rows, Rule rule,
                         std::vector<int> column_order);

/// Throws OutOfMemory beyond kMostEntries.
HostLayout lay_out(const Pattern& pattern, const Outline& outline);

/// A layout without factors.
HostLayout lay_out_inputs(const Pattern& pattern, const Outline& outline);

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

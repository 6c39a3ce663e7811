// What tells the two fast solves of static LU which slots to read.
#pragma once

#include <cstdint>
#include <vector>

#include "sparse/analysis/symbolic.hpp"

namespace lanewise::detail::sparse::cuda {

/// At most a warp's worth of neighbouring slots in one column.
struct alignas(8) Segment {
  int first = 0;
  std::uint16_t count = 0;
  std::uint16_t column = 0;  ///< Enough for any vector that fits on the chip.
};

inline constexpr int kSegmentsInFlight = 16;

/// Both triangles in the order of substitution. It is padded to a multiple of kSegmentsInFlight, and then by
/// twice that many.
std::vector<Segment> segments_of(const HostLayout& layout);

/// Four bands, of a row for each thread.
inline constexpr int kLargestInRegisters = 4 * kWarp;

/// A thread's slots in some columns: for each column, one for each band that it reaches. Zero is none.
struct alignas(16) SlotList {
  static constexpr int kCount = 8;

  std::uint16_t slots[kCount];
};

inline constexpr int kListsInFlight = 2;

LANEWISE_PORTABLE constexpr int columns_in_flight(int bands_reached) {
  return kListsInFlight * SlotList::kCount / bands_reached;
}

/// Both triangles in the order of substitution, a warp's worth of lists after the other. Each band's columns
/// start on lists of their own.
std::vector<SlotList> slot_lists_of(const HostLayout& layout);

}  // namespace lanewise::detail::sparse::cuda

// The GPU's program for an LU with shared pivots. The first steps, the head, are sparse. They are level
// scheduled (Anderson and Saad, 1989): each slot is one Doolittle sum of products, and the sums of a level
// need only those of earlier levels. The last steps, the tail, fill in heavily and are factored as a dense
// matrix.
#pragma once

#include <climits>
#include <cstdint>
#include <optional>

#include "sparse/analysis/analysis.hpp"

namespace lanewise::detail::sparse::cuda {

/// Where a slot's value lies while the head is factored: at this index in shared memory, or if the index is
/// negative, in slot ~cell itself. The diagonal of step j is j or ~j.
using Cell = int;
inline constexpr Cell kNoCell = INT_MIN;

inline constexpr int kMostHeadWarps = 32;

/// An entry of L, and one of U.
struct Term {
  Cell lower;
  Cell upper;
};

/// What a thread fetches at a time.
struct alignas(16) Terms {
  static constexpr int kCount = 2;

  Term each[kCount];
};

/// A cell, and the reciprocal pivot that scales it if there is one. The diagonal names itself.
struct alignas(8) Target {
  Cell cell = kNoCell;
  Cell pivot = kNoCell;
};

/// A warp's worth of sums, with `width` threads for each. Every thread has a Target and `depth` Terms.
struct alignas(16) Chunk {
  int depth = 0;
  int width = 1;
  int barriers = 0;  ///< The levels that end before the warp's next chunk.
};

/// A warp's chunks follow each other, and so do their terms, so it can fetch ahead of the barriers.
struct alignas(8) Start {
  int chunk;
  int terms;
};

/// In the tail. The rows of the head, which its columns also hold, are all kHeadRow.
struct alignas(2) Position {
  static constexpr int kHeadRow = 255;

  std::uint8_t row;
  std::uint8_t column;
};

template <template <class> class Array>
struct BasicSchedule {
  int tail = 0;     ///< Its steps. The head has at least one.
  int on_chip = 0;  ///< The cells in shared memory. One more holds a zero, to pad the sums with.
  int warps = 0;
  int given = 0;  ///< The caller's entries. Those that only the identity fills follow.
  int entries = 0;

  Array<int> of_entries{};   ///< Twice the cell, plus one on the caller's diagonal.
  Array<Target> of_slots{};  ///< What each slot finally gets.
  Array<Start> starts{};     ///< Of each warp, and of the padding at the end.
  Array<Chunk> chunks{};
  Array<Target> targets{};
  Array<Terms> terms{};
  Array<Position> positions{};  ///< Of the tail's columns: their diagonal, then L, then U.
};

using HostSchedule = BasicSchedule<Vector>;
using Schedule = BasicSchedule<Pointer>;

/// Nothing if it would list more than 2^22 terms and slots. At most so many cells and tail steps fit the
/// chip.
std::optional<HostSchedule> make_schedule(const Analysis& analysis, int most_cells, int largest_tail);

Schedule upload(const HostSchedule& schedule, Arena& arena, const Device& device);

}  // namespace lanewise::detail::sparse::cuda

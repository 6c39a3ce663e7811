// What the SIMD backend asks of an instruction set. A pack is as many consecutive lanes as a vector holds.
#pragma once

#include <lanewise/status.hpp>

#include <cstddef>
#include <cstdint>

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

/// The factors of a batch. Each array holds pack after pack, and within a pack the lane runs fastest.
struct PackedFactors {
  Index n = 0;
  Index lanes = 0;
  std::byte* entries = nullptr;
  std::uint8_t* pivots = nullptr;
};

/// `factor` and `solve` work on packs [begin, end), in a workspace of the calling thread's own.
template <class T>
struct PackKernels {
  Index width;
  Index entry_bytes;  ///< Of one pack,
  Index pivot_bytes;  ///< likewise.
  Index workspace_bytes;
  void (*factor)(const PackedFactors&, const Matrices<T>&, LaneStatus*, Index begin, Index end,
                 std::byte* workspace);
  void (*solve)(const PackedFactors&, const RightHandSides<T>&, Index begin, Index end, std::byte* workspace);
};

/// For the best instruction set that this processor has.
template <class T>
PackKernels<T> pack_kernels_for(const Problem& problem);

}  // namespace lanewise::detail::cpu

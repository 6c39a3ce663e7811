// What the two kernels of the "shared" backend hand each other.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/status.hpp>

#include <cstdint>

#include "core/operands.hpp"

namespace lanewise::detail::cuda::shared {

/// A lane's n*n factors are the reciprocal pivots, then L's columns, then U's. Each triangle is packed,
/// so that each half of a solve reads one contiguous stream.
struct Factors {
  int n;
  Index lanes;
  bool single;  ///< The values are Short<T>, not T.
  void* values;
  std::uint8_t* permutation;  ///< n a lane: the row of the matrix that each row was.

  /// Entry (row, column) lies at `row` plus one of these.
  [[nodiscard]] LANEWISE_PORTABLE int lower(int column) const {
    return n - 1 + (column * (2 * n - 3 - column) >> 1);
  }
  [[nodiscard]] LANEWISE_PORTABLE int upper(int column) const {
    return (n * (n + 1) + column * (column - 1)) >> 1;
  }
};

template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, bool diagonal_first, const Factors& factors,
                    LaneStatus* status);

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors& factors, const RightHandSides<T>& b);

}  // namespace lanewise::detail::cuda::shared

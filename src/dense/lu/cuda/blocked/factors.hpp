// What the kernels of the "blocked" backend hand each other.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/status.hpp>

#include "core/operands.hpp"

namespace lanewise::detail::cuda::blocked {

/// Row-major, so that exchanging rows moves whole cache lines. The diagonal holds reciprocal pivots.
template <class T>
struct Factors {
  int n;
  int row_stride;  ///< Even, so that a row can be read in pairs.
  Index lanes;
  T* values;
  int* permutation;  ///< n a lane: the row of the matrix that each row was.
  int* sizes_in_u;   ///< n a lane, if it can be ruined: the magnitude_bits of each column's largest entry
                     ///< above its panel.
  LaneStatus* status;

  [[nodiscard]] LANEWISE_PORTABLE Index lane_stride() const { return Index{n} * row_stride; }
  [[nodiscard]] LANEWISE_PORTABLE T* at(Index lane, int row, int column) const {
    return values + lane * lane_stride() + (row * row_stride + column);
  }
};

/// The widest panel whose rows a block's registers hold.
template <class T>
constexpr int panel_width(int n) {
  return (n <= 512 ? 32 : 16) / (sizeof(T) > 8 ? 2 : 1);
}

template <class T>
void enqueue_load(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& lu);

/// Factors the panel whose corner is (first, first), and exchanges whole rows to match.
template <class T>
void enqueue_panel(CUstream_st* stream, const Factors<T>& lu, int first);

/// Solves with that panel's triangle of L, in its rows and in columns `begin` to `end - 1`.
template <class T>
void enqueue_triangle(CUstream_st* stream, const Factors<T>& lu, int first, int begin, int end);

/// Fails the lanes that growth has ruined.
template <class T>
void enqueue_growth_check(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& lu);

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& lu, const RightHandSides<T>& b);

}  // namespace lanewise::detail::cuda::blocked

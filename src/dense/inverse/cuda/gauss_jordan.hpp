// The inverse of small lanes, in one pass over memory.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/status.hpp>

#include "core/operands.hpp"

namespace lanewise::detail::cuda {

/// A row must fit half of a thread's registers.
template <class T>
inline constexpr int kLargestGaussJordanN = sizeof(T) <= 8 ? 64 : 32;

/// `inverse` may be the memory that `a` views. `Width` doubles until it holds a row.
template <class T, int Width = 4>
void enqueue_gauss_jordan(CUstream_st* stream, const Matrices<T>& a, const MatrixBatch<T>& inverse,
                          LaneStatus* status);

}  // namespace lanewise::detail::cuda

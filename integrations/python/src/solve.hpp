// Solves systems whose factors no one needs afterwards.
#pragma once

#include <lanewise/lanewise.hpp>

namespace lanewise::python {

template <class T>
struct Systems {
  MatrixBatch<const T> a;
  MatrixBatch<const T> b;  ///< Each row is a right-hand side.
  T* x;                    ///< Shaped as b, and contiguous. It may be b itself.
  Reason* reasons;         ///< One a lane, or null.
};

template <class T>
void solve(const Device& device, const Systems<T>& systems);

/// With the factors on chip. Returns false, and does nothing, if the lanes are too large for that.
template <class T>
bool solve_in_one_kernel(const Device& device, const Systems<T>& systems);

}  // namespace lanewise::python

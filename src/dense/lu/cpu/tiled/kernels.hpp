// What the tiled backend asks of an instruction set.
#pragma once

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

template <class T>
struct LaneFactors {
  Index n;
  T* lu;
  int* permutation;  ///< For each row of the factors, the row of the matrix that it came from.
};

/// A lane is factored with padding, in its own place and the `overhang` entries after it. Lanes that lie
/// end to end must therefore be factored in order. `pivots` and `x` are the calling thread's own.
template <class T>
struct LaneKernels {
  Index overhang;
  LaneStatus (*factor)(const LaneFactors<T>&, const Matrices<T>&, Index lane, int* pivots);
  void (*solve)(const LaneFactors<T>&, const RightHandSides<T>&, Index lane, T* x);
};

/// For the best instruction set that this processor has.
template <class T>
LaneKernels<T> lane_kernels_for(Index n);

}  // namespace lanewise::detail::cpu

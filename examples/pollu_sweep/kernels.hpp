// The model for a whole batch. The lane runs fastest in every array, which suits a GPU and SIMD alike.
#pragma once

#include <lanewise/device.hpp>

#include "pollu.hpp"

namespace pollu {

struct Arrays {
  Index lanes;
  const double* factors;
  const double* y;
  double* out;
};

POLLU_INLINE void lane_slope(const Arrays& a, Index lane) {
  slope({a.factors + lane, a.lanes}, {a.y + lane, a.lanes}, {a.out + lane, a.lanes});
}

POLLU_INLINE void lane_jacobian(const Arrays& a, Index lane) {
  jacobian({a.factors + lane, a.lanes}, {a.y + lane, a.lanes}, {a.out + lane, a.lanes});
}

/// Both only enqueue work, and return whether they could.
bool launch_slopes(const Arrays& arrays, CUstream_st* stream);
bool launch_jacobians(const Arrays& arrays, CUstream_st* stream);

}  // namespace pollu

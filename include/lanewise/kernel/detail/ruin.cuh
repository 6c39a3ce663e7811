// The test of pivot_rules.hpp for ruinous growth, for teams that know each column's largest entries.
#pragma once

#include <lanewise/kernel/detail/eliminate.cuh>

namespace lanewise::detail::cuda {

/// The sizes are magnitude_bits, of the largest entries of one column of U and of A.
template <class T, int N>
__device__ __forceinline__ bool has_grown_too_far(int in_u, int in_a) {
  using R = RealOf<T>;
  constexpr auto kShare = static_cast<R>(1 / ruinous_growth<T>(N));
  return from_magnitude_bits<R>(in_u) * kShare > from_magnitude_bits<R>(in_a);
}

/// Adds the first ruined column, which is n if there is none. An unusable pivot comes first, wherever it is.
__device__ __forceinline__ LaneStatus with_ruin(LaneStatus status, int column, int n) {
  const bool ruined = status.reason == Reason::none && column < n;
  return ruined ? LaneStatus{.reason = Reason::unstable, .position = column} : status;
}

}  // namespace lanewise::detail::cuda

// Substitution by a team within a warp. Thread t holds entries t, t + team.size(), ... of the vector.
#pragma once

#include <lanewise/detail/team.hpp>

namespace lanewise::detail::cuda {

/// Goes down the lower triangle or up the upper one, of N rows in pivot order.
///
/// The team also has fetch(value, rank). `column(k)` is called by all threads for each column in turn, and
/// gives a function from r to the entry in the thread's row r. `divide(r, value)` divides by that row's
/// diagonal.
template <bool Down, int N, Team Threads, class T, int Rows, class Column, class Divide>
__device__ __forceinline__ void substitute(const Threads& team, T (&x)[Rows], Column column, Divide divide) {
#pragma unroll
  for (int step = 0; step < N - 1; ++step) {
    const int k = Down ? step : N - 1 - step;
    const int own = k / Threads::size();
    const int owner = k % Threads::size();
    const auto entry = column(k);
    const T known = team.fetch(divide(own, x[own]), owner);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const bool below = r > own || (r == own && team.rank() > owner);
      const bool above = r < own || (r == own && team.rank() < owner);
      if (Down ? below : above) x[r] -= entry(r) * known;
    }
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) x[r] = divide(r, x[r]);
}

}  // namespace lanewise::detail::cuda

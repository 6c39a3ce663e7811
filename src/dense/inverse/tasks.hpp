#pragma once

#include "dense/tasks/lanes.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

/// For each lane.
template <class T>
struct WriteIdentity {
  MatrixBatch<T> to;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    each_entry(team, to.rows, to.cols, [&](Index i, Index j) { to(lane, i, j) = T(i == j ? 1 : 0); });
  }
};

/// For each lane. Good pivots can still give an inverse that overflows.
template <class T>
struct JudgeInverse {
  MatrixBatch<T> inverse;
  LaneStatus* status;

  LANEWISE_PORTABLE void operator()(const Team auto& team, Index lane) const {
    const Index n = inverse.cols;
    Index bad = n;
    each_entry(team, n, n,
               [&](Index i, Index j) { bad = !is_finite(inverse(lane, i, j)) && j < bad ? j : bad; });
    bad = least(team, bad);
    if (bad == n) return;
    team.sync();
    each_entry(team, n, n, [&](Index i, Index j) { inverse(lane, i, j) = not_a_number<T>(); });
    if (team.rank() == 0 && status[lane].reason == Reason::none)
      status[lane] = failure(Reason::not_finite, bad);
  }
};

}  // namespace lanewise::detail::dense

#pragma once

#include "dense/tasks/lanes.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

/// For each lane.
template <class T>
struct WriteIdentity {
  int n;
  Batch<T> to;

  template <class Team>
  LANEWISE_PORTABLE void operator()(const Team& team, Index lane) const {
    each_entry(team, n, n, [&](Index i, Index j) { at(to, lane, j * n + i) = T(i == j ? 1 : 0); });
  }
};

}  // namespace lanewise::detail::dense

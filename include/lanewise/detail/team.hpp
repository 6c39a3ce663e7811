// A team is the threads that share the work on one lane: one CPU thread, part of a warp, a warp or a block.
// An algorithm is written once, over any Team.
#pragma once

#include <lanewise/detail/portable.hpp>

namespace lanewise::detail {

struct Sum {
  template <class T>
  LANEWISE_PORTABLE T operator()(T a, T b) const {
    return a + b;
  }
};

struct Max {
  template <class T>
  LANEWISE_PORTABLE T operator()(T a, T b) const {
    return a > b ? a : b;
  }
};

struct Min {
  template <class T>
  LANEWISE_PORTABLE T operator()(T a, T b) const {
    return a < b ? a : b;
  }
};

/// rank() numbers the threads from 0 to size() - 1. sync() waits for them all, and makes their writes visible
/// to each other. reduce(value, combine) gives every thread the combination of all their values. All threads
/// call the last two together. Any team finds the largest int, and has the other reductions that its
/// algorithms use.
template <class Threads>
concept Team = requires(const Threads& team, int number) {
  number = team.rank();
  number = team.size();
  team.sync();
  number = team.reduce(number, Max{});
};

struct OneThread {
  LANEWISE_PORTABLE static constexpr int rank() { return 0; }
  LANEWISE_PORTABLE static constexpr int size() { return 1; }
  LANEWISE_PORTABLE static void sync() {}

  template <class T, class Combine>
  LANEWISE_PORTABLE static T reduce(const T& value, Combine /*combine*/) {
    return value;
  }
};

template <class T>
LANEWISE_PORTABLE T sum(const Team auto& team, const T& value) {
  return team.reduce(value, Sum{});
}

template <class T>
LANEWISE_PORTABLE T greatest(const Team auto& team, const T& value) {
  return team.reduce(value, Max{});
}

template <class T>
LANEWISE_PORTABLE T least(const Team auto& team, const T& value) {
  return team.reduce(value, Min{});
}

}  // namespace lanewise::detail

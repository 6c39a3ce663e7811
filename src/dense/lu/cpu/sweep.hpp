#pragma once

#include <algorithm>

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

/// The order in which solves visit the factors. Each begins where the pass before it ended, and so finds a
/// cache's worth of them still there, however large the batch.
class Sweep {
 public:
  explicit Sweep(Index item_bytes) : run_(ceil_div(kRunBytes, item_bytes)) {}

  /// Factoring always goes forwards.
  void restart() { backwards_ = false; }
  void turn() { backwards_ = !backwards_; }

  /// Calls `work(first, last)` on runs of items that together make up [begin, end).
  template <class Work>
  void for_each_run(Index begin, Index end, const Work& work) const {
    if (!backwards_) return work(begin, end);
    for (Index last = end; last > begin; last -= run_) work(std::max(begin, last - run_), last);
  }

 private:
  static constexpr Index kRunBytes = 128 << 10;  // Long enough for prefetching to get going.

  Index run_;
  bool backwards_ = false;
};

}  // namespace lanewise::detail::cpu

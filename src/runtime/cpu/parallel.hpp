#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <new>

#include "core/backend.hpp"
#include "runtime/cpu/quiet_floats.hpp"

namespace lanewise::detail::cpu {

/// How many of `threads` earn the cost of waking them, for lanes that split into at most `pieces`.
inline int useful_threads(int threads, Index n, Index lanes, Index pieces) {
  constexpr Index kEntriesPerThread = 16'384;  // A solve reads so many in a few microseconds.
  return static_cast<int>(std::clamp<Index>(std::min(lanes * n * n / kEntriesPerThread, pieces), 1, threads));
}

/// Splits [0, count) into at most `threads` even shares, and calls `work(share, begin, end)` on each.
template <class Work>
void for_each_share(int threads, Index count, const Work& work) {
  const int shares = static_cast<int>(std::min<Index>(threads, count));
  bool exhausted = false;  // An exception must not leave a parallel region.
  const auto run = [&](int share, Index begin, Index end) {
    try {
      work(share, begin, end);
      return false;
    } catch (const std::bad_alloc&) {
      return true;
    }
  };
  if (shares == 1) {
    exhausted = run(0, 0, count);
  } else {
#pragma omp parallel for num_threads(shares) schedule(static) reduction(|| : exhausted)
    for (int share = 0; share < shares; ++share) {
      exhausted = run(share, count * share / shares, count * (share + 1) / shares) || exhausted;
    }
  }
  if (exhausted) throw OutOfMemory("cannot allocate a thread's workspace on the CPU");
}

/// The same under QuietFloats, which each thread needs for itself.
template <class Work>
void for_each_quiet_share(int threads, Index count, const Work& work) {
  for_each_share(threads, count, [&](int share, Index begin, Index end) {
    const QuietFloats quiet;
    work(share, begin, end);
  });
}

}  // namespace lanewise::detail::cpu

// Loops over a mechanism's tables. Where one GPU thread has a whole lane they are unrolled, so the tables
// fold into the code and the arrays into registers.
#pragma once

#include <lanewise/chemistry/tables.hpp>
#include <lanewise/detail/team.hpp>
#include <lanewise/kernel/detail/unroll.hpp>

namespace lanewise::chemistry::detail {

using namespace lanewise::detail;

/// The same mechanism, for a thread that has a whole lane.
template <class M>
struct Alone : M {};

template <class M>
inline constexpr bool kIsUnrolled = false;
#ifdef __CUDA_ARCH__
template <class M>
inline constexpr bool kIsUnrolled<Alone<M>> = M::sizes.threads == 1;
#endif

/// Shares out the items from 0 to Count - 1. A thread gets the same ones in every loop.
template <class M, int Count, class Step>
LANEWISE_INLINED LANEWISE_PORTABLE void each([[maybe_unused]] const Team auto& team, const Step& step) {
  if constexpr (kIsUnrolled<M>) {
    unrolled(Range<0, Count>{}, step);
  } else {
    for (int k = team.rank(); k < Count; k += team.size()) step(k);
  }
}

/// One thread takes all of these.
template <class M, class Step>
LANEWISE_INLINED LANEWISE_PORTABLE void between(int begin, int end, const Step& step) {
#ifdef __CUDA_ARCH__
#pragma unroll(kIsUnrolled<M> ? 1024 : 1)
#endif
  for (int k = begin; k < end; ++k) step(k);
}

/// Sparse sums without atomics, so that they are repeatable. Each thread has as many terms, though a radical
/// takes part in a hundred times the reactions that most species do. `carries` has room for each thread.
template <class M, int Terms, class V, class TermAt, class SeamAt>
LANEWISE_INLINED LANEWISE_PORTABLE void add_up(const Team auto& team, const TermAt& term_at,
                                               [[maybe_unused]] const SeamAt& seam_at, const V* sources,
                                               V* results, [[maybe_unused]] V* carries) {
  constexpr int kThreads = M::sizes.threads;
  each<M, kThreads>(team, [&](int thread) LANEWISE_INLINED {
    V total = -0.0;
    const auto add = [&](const auto term) LANEWISE_INLINED {
      total += static_cast<double>(term.coefficient) * sources[term.source];
      if (term.result == 0) return;
      results[term.result - 1] = total;
      total = -0.0;
    };
    if constexpr (kIsUnrolled<M>) {
      unrolled(Range<0, Terms>{}, [&](int k) LANEWISE_INLINED { add(term_at(k)); });
    } else {
      LANEWISE_UNROLL(Terms)
      for (int k = 0; k < Terms; ++k) add(term_at(k * kThreads + thread));
    }
    if constexpr (kThreads > 1) carries[thread] = total;
  });
  team.sync();
  if constexpr (kThreads > 1) {
    each<M, kThreads>(team, [&](int thread) {
      const tables::Seam seam = seam_at(thread);
      for (int other = seam.first; other < thread; ++other) results[seam.result] += carries[other];
    });
    team.sync();
  }
}

}  // namespace lanewise::chemistry::detail

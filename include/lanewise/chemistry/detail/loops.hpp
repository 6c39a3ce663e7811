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

/// Whether each read of a table may wait for the L2 cache, since shared memory leaves little of the L1.
template <class M>
inline constexpr bool kTablesAreFar =
#ifdef __CUDA_ARCH__
    !kIsUnrolled<M>;
#else
    false;
#endif

/// A row of a table. Left to itself, a GPU would fetch each member when it is needed, and wait each time.
template <class M, class Row>
LANEWISE_INLINED LANEWISE_PORTABLE decltype(auto) whole(const Row& row) {
#ifdef __CUDA_ARCH__
  if constexpr (kTablesAreFar<M>) {
    static_assert(alignof(Row) == sizeof(int4));
    int4 words[sizeof(Row) / sizeof(int4)];
#pragma unroll
    for (int k = 0; k < sizeof(Row) / sizeof(int4); ++k) {
      asm volatile("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[k].x), "=r"(words[k].y), "=r"(words[k].z), "=r"(words[k].w)
                   : "l"(reinterpret_cast<const int4*>(&row) + k));
    }
    Row copy;
    memcpy(&copy, words, sizeof copy);
    return copy;
  } else
#endif
    return row;
}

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

/// A row of a table, and the value that it points to.
template <class Row, class V>
struct Fetched {
  Row row;
  V value;
};

/// As `between` above, with use(read(k)). Where the tables are far, `Batch` reads are in flight together.
/// Larger batches would push a step's code out of the instruction cache.
template <class M, int Batch, class Read, class Use>
LANEWISE_INLINED LANEWISE_PORTABLE void between(int begin, int end, const Read& read, const Use& use) {
  if constexpr (kTablesAreFar<M>) {
    between<M>(0, ceil_div(end - begin, Batch), [&](int batch) LANEWISE_INLINED {
      const int first = begin + batch * Batch;
      decltype(read(0)) found[Batch];
      unrolled(Range<0, Batch>{},
               [&](int k) LANEWISE_INLINED { found[k] = read(first + k < end ? first + k : first); });
      unrolled(Range<0, Batch>{}, [&](int k) LANEWISE_INLINED {
        if (first + k < end) use(found[k]);
      });
    });
  } else {
    between<M>(begin, end, [&](int k) LANEWISE_INLINED { use(read(k)); });
  }
}

/// Shares out use(k, whole(row_at(k))), and fetches a thread's next row while it uses one. The threads take
/// turns in both directions, so that those with the first rows do not also get the last.
template <class M, int Count, class RowAt, class Use>
LANEWISE_INLINED LANEWISE_PORTABLE void each_row(const Team auto& team, const RowAt& row_at, const Use& use) {
  if constexpr (kTablesAreFar<M>) {
    int k = team.rank();
    auto next = whole<M>(row_at(k < Count ? k : 0));
    for (int turn = 2 * team.size() - 1; k < Count; turn += 2 * team.size()) {
      const auto row = next;
      const int after = turn - k;
      next = whole<M>(row_at(after < Count ? after : k));
      use(k, row);
      k = after;
    }
  } else {
    each<M, Count>(team, [&](int k) LANEWISE_INLINED { use(k, row_at(k)); });
  }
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
    const auto read = [&](int k) LANEWISE_INLINED {
      const typename M::Summand term = term_at(k * kThreads + thread);
      return Fetched<typename M::Summand, V>{term, sources[term.source]};
    };
    const auto add = [&](const auto& found) LANEWISE_INLINED {
      total += static_cast<double>(found.row.coefficient) * found.value;
      if (found.row.result == 0) return;
      results[found.row.result - 1] = total;
      total = -0.0;
    };
    if constexpr (kIsUnrolled<M>) {
      unrolled(Range<0, Terms>{}, [&](int k) LANEWISE_INLINED { add(read(k)); });
    } else if constexpr (kTablesAreFar<M>) {
      between<M, 5>(0, Terms, read, add);
    } else {
      LANEWISE_UNROLL(Terms)
      for (int k = 0; k < Terms; ++k) add(read(k));
    }
    if constexpr (kThreads > 1) carries[thread] = total;
  });
  team.sync();
  if constexpr (kThreads > 1) {
    each<M, kThreads>(team, [&](int thread) {
      const tables::Seam seam = seam_at(thread);
      if (seam.first == thread) return;
      V total = results[seam.result];
      for (int other = seam.first; other < thread; ++other) total += carries[other];
      results[seam.result] = total;
    });
    team.sync();
  }
}

}  // namespace lanewise::chemistry::detail

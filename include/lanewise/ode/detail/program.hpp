// What an engine must know of a fused model's compiled code. The engines themselves do not know the model,
// so they also run one that was compiled after the program started.
#pragma once

#include <lanewise/ode/detail/job.hpp>

namespace lanewise::ode::detail {

enum class Elimination { pivoted, unrolled, tabled };

constexpr LANEWISE_ANYWHERE const char* in_words(Elimination elimination) {
  return elimination == Elimination::pivoted    ? "partial pivoting"
         : elimination == Elimination::unrolled ? "an unrolled sparse LU"
                                                : "a sparse LU along tables";
}

/// One CPU thread's part in an advance.
template <class T>
struct Worker {
  const Job<T>& job;
  const void* tables;
  void* storage;
  void (*poll)(void* host);  ///< Null unless this thread reports progress.
  void* host;
};

template <class T>
struct CpuProgram {
  Elimination elimination{};
  int pack_lanes = 0;       ///< 0 if all lanes go one at a time.
  Index table_bytes = 0;    ///< For all threads, which `write_tables` fills.
  Index storage_bytes = 0;  ///< For each thread.
  void (*write_tables)(void* tables) = nullptr;
  void (*in_packs)(const Worker<T>&) = nullptr;
  void (*alone)(const Worker<T>&) = nullptr;  ///< With partial pivoting. Null if the packs have that.
};

/// Where a GPU thread keeps its factors and its stages. Shared memory takes as much as leaves room for three
/// warps on an H100, and the workspace the rest. Each is interleaved across the warp.
struct Placement {
  int matrix_entries = 0;
  int n = 0;  ///< 0 if all is in registers.
  bool shares_matrix = false;
  bool shares_stages = false;

  /// Code that `waits` much, for its indices or its spills, gains more from further warps than from near
  /// stages.
  LANEWISE_ANYWHERE static constexpr Placement of(int entries, int states, int scalar_bytes, bool waits) {
    constexpr int kMostBytes = 2000;
    return {entries, states, entries * scalar_bytes <= kMostBytes,
            !waits && (entries + (kMostStages - 1) * states) * scalar_bytes <= kMostBytes};
  }

  [[nodiscard]] LANEWISE_ANYWHERE constexpr int in_shared(int stored_stages) const {
    return (shares_matrix ? matrix_entries : 0) + (shares_stages ? stored_stages * n : 0);
  }
  [[nodiscard]] LANEWISE_ANYWHERE constexpr int in_workspace() const {
    return matrix_entries + (kMostStages - 1) * n - in_shared(kMostStages - 1);
  }
};

/// The launches of a model's two kernels: a thread a lane, and a team a lane with partial pivoting.
struct GpuLayout {
  Elimination elimination{};
  bool has_threads = false, has_teams = false;
  bool depends_on_time = true;
  Placement placement;
  int block_threads = 0, teams_in_block = 0;
  int team_shared_bytes = 0;
  int team_workspace = 0;  ///< In entries of T.
};

/// What each kernel is given beside its Job.
template <class T>
struct ThreadPlan {
  const void* tables = nullptr;
  Placement placement;
  T* workspace = nullptr;
};

template <class T>
struct TeamPlan {
  T* workspace = nullptr;
  bool depends_on_time = true;
};

}  // namespace lanewise::ode::detail

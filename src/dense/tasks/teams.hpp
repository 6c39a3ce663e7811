// Work that is written once for the CPU and the GPU, as tasks. A team of threads calls `task(team, item)`.
//
// Beyond what any Team has, it has prefetch(address), and `vector`, memory of its own. A task whose every
// item makes the same syncs and reductions may declare kTeamsKeepStep. A new task also needs a line in
// cuda/teams.cu.
#pragma once

#include <lanewise/detail/team.hpp>
#include <lanewise/device.hpp>

#include <cstddef>

#include "core/arena.hpp"
#include "core/scalars.hpp"

namespace lanewise::detail::dense {

/// Room for the vector of each team. On a GPU it lies in shared memory if it fits there. Only a task that
/// declares kMaySpill may have one that does not.
struct TeamVectors {
  static constexpr Index kMostSharedBytes = 40 << 10;
  static constexpr Index kPlacesOnGpu = 256;

  Index bytes = 0;
  std::byte* memory = nullptr;

  void reserve(Arena& arena, const Device& device, Index vector_bytes) {
    bytes = round_up<Index>(vector_bytes, device.is_gpu() ? 16 : 64);
    if (device.is_gpu() && bytes <= kMostSharedBytes) return;
    memory = arena.take<std::byte>(bytes * (device.is_gpu() ? kPlacesOnGpu : device.threads()));
  }
};

struct CpuTeam : OneThread {
  std::byte* vector;

  LANEWISE_PORTABLE static void prefetch(const void* /*address*/) {}
};

struct Job {
  Index items;
  Index width;  ///< How many entries a team shares out at a time.
  TeamVectors vectors{};
  Index steps = 1;  ///< How many times in a row it does so, with entries that are not in a cache.
};

template <class Task>
void run_on_gpu(const Device& device, const Job& job, const Task& task);

/// Shares out [begin, end).
template <class Action>
LANEWISE_PORTABLE void each(const Team auto& team, Index begin, Index end, const Action& action) {
  for (Index i = begin + team.rank(); i < end; i += team.size()) action(i);
}

/// Shares out the entries of a matrix, in column-major order.
template <class Action>
LANEWISE_PORTABLE void each_entry(const Team auto& team, int rows, int cols, const Action& action) {
  const int row_step = team.size() % rows;
  const int column_step = team.size() / rows;
  for (Index i = team.rank() % rows, j = team.rank() / rows; j < cols;) {
    action(i, j);
    i += row_step;
    j += column_step + (i >= rows ? 1 : 0);
    if (i >= rows) i -= rows;
  }
}

}  // namespace lanewise::detail::dense

// Sends a task of teams.hpp to a device.
#pragma once

#include <algorithm>

#include "dense/tasks/teams.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::dense {

template <class Task>
void run(const Device& device, const Job& job, const Task& task) {
  if (job.items == 0) return;
#if LANEWISE_WITH_CUDA
  if (device.is_gpu()) return run_on_gpu(device, job, task);
#endif
  constexpr Index kEntriesPerThread = 2048;
  const Index entries = job.items * job.width * job.steps;
  const auto threads = static_cast<int>(std::clamp<Index>(entries / kEntriesPerThread, 1, device.threads()));
  cpu::for_each_quiet_share(threads, job.items, [&](int share, Index begin, Index end) {
    const CpuTeam team{{}, job.vectors.memory + share * job.vectors.bytes};
    for (Index item = begin; item < end; ++item) task(team, item);
  });
}

}  // namespace lanewise::detail::dense

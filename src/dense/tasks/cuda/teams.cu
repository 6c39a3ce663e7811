#include <lanewise/kernel/detail/warp.cuh>

#include "dense/cholesky/tasks.hpp"
#include "dense/inverse/tasks.hpp"
#include "dense/lapack/cuda/pointer_task.hpp"
#include "dense/qr/tasks.hpp"
#include "dense/spectrum/tasks.hpp"
#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::dense {
namespace {

using namespace cuda;

constexpr int kThreads = 256;
constexpr int kSmallBlock = 128;
/// A block's shared memory starts with a partial result from each warp.
constexpr int kPartialsBytes = kThreads / kWarp * sizeof(Complex<double>);

/// A power-of-two part of a warp, or the whole block.
struct GpuTeam {
  int threads;
  unsigned members;  ///< The threads of the warp that sync together.
  std::byte* vector;

  [[nodiscard]] __device__ int rank() const { return thread_in_block() & (threads - 1); }
  [[nodiscard]] __device__ int size() const { return threads; }
  __device__ void sync() const { threads > kWarp ? __syncthreads() : __syncwarp(members); }
  __device__ static void prefetch(const void* address) {
    asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
  }

  template <class T, class Combine>
  __device__ T reduce(T value, const Combine& combine) const {
    if (threads <= kWarp) return warp_reduce(value, combine, threads, members);
    return block_reduce<kThreads / kWarp>(value, combine, dynamic_shared<T>(), threads / kWarp);
  }
};

// Mapping: a team per item, sized so that a thread has about four of the job's width.
// Layout:  the teams' vectors follow the partial results in shared memory. Longer ones lie in global
//          memory, and then a block takes item after item.
// Limit:   memory for copies, and the latency of a step for sweeps.
template <class Task, bool Spilled>
__global__ void __launch_bounds__(kThreads)
    team_kernel(Index first_block, Job job, int threads, Index all_teams, Task task) {
  const int team_in_block = thread_in_block() / threads;
  const Index first = block_number(first_block) * (block_threads() / threads) + team_in_block;
  unsigned members = threads >= kWarp ? kWholeWarp : ((1U << threads) - 1) << (thread_in_warp() & -threads);
  // One sync for all the teams of a warp is much faster than one for each.
  if constexpr (requires { Task::kTeamsKeepStep; }) members = __ballot_sync(kWholeWarp, first < job.items);
  const GpuTeam team{threads, members,
                     Spilled
                         ? job.vectors.memory + first * job.vectors.bytes
                         : dynamic_shared<std::byte>() + kPartialsBytes + team_in_block * job.vectors.bytes};
  for (Index item = first; item < job.items; item += all_teams) {
    task(team, item);
    team.sync();
  }
}

int team_size(const Job& job) {
  constexpr Index kMostBytes = TeamVectors::kMostSharedBytes;
  // Beyond this, a warp would make several trips to memory in each step.
  const Index widest_for_a_warp = job.steps > 1 ? 192 : 1024;
  if (job.width > widest_for_a_warp) return kThreads;
  if (4 * job.vectors.bytes > kMostBytes) return kSmallBlock;  // Idle threads would only hold registers.
  int threads = 1;
  while (threads < kWarp &&
         (4 * threads < job.width || kSmallBlock / threads * job.vectors.bytes > kMostBytes))
    threads *= 2;
  return threads;
}

}  // namespace

template <class Task>
void run_on_gpu(const Device& device, const Job& job, const Task& task) {
  if constexpr (requires { Task::kMaySpill; }) {
    if (job.vectors.memory) {
      const Index blocks = std::min(job.items, TeamVectors::kPlacesOnGpu);
      return launch(team_kernel<Task, true>, {blocks, kThreads, kPartialsBytes}, device.stream(), job,
                    kThreads, blocks, task);
    }
  }
  const int threads = team_size(job);
  const int teams = std::max(kSmallBlock / threads, 1);
  const Index blocks = ceil_div<Index>(job.items, teams);
  const auto shared_bytes = static_cast<std::size_t>(kPartialsBytes + teams * job.vectors.bytes);
  launch(team_kernel<Task, false>, {blocks, teams * threads, shared_bytes}, device.stream(), job, threads,
         blocks * teams, task);
}

#define LANEWISE_TASK(Task) template void run_on_gpu(const Device&, const Job&, const Task&);
#define LANEWISE_INSTANTIATE(T)      \
  LANEWISE_TASK(ApplyQ<T>)           \
  LANEWISE_TASK(CheckReflector<T>)   \
  LANEWISE_TASK(CheckSpectrum<T>)    \
  LANEWISE_TASK(JudgeInverse<T>)     \
  LANEWISE_TASK(RedoSpectrum<T>)     \
  LANEWISE_TASK(RedoReflectors<T>)   \
  LANEWISE_TASK(BalanceRows<T>)      \
  LANEWISE_TASK(FactorInVector<T>)   \
  LANEWISE_TASK(FinishReflectors<T>) \
  LANEWISE_TASK(FormQ<T>)            \
  LANEWISE_TASK(FormR<T>)            \
  LANEWISE_TASK(JudgeCholesky<T>)    \
  LANEWISE_TASK(LoadColumn<T>)       \
  LANEWISE_TASK(LoadHermitian<T>)    \
  LANEWISE_TASK(LoadLower<T>)        \
  LANEWISE_TASK(PointToLanes<T>)     \
  LANEWISE_TASK(SolveCholesky<T>)    \
  LANEWISE_TASK(SolveReflected<T>)   \
  LANEWISE_TASK(StoreSpectrum<T>)    \
  LANEWISE_TASK(WriteIdentity<T>)
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense

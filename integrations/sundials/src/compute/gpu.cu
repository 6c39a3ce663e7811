#include <lanewise/detail/call_cuda.hpp>
#include <lanewise/kernel/detail/threads.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "compute/gpu.hpp"
#include "compute/program.hpp"
#include "compute/tasks.hpp"

namespace lanewise::sundials::gpu {
namespace {

using detail::call_cuda;
using detail::ceil_div;
using detail::kWarp;
using namespace detail::cuda;

constexpr int kThreads = 256;

struct Grid {
  Index blocks;
  int threads = kThreads;
  std::size_t shared_bytes = 0;
};

/// On the device's GPU, which need not be the current one.
template <class... Parameters, class... Arguments>
void launch(const Device& device, void (*kernel)(Parameters...), const Grid& grid,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(static_cast<unsigned>(grid.threads));
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = device.stream();
  const auto enqueue = [&] { return cudaLaunchKernelEx(&config, kernel, arguments...); };
  call_cuda(device, "launching a kernel", std::cref(enqueue));
}

__device__ __forceinline__ Index thread_number() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ __forceinline__ Index thread_count() { return Index{gridDim.x} * blockDim.x; }

constexpr int kProgramThreads = 128;
constexpr int kEach = 4;
constexpr int kTile = kProgramThreads * kEach;

// Mapping: a block per tile of entries. A thread runs the whole program on its own kEach entries, so
//          there are no barriers.
// Layout:  a tile of each vector in shared memory, which unlike registers can be indexed at run time.
// Limit:   memory. All of a tile's loads are in flight at once.
__global__ void __launch_bounds__(kProgramThreads) program_kernel(const Program program, Index length) {
  const Index first = Index{blockIdx.x} * kTile + threadIdx.x;
  const int reach = static_cast<int>(std::min<Index>(length - first, Index{kTile}));
  double* const own = dynamic_shared<double>() + threadIdx.x;

  for (int slot = 0; slot < program.slot_count; ++slot) {
    if ((program.loaded >> slot & 1) == 0) continue;
    const double* const from = program.vectors[slot] + first;
#pragma unroll
    for (int i = 0; i < kTile; i += kProgramThreads) {
      if (i < reach) __pipeline_memcpy_async(own + slot * kTile + i, from + i, sizeof(double));
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);

  for (int s = 0; s < program.step_count; ++s) {
    const Program::Step step = program.steps[s];
    with_formula(step.formula, step.a, step.b, [&](auto formula) {
      double z[kEach];
#pragma unroll
      for (int e = 0; e < kEach; ++e) {
        z[e] = formula(own[step.x * kTile + e * kProgramThreads], own[step.y * kTile + e * kProgramThreads]);
      }
#pragma unroll
      for (int e = 0; e < kEach; ++e) own[step.z * kTile + e * kProgramThreads] = z[e];
    });
  }

  for (int slot = 0; slot < program.slot_count; ++slot) {
    if ((program.stored >> slot & 1) == 0) continue;
    double* const to = program.vectors[slot] + first;
#pragma unroll
    for (int i = 0; i < kTile; i += kProgramThreads) {
      if (i < reach) to[i] = own[slot * kTile + i];
    }
  }
}

constexpr int kWarps = kThreads / kWarp;

/// Valid in thread 0.
template <class Combine>
__device__ __forceinline__ double combine_block(Combine combine, double value) {
  value = warp_reduce(value, combine);
  if (thread_in_warp() == 0) dynamic_shared<double>()[warp_in_block()] = value;
  __syncthreads();
  return warp_reduce(dynamic_shared<double>()[threadIdx.x % kWarps], combine, kWarps);
}

// Mapping: threads stride over the vector, and each block leaves one result for the host. The grid depends
//          on the length alone, so the result does not depend on the run.
// Layout:  any.
// Limit:   memory.
__global__ void __launch_bounds__(kThreads) reduce_kernel(Reduction r, Index length, double* results) {
  const double result = with_measure(r.measure, [&](auto combine, auto term) {
    double own = decltype(combine)::kStart;
#pragma unroll 4
    for (Index i = thread_number(); i < length; i += thread_count()) {
      own = combine(own, term(r.x[i], r.y[i], r.mask[i]));
    }
    return combine_block(combine, own);
  });
  if (threadIdx.x == 0) results[blockIdx.x] = result;
}

// Mapping: a team of threads per lane. Blocks stride over the lanes, and leave one result each.
// Layout:  interleaved lanes take a thread each. Contiguous ones take a team, which reads whole sectors.
// Limit:   memory.
template <class Term>
__global__ void __launch_bounds__(kThreads)
    worst_lane_kernel(Reduction r, Lanes lanes, int team, double* results) {
  const Index lane_stride = lanes.interleaved ? 1 : lanes.entries;
  const Index entry_stride = lanes.interleaved ? lanes.count : 1;
  const int teams = kThreads / team;
  double worst = 0;
  for (Index first = Index{blockIdx.x} * teams; first < lanes.count; first += Index{gridDim.x} * teams) {
    const Index lane = first + threadIdx.x / team;
    const Index entries = lane < lanes.count ? lanes.entries : 0;
    double sum = 0;
#pragma unroll 4
    for (Index k = threadIdx.x % team; k < entries; k += team) {
      const Index i = lane * lane_stride + k * entry_stride;
      sum += Term{}(r.x[i], r.y[i], r.mask[i]);
    }
    worst = Largest{}(worst, warp_sum(sum, team));
  }
  worst = combine_block(Largest{}, worst);
  if (threadIdx.x == 0) results[blockIdx.x] = worst;
}

// Mapping: a thread per entry.
// Layout:  neighbouring threads follow the layout that `lanes` names.
// Limit:   memory.
template <class Task>
__global__ void __launch_bounds__(kThreads) task_kernel(Lanes lanes, Task task) {
  const Index item = thread_number();
  if (item >= lanes.count * lanes.entries) return;
  const Index run = lanes.interleaved ? lanes.count : lanes.entries;
  const Index slow = item / run;
  const Index fast = item - slow * run;
  task(lanes.interleaved ? fast : slow, lanes.interleaved ? slow : fast);
}

Grid reduction_grid(Index threads) {
  return {std::min(ceil_div<Index>(threads, kThreads), kScratch), kThreads, kWarps * sizeof(double)};
}

template <class Combine>
double combine_on_host(Combine combine, const Device& device, const double* results, Index count) {
  std::array<double, kScratch> host;
  device.copy(host.data(), results, count * sizeof(double));
  return std::accumulate(host.begin(), host.begin() + count, Combine::kStart, combine);
}

}  // namespace

void run(const Device& device, std::span<const Operation> operations, Index length) {
  for (auto next = operations.begin(); next != operations.end();) {
    Program program{};
    while (next != operations.end() && program.has_room_for(*next)) program.append(*next++);
    launch(device, program_kernel,
           {ceil_div<Index>(length, kTile), kProgramThreads, program.slot_count * kTile * sizeof(double)},
           program, length);
  }
}

double reduce(const Device& device, const Reduction& reduction, Index length, double* scratch) {
  const Grid grid = reduction_grid(length);
  launch(device, reduce_kernel, grid, reduction, length, scratch);
  return is_sum(reduction.measure) ? combine_on_host(Sum{}, device, scratch, grid.blocks)
                                   : combine_on_host(Largest{}, device, scratch, grid.blocks);
}

double worst_lane(const Device& device, const Reduction& squares, const Lanes& lanes, double* scratch) {
  int team = 1;
  while (!lanes.interleaved && team < kWarp && team * 6 < lanes.entries) team *= 2;
  const Grid grid = reduction_grid(lanes.count * team);
  launch(device,
         squares.measure == Measure::squares ? worst_lane_kernel<Square> : worst_lane_kernel<MaskedSquare>,
         grid, squares, lanes, team, scratch);
  return combine_on_host(Largest{}, device, scratch, grid.blocks);
}

bool can_reach(const Device& device, const void* memory) {
  cudaPointerAttributes attributes{};
  call_cuda(device, "looking up a pointer", [&] { return cudaPointerGetAttributes(&attributes, memory); });
  if (attributes.type == cudaMemoryTypeDevice) return attributes.device == device.gpu();
  return attributes.type != cudaMemoryTypeUnregistered;
}

template <class Task>
void for_each(const Device& device, const Lanes& lanes, const Task& task) {
  launch(device, task_kernel<Task>, {ceil_div<Index>(lanes.count * lanes.entries, kThreads)}, lanes, task);
}

template void for_each(const Device&, const Lanes&, const Copy&);
template void for_each(const Device&, const Lanes&, const ScaleAdd&);
template void for_each(const Device&, const Lanes&, const ScaleAddFound&);
template void for_each(const Device&, const Lanes&, const CopyFound&);
template void for_each(const Device&, const Lanes&, const AddOne&);
template void for_each(const Device&, const Lanes&, const AddOneAt&);
template void for_each(const Device&, const Lanes&, const SparseProduct&);
template void for_each(const Device&, const Lanes&, const DenseProduct&);
template void for_each(const Device&, const Lanes&, const LaneNorms&);
template void for_each(const Device&, const Lanes&, const OdeIncrements&);
template void for_each(const Device&, const Lanes&, const DaeIncrements&);
template void for_each(const Device&, const Lanes&, const SystemIncrements&);
template void for_each(const Device&, const Lanes&, const ObeyConstraints&);
template void for_each(const Device&, const Lanes&, const TurnBack&);
template void for_each(const Device&, const Lanes&, const Perturb&);
template void for_each(const Device&, const Lanes&, const StoreDenseColumn&);
template void for_each(const Device&, const Lanes&, const StoreSparseColour&);

}  // namespace lanewise::sundials::gpu

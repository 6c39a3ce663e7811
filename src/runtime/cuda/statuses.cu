#include "runtime/cuda/launch.cuh"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail::cuda {
namespace {

// Mapping: a thread per lane; a warp votes, and its first thread adds the counts.
// Layout:  statuses are consecutive.
// Limit:   launch latency. A warp of good lanes writes nothing.
__global__ void tally_kernel(Index first_block, const LaneStatus* status, Index lanes, Tally* tally) {
  const Index lane = thread_number(first_block);
  const LaneStatus own = lane < lanes ? status[lane] : LaneStatus{};
  const unsigned failed = __ballot_sync(kWholeWarp, own.reason != Reason::none);
  const unsigned fell_back = __ballot_sync(kWholeWarp, own.fell_back);
  if (thread_in_warp() != 0) return;

  using Count = unsigned long long;
  if (fell_back != 0) atomicAdd(&tally->fell_back, static_cast<Count>(__popc(fell_back)));
  if (failed != 0) {
    const Index first = lane + __ffs(static_cast<int>(failed)) - 1;
    atomicAdd(&tally->failed, static_cast<Count>(__popc(failed)));
    atomicMax(&tally->first_from_end, static_cast<Count>(lanes - first));
  }
}

// Mapping: a thread per lane.
// Layout:  statuses are consecutive.
// Limit:   launch latency.
__global__ void fill_kernel(Index first_block, LaneStatus* status, Index lanes, LaneStatus value) {
  if (const Index lane = thread_number(first_block); lane < lanes) status[lane] = value;
}

}  // namespace

void enqueue_tally(const Device& device, const LaneStatus* status, Index lanes, Tally* tally) {
  const UseGpu use(device);
  check(cudaMemsetAsync(tally, 0, sizeof(Tally), device.stream()), "clearing the tally");
  launch(tally_kernel, a_thread_each(lanes), device.stream(), status, lanes, tally);
}

void enqueue_fill(const Device& device, LaneStatus* status, Index lanes, LaneStatus value) {
  const UseGpu use(device);
  launch(fill_kernel, a_thread_each(lanes), device.stream(), status, lanes, value);
}

}  // namespace lanewise::detail::cuda

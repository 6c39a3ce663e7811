#include "column.hpp"
#include "runtime/cuda/launch.cuh"

namespace lanewise::bench {
namespace {

// Mapping: a thread per lane.
// Layout:  the lane runs fastest.
// Limit:   memory.
template <LaneFunction Function>
__global__ void lanes_kernel(Index first_block, pollu::Arrays arrays) {
  const Index lane = detail::cuda::thread_number(first_block);
  if (lane < arrays.lanes) on_lane<Function>(arrays, lane);
}

}  // namespace

template <LaneFunction Function>
void launch_on_lanes(const pollu::Arrays& arrays) {
  detail::cuda::launch(lanes_kernel<Function>, detail::cuda::a_thread_each(arrays.lanes), nullptr, arrays);
}

template void launch_on_lanes<Column<1>::slope>(const pollu::Arrays&);
template void launch_on_lanes<Column<1>::jacobian>(const pollu::Arrays&);
template void launch_on_lanes<Column<3>::slope>(const pollu::Arrays&);
template void launch_on_lanes<Column<3>::jacobian>(const pollu::Arrays&);

}  // namespace lanewise::bench

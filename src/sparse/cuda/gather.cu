#include "sparse/gather.hpp"

#include "runtime/cuda/launch.cuh"

namespace lanewise::detail::sparse {
namespace {

// Mapping: a thread per entry written.
// Layout:  gathers within a lane, and writes in order.
// Limit:   memory.
template <class T>
__global__ void gather_kernel(Index first_block, Matrices<T> a, Gather<T> entries) {
  const Index number = detail::cuda::thread_number(first_block);
  const Index lane = number / entries.count;
  if (lane < a.lanes) entries.out[number] = entries.sources[number - lane * entries.count].read(a, lane);
}

}  // namespace

template <class T>
void gather_on_gpu(const Device& device, const Matrices<T>& a, const Gather<T>& entries) {
  detail::cuda::launch(gather_kernel<T>, detail::cuda::a_thread_each(a.lanes * entries.count),
                       device.stream(), a, entries);
}

#define LANEWISE_INSTANTIATE(T) \
  template void gather_on_gpu(const Device&, const Matrices<T>&, const Gather<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

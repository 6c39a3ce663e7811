#include "runtime/cuda/launch.cuh"
#include "sparse/backends.hpp"

namespace lanewise::detail::sparse {
namespace {

// Mapping: a thread per entry written.
// Layout:  gathers within a lane, and writes in order.
// Limit:   memory.
template <class T>
__global__ void write_out_kernel(Index first_block, Listing<T> listing) {
  const Index number = detail::cuda::thread_number(first_block);
  const Index lane = number / listing.count;
  if (lane < listing.lanes)
    listing.out[number] = listing.sources[number - lane * listing.count].read(listing.a, lane);
}

}  // namespace

template <class T>
void write_out_on_gpu(const Device& device, const Listing<T>& listing) {
  detail::cuda::launch(write_out_kernel<T>, detail::cuda::a_thread_each(listing.lanes * listing.count),
                       device.stream(), listing);
}

#define LANEWISE_INSTANTIATE(T) template void write_out_on_gpu(const Device&, const Listing<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

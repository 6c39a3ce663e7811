#include "sparse/gather.hpp"

#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::sparse {

template <class T>
void gather(const Device& device, const Matrices<T>& a, const Gather<T>& entries) {
#if LANEWISE_WITH_CUDA
  if (device.is_gpu()) return gather_on_gpu(device, a, entries);
#endif
  cpu::for_each_quiet_share(device.threads(), a.lanes, [&](int /*share*/, Index begin, Index end) {
    const Matrices<T> own = a;  // Nothing that is written can alias a copy.
    const auto [sources, count, out] = entries;
    for (Index lane = begin; lane < end; ++lane) {
      for (Index k = 0; k < count; ++k) out[lane * count + k] = sources[k].read(own, lane);
    }
  });
}

#define LANEWISE_INSTANTIATE(T) template void gather(const Device&, const Matrices<T>&, const Gather<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

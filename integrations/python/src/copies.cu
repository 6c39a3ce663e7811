#include "copies.hpp"

#include <complex>

#include "gpu.hpp"

namespace lanewise::python {
namespace {

#ifdef __CUDACC__
// Mapping: a thread per item.
// Layout:  neighbouring threads write neighbouring entries.
// Limit:   memory.
template <class Work>
__global__ void each_kernel(Index count, Work work) {
  const Index k = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < count) work(k);
}
#endif

template <class Work>
void for_each([[maybe_unused]] const Device& device, Index count, const Work& work) {
#ifdef __CUDACC__
  if (device.is_gpu() && count > 0) {
    constexpr int kThreads = 256;
    const OnGpu current(device.gpu());
    each_kernel<<<static_cast<unsigned>((count - 1) / kThreads + 1), kThreads, 0, device.stream()>>>(count,
                                                                                                     work);
    return require(cudaGetLastError(), "launching a copy");
  }
#endif
  for (Index k = 0; k < count; ++k) work(k);
}

template <class T>
struct CopyEntry {
  MatrixBatch<const T> from;
  T* to;

  LANEWISE_ANYWHERE void operator()(Index k) const {
    const Index row = k / from.cols;
    to[k] = from(row / from.rows, row % from.rows, k % from.cols);
  }
};

struct CopyReason {
  Batch<const LaneStatus> from;
  Reason* to;

  LANEWISE_ANYWHERE void operator()(Index lane) const { to[lane] = from(lane, 0).reason; }
};

template <class T>
struct CopyResult {
  Batch<const ode::LaneResult> from;
  ResultColumns<T> to;

  LANEWISE_ANYWHERE void operator()(Index lane) const {
    const ode::LaneResult result = from(lane, 0);
    to.outcome[lane] = result.outcome;
    to.steps[lane] = result.steps;
    to.rejected[lane] = result.rejected;
    to.events[lane] = result.events;
    to.time[lane] = static_cast<T>(result.time);
    to.step[lane] = static_cast<T>(result.step);
  }
};

}  // namespace

template <class T>
void copy_matrices(const Device& device, MatrixBatch<const T> from, T* to) {
  if (device.is_gpu()) return for_each(device, from.lanes * from.rows * from.cols, CopyEntry<T>{from, to});
  // A CPU would spend longer on the divisions than on the copy.
  for (Index lane = 0; lane < from.lanes; ++lane) {
    for (Index i = 0; i < from.rows; ++i) {
      for (Index j = 0; j < from.cols; ++j) *to++ = from(lane, i, j);
    }
  }
}

void copy_reasons(const Device& device, Batch<const LaneStatus> from, Reason* to) {
  for_each(device, from.lanes, CopyReason{from, to});
}

template <class T>
void copy_results(const Device& device, Batch<const ode::LaneResult> from, const ResultColumns<T>& to) {
  for_each(device, from.lanes, CopyResult<T>{from, to});
}

template void copy_matrices(const Device&, MatrixBatch<const float>, float*);
template void copy_matrices(const Device&, MatrixBatch<const double>, double*);
template void copy_matrices(const Device&, MatrixBatch<const std::complex<float>>, std::complex<float>*);
template void copy_matrices(const Device&, MatrixBatch<const std::complex<double>>, std::complex<double>*);
template void copy_results(const Device&, Batch<const ode::LaneResult>, const ResultColumns<float>&);
template void copy_results(const Device&, Batch<const ode::LaneResult>, const ResultColumns<double>&);

}  // namespace lanewise::python

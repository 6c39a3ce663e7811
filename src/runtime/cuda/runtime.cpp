#include "runtime/cuda/runtime.hpp"

#include <cuda.h>
#include <nvtx3/nvToolsExt.h>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/on_demand.hpp"

namespace lanewise::detail::cuda {

int current_gpu() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "no GPU is usable");
  return gpu;
}

// A GPU's Device exists only once the runtime has loaded the driver, so these calls find it.
// NOLINTBEGIN(bugprone-exception-escape)
bool push_gpu(int gpu) noexcept {
  CUdevice current = -1;
  if (LANEWISE_DRIVER(cuCtxGetDevice)(&current) == CUDA_SUCCESS && current == gpu) return false;
  // The runtime takes its own hold on the context first, so that our release does not destroy it.
  CUcontext context = nullptr;
  if (cudaInitDevice(gpu, 0, 0) != cudaSuccess ||
      LANEWISE_DRIVER(cuDevicePrimaryCtxRetain)(&context, gpu) != CUDA_SUCCESS) {
    return false;
  }
  LANEWISE_DRIVER(cuCtxPushCurrent)(context);
  return true;
}

void pop_gpu(int gpu) noexcept {
  CUcontext context = nullptr;
  LANEWISE_DRIVER(cuCtxPopCurrent)(&context);
  LANEWISE_DRIVER(cuDevicePrimaryCtxRelease)(gpu);
}
// NOLINTEND(bugprone-exception-escape)

void open_range(const char* name) noexcept { nvtxRangePushA(name); }
void close_range() noexcept { nvtxRangePop(); }

Hardware hardware(const Device& device) {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device.gpu()),
        "reading the GPU's shared-memory limit");
  return {.gpu = true, .shared_per_block = static_cast<std::size_t>(bytes)};
}

int gpu_holding(const void* memory, int asker) {
  const UseGpu use(asker);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "looking up a pointer");
  if (attributes.type == cudaMemoryTypeUnregistered) return -1;
  return attributes.type == cudaMemoryTypeDevice ? attributes.device : asker;
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t code = cudaMalloc(&memory, bytes);
  if (code == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(code, "allocating GPU memory");
  return memory;
}

void deallocate(void* memory) noexcept { cudaFree(memory); }

void synchronize(const Device& device) {
  const UseGpu use(device);
  check(cudaStreamSynchronize(device.stream()), "waiting for the GPU");
}

void order_streams(const Device& device, CUstream_st* later) {
  const UseGpu use(device);
  for (CUstream_st* const stream : {later, device.stream()}) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream, &capture), "looking at a stream");
    if (capture != cudaStreamCaptureStatusNone) return;
  }
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  cudaError_t code = cudaEventRecord(event, device.stream());
  if (code == cudaSuccess) code = cudaStreamWaitEvent(later, event, 0);
  cudaEventDestroy(event);
  check(code, "ordering streams");
}

bool is_busy(const Device& device) {
  const cudaError_t code = cudaStreamQuery(device.stream());
  if (code != cudaErrorNotReady) check(code, "waiting for the GPU");
  return code == cudaErrorNotReady;
}

std::shared_ptr<CUstream_st> make_side_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {stream, cudaStreamDestroy};
}

void enqueue_clear(const Device& device, void* memory, std::size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, device.stream()), "clearing GPU memory");
}

void copy(const Device& device, void* to, const void* from, std::size_t bytes) {
  const UseGpu use(device);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.stream()), "copying GPU memory");
  synchronize(device);
}

}  // namespace lanewise::detail::cuda

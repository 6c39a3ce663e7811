#include "runtime/cuda/runtime.hpp"

#include <nvtx3/nvToolsExt.h>

#include "runtime/cuda/check.hpp"

namespace lanewise::detail::cuda {

int current_gpu() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "no GPU is usable");
  return gpu;
}

int switch_gpu(int gpu) noexcept {
  int previous = gpu;
  cudaGetDevice(&previous);
  if (previous != gpu) cudaSetDevice(gpu);
  return previous;
}

void open_range(const char* name) noexcept { nvtxRangePushA(name); }
void close_range() noexcept { nvtxRangePop(); }

Hardware hardware(const Device& device) {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device.gpu()),
        "reading the GPU's shared-memory limit");
  return {.gpu = true, .shared_per_block = static_cast<std::size_t>(bytes)};
}

int gpu_holding(const void* memory, int asker) {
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

void copy(const Device& device, void* to, const void* from, std::size_t bytes) {
  const UseGpu use(device);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.stream()), "copying GPU memory");
  synchronize(device);
}

}  // namespace lanewise::detail::cuda

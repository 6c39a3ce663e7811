#include "gpu.hpp"

#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace lanewise::python {
namespace {

class Pool final : public Allocator {
 public:
  explicit Pool(int gpu) : gpu_(gpu) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu};
    require(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
    std::uint64_t kept_bytes = 512 << 20;  // Any more goes back, for the caller's own arrays.
    require(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
            "creating a memory pool");
  }

  void* allocate(std::size_t bytes, CUstream_st* stream) override {
    const OnGpu current(gpu_);
    void* memory = nullptr;
    require(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream), "allocating GPU memory");
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, CUstream_st* stream) override {
    const OnGpu current(gpu_);
    cudaFreeAsync(memory, stream);
  }

 private:
  int gpu_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace

void require(int code, const char* action) {
  if (code == cudaSuccess) return;
  cudaGetLastError();
  const std::string text = std::string(action) + ": " + cudaGetErrorString(static_cast<cudaError_t>(code));
  if (code == cudaErrorMemoryAllocation) throw OutOfMemory(text);
  throw DeviceError(text);
}

// A failure surfaces in the next call.
OnGpu::OnGpu(int gpu) : gpu_(gpu) {
  cudaGetDevice(&before_);
  if (before_ != gpu) cudaSetDevice(gpu);
}

OnGpu::~OnGpu() {
  if (before_ != gpu_) cudaSetDevice(before_);
}

std::shared_ptr<Allocator> pool_of(int gpu) {
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<Allocator>> pools;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Allocator>& pool = pools[gpu];
  if (!pool) pool = std::make_shared<Pool>(gpu);
  return pool;
}

int architecture_of(int gpu) {
  int major = 0;
  int minor = 0;
  require(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu), "reading the GPU's kind");
  require(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu), "reading the GPU's kind");
  return 10 * major + minor;
}

}  // namespace lanewise::python

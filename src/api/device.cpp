#include <lanewise/device.hpp>
#include <lanewise/error.hpp>

#include <omp.h>

#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "core/message.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise {
namespace {

constexpr std::align_val_t kCacheLine{64};

}  // namespace

Device Device::cpu(int threads) {
  if (threads < 1)
    throw UsageError(detail::message("Device::cpu: threads is ", threads, ", expected 1 or more"));
  return {-1, nullptr, threads};
}

Device Device::cuda(CUstream_st* stream) { return cuda_on(detail::cuda::current_gpu(), stream); }

Device Device::cuda_on(int gpu, CUstream_st* stream) {
  detail::cuda::require_usable(gpu);
  return {gpu, stream, 1};
}

Device Device::best() {
  try {
    return cuda();
  } catch (const Error& error) {  // A GPU that is too full to start a context on gives OutOfMemory.
    Device all_cores = cpu(omp_get_max_threads());
    all_cores.why_not_gpu_ = std::make_shared<const std::string>(error.what());
    return all_cores;
  }
}

Device Device::with_allocator(std::shared_ptr<Allocator> allocator) const {
  if (!allocator) throw UsageError("Device::with_allocator: allocator is null");
  Device device = *this;
  device.allocator_ = std::move(allocator);
  return device;
}

Device Device::with_stream(CUstream_st* stream) const {
  if (stream && !is_gpu())
    throw UsageError(detail::message("stream is ", stream, ", but the device is the CPU"));
  Device device = *this;
  device.stream_ = stream;
  return device;
}

void Device::synchronize() const {
  if (is_gpu()) detail::cuda::synchronize(*this);
}

void* Device::allocate(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  // A negative count becomes such a size, which an allocator may round up to a few bytes.
  if (bytes > PTRDIFF_MAX) throw OutOfMemory(detail::message(bytes, " bytes exceed the address space"));
  const detail::cuda::UseGpu use(*this);
  void* memory = nullptr;
  try {
    if (allocator_) {
      memory = allocator_->allocate(bytes, stream_);
    } else {
      memory = is_gpu() ? detail::cuda::allocate(bytes) : ::operator new(bytes, kCacheLine, std::nothrow);
    }
  } catch (const std::bad_alloc&) {
    memory = nullptr;
  }
  if (memory == nullptr) {
    throw OutOfMemory(detail::message("cannot allocate ", bytes, " bytes on the ", is_gpu() ? "GPU" : "CPU"));
  }
  return memory;
}

void Device::deallocate(void* memory, std::size_t bytes) const noexcept {
  if (memory == nullptr) return;
  const detail::cuda::UseGpu use(*this);
  if (allocator_) {
    allocator_->deallocate(memory, bytes, stream_);
  } else if (is_gpu()) {
    detail::cuda::deallocate(memory);
  } else {
    ::operator delete(memory, kCacheLine);
  }
}

void Device::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  if (to == nullptr || from == nullptr) {
    throw UsageError(detail::message("Device::copy: ", to ? "from" : "to", " is null, but bytes is ", bytes));
  }
  if (is_gpu()) {
    detail::cuda::copy(*this, to, from, bytes);
  } else {
    std::memmove(to, from, bytes);
  }
}

}  // namespace lanewise

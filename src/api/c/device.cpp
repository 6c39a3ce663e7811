// lanewise::Device for C.
#include <memory>

#include "api/c/boundary.hpp"

using namespace lanewise;
using namespace lanewise::detail;

namespace {

class CallbackAllocator final : public Allocator {
 public:
  using Allocate = void* (*)(size_t, void*, void*);
  using Deallocate = void (*)(void*, size_t, void*, void*);

  CallbackAllocator(Allocate take, Deallocate give_back, void* pool)
      : allocate_(take), deallocate_(give_back), pool_(pool) {}

  void* allocate(std::size_t bytes, CUstream_st* stream) override { return allocate_(bytes, stream, pool_); }

  void deallocate(void* memory, std::size_t bytes, CUstream_st* stream) override {
    deallocate_(memory, bytes, stream, pool_);
  }

 private:
  Allocate allocate_;
  Deallocate deallocate_;
  void* pool_;
};

template <class Make>
int new_handle(const char* call, lanewise_device* handle, const Make& make) {
  return status_of(call, [&] {
    *not_null("device", handle) = nullptr;
    *handle = new lanewise_device_s{make()};
  });
}

}  // namespace

int lanewise_device_cpu(int threads, lanewise_device* device) {
  return new_handle(__func__, device, [&] { return Device::cpu(threads); });
}

int lanewise_device_cuda(void* stream, lanewise_device* device) {
  return new_handle(__func__, device, [&] { return Device::cuda(static_cast<CUstream_st*>(stream)); });
}

int lanewise_device_cuda_on(int gpu, void* stream, lanewise_device* device) {
  return new_handle(__func__, device,
                    [&] { return Device::cuda_on(gpu, static_cast<CUstream_st*>(stream)); });
}

int lanewise_device_best(lanewise_device* device) { return new_handle(__func__, device, Device::best); }

void lanewise_device_free(lanewise_device device) { delete device; }

int lanewise_device_is_gpu(lanewise_device device) { return device && device->device.is_gpu(); }

const char* lanewise_device_why_not_gpu(lanewise_device device) {
  return device ? device->device.why_not_gpu() : "";
}

int lanewise_device_synchronize(lanewise_device device) {
  return status_of(__func__, [&] { device_of(device).synchronize(); });
}

int lanewise_device_set_allocator(lanewise_device device, void* (*allocate)(size_t, void*, void*),
                                  void (*deallocate)(void*, size_t, void*, void*), void* pool) {
  return status_of(__func__, [&] {
    Device& held = not_null("device", device)->device;
    held = held.with_allocator(std::make_shared<CallbackAllocator>(not_null("allocate", allocate),
                                                                   not_null("deallocate", deallocate), pool));
  });
}

int lanewise_device_allocate(lanewise_device device, size_t bytes, void** memory) {
  return status_of(__func__, [&] {
    *not_null("memory", memory) = nullptr;
    *memory = device_of(device).allocate(bytes);
  });
}

void lanewise_device_deallocate(lanewise_device device, void* memory, size_t bytes) {
  device_of(device).deallocate(memory, bytes);
}

int lanewise_device_copy(lanewise_device device, void* to, const void* from, size_t bytes) {
  return status_of(__func__, [&] { device_of(device).copy(to, from, bytes); });
}

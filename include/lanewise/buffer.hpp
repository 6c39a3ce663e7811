#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/device.hpp>
#include <lanewise/error.hpp>

#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise {

/// Move-only storage on a device.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// The elements are left uninitialised.
  Buffer(Device device, Index count) : device_(std::move(device)), count_(count) {
    if (count < 0) throw UsageError("Buffer: count is " + std::to_string(count) + ", expected 0 or more");
    if (count > std::numeric_limits<Index>::max() / Index{sizeof(T)}) {
      throw OutOfMemory("Buffer: " + std::to_string(count) + " elements exceed the address space");
    }
    data_ = static_cast<T*>(device_.allocate(bytes()));
  }

  Buffer(Device device, std::span<const T> host_values) : Buffer(std::move(device), std::ssize(host_values)) {
    device_.copy(data_, host_values.data(), bytes());
  }

  Buffer(Buffer&& other) noexcept
      : device_(std::move(other.device_)),
        count_(std::exchange(other.count_, 0)),
        data_(std::exchange(other.data_, nullptr)) {}

  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(count_, taken.count_);
    std::swap(data_, taken.data_);
    return *this;
  }

  ~Buffer() { device_.deallocate(data_, bytes()); }

  [[nodiscard]] T* data() { return data_; }
  [[nodiscard]] const T* data() const { return data_; }
  [[nodiscard]] Index size() const { return count_; }

  /// Later copies, and the release of the memory, are ordered on this stream.
  void set_stream(CUstream_st* stream) { device_ = device_.with_stream(stream); }

  /// Waits for the device's stream.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(static_cast<std::size_t>(count_));
    device_.copy(values.data(), data_, bytes());
    return values;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(count_) * sizeof(T); }

  Device device_;
  Index count_;
  T* data_ = nullptr;
};

}  // namespace lanewise

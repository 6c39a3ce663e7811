#pragma once

#include <lanewise/export.h>

#include <cstddef>
#include <memory>
#include <string>

struct CUstream_st;  // What cudaStream_t points to.

namespace lanewise {

/// The caller's source of memory, such as a pool. `stream` is the device's, and null on the CPU.
class LANEWISE_API Allocator {
 public:
  virtual ~Allocator() = default;

  /// Returns memory aligned to at least 16 bytes. Signals exhaustion with null or std::bad_alloc.
  virtual void* allocate(std::size_t bytes, CUstream_st* stream) = 0;

  /// Work that uses the memory may still be queued on `stream`, as with cudaFreeAsync. Must not throw.
  virtual void deallocate(void* memory, std::size_t bytes, CUstream_st* stream) = 0;
};

/// Where data lives and work runs. A cheap, copyable handle.
class LANEWISE_API Device {
 public:
  static Device cpu(int threads = 1);

  /// The calling thread's current GPU. Borrows the stream. Throws DeviceError when no GPU is usable.
  static Device cuda(CUstream_st* stream = nullptr);

  /// As cuda(), on the GPU with this ordinal. No call changes the caller's current GPU.
  static Device cuda_on(int gpu, CUstream_st* stream = nullptr);

  /// A GPU if one is usable, else all cores. why_not_gpu() then gives the cause.
  static Device best();

  /// The same device, taking all its memory from `allocator`.
  [[nodiscard]] Device with_allocator(std::shared_ptr<Allocator> allocator) const;

  /// The same GPU and allocator, on another stream, which is borrowed. The CPU takes only a null one.
  [[nodiscard]] Device with_stream(CUstream_st* stream) const;

  /// Why best() chose the CPU. Empty for any other device.
  [[nodiscard]] const char* why_not_gpu() const { return why_not_gpu_ ? why_not_gpu_->c_str() : ""; }

  [[nodiscard]] bool is_gpu() const { return gpu_ >= 0; }
  /// The GPU's ordinal, or -1 on the CPU.
  [[nodiscard]] int gpu() const { return gpu_; }
  [[nodiscard]] CUstream_st* stream() const { return stream_; }
  [[nodiscard]] int threads() const { return threads_; }

  /// Waits for all work queued on the stream.
  void synchronize() const;

  /// Raw memory, for which Buffer is the safe form. Throws OutOfMemory. Zero bytes give null.
  [[nodiscard]] void* allocate(std::size_t bytes) const;
  void deallocate(void* memory, std::size_t bytes) const noexcept;

  /// Copies within the device, or between it and the host, in stream order, and waits.
  void copy(void* to, const void* from, std::size_t bytes) const;

 private:
  Device(int gpu, CUstream_st* stream, int threads) : gpu_(gpu), stream_(stream), threads_(threads) {}

  int gpu_;
  CUstream_st* stream_;
  int threads_;
  std::shared_ptr<Allocator> allocator_;
  std::shared_ptr<const std::string> why_not_gpu_;
};

}  // namespace lanewise

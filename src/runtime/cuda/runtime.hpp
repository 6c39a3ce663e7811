// The CUDA runtime as the device-neutral code sees it. A build without CUDA links absent.cpp instead.
#pragma once

#include <lanewise/device.hpp>

#include <cstddef>
#include <memory>

#include "core/backend.hpp"
#include "core/statuses.hpp"

namespace lanewise::detail::cuda {

/// Both throw DeviceError, with the cause, when the GPU cannot run this build's kernels.
int current_gpu();
void require_usable(int gpu);

/// Pushes the GPU's context unless that GPU is current, and says whether it did. cudaSetDevice would not do:
/// going back with it starts a context on a GPU that the caller may never have used. A failure surfaces in
/// the next CUDA call.
bool push_gpu(int gpu) noexcept;
void pop_gpu(int gpu) noexcept;

/// Makes a device's GPU current for a scope. Does nothing for the CPU.
class UseGpu {
 public:
  explicit UseGpu(int gpu) noexcept : pushed_(gpu >= 0 && push_gpu(gpu) ? gpu : -1) {}
  explicit UseGpu(const Device& device) noexcept : UseGpu(device.gpu()) {}
  UseGpu(const UseGpu&) = delete;
  UseGpu& operator=(const UseGpu&) = delete;
  ~UseGpu() {
    if (pushed_ >= 0) pop_gpu(pushed_);
  }

 private:
  int pushed_;
};

/// NVTX, which does nothing unless a profiler is attached.
void open_range(const char* name) noexcept;
void close_range() noexcept;

/// The scope of a call that enqueues work: the device's GPU is current, and a profiler sees a range.
class Call : UseGpu {
 public:
  Call(const Device& device, const char* name) noexcept : UseGpu(device) { open_range(name); }
  ~Call() { close_range(); }
};

Hardware hardware(const Device& device);

/// The GPU that holds `memory`, or -1 for ordinary host memory. Managed and pinned memory count as `asker`'s.
int gpu_holding(const void* memory, int asker);

/// On the current GPU. Returns null when memory is exhausted.
void* allocate(std::size_t bytes);
void deallocate(void* memory) noexcept;

void synchronize(const Device& device);
void copy(const Device& device, void* to, const void* from, std::size_t bytes);

/// Work enqueued on `later` from now on follows all that the device's stream holds, unless either is
/// capturing a graph.
void order_streams(const Device& device, CUstream_st* later);

/// Whether the device's stream still holds work.
bool is_busy(const Device& device);

/// On the current GPU. It waits for no other stream, not even the default one.
std::shared_ptr<CUstream_st> make_side_stream();

void enqueue_clear(const Device& device, void* memory, std::size_t bytes);
void enqueue_fill(const Device& device, LaneStatus* status, Index lanes, LaneStatus value);
void enqueue_tally(const Device& device, const LaneStatus* status, Index lanes, Tally* tally);

}  // namespace lanewise::detail::cuda

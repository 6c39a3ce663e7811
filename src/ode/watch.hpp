#pragma once

#include <lanewise/ode/detail/engine.hpp>

#include <chrono>
#include <exception>
#include <memory>

namespace lanewise::ode::detail {

/// Sets memory to zero, in stream order.
void clear(const Device& device, void* memory, std::size_t bytes);

/// The host's part in one advance: it runs the CPU's threads, reports progress, and passes on a cancellation.
class Watch final : public Host {
 public:
  /// `progress` may be empty.
  Watch(const Device& device, Counters* counters, Index lanes, const std::function<bool(double)>& progress);

  void poll() override;
  void on_threads(int threads, const std::function<void(int)>& work) override;

  /// If there is a callback, waits for the device, and throws what the callback threw.
  void finish();

 private:
  void report(double share);

  const Device& device_;
  Counters* counters_;
  Index lanes_;
  const std::function<bool(double)>& progress_;
  std::shared_ptr<CUstream_st> side_stream_;  ///< It reaches the counters while a kernel runs.
  std::chrono::steady_clock::time_point due_{};
  std::exception_ptr thrown_;
  bool cancelled_ = false;
};

}  // namespace lanewise::ode::detail

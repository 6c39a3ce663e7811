#include "ode/watch.hpp"

#include <atomic>
#include <cstring>
#include <thread>

#include "runtime/cpu/parallel.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::ode::detail {

using namespace std::chrono_literals;

constexpr auto kBetweenReports = 20ms;

void clear(const Device& device, void* memory, std::size_t bytes) {
  if (bytes == 0) return;
  if (device.is_gpu()) return cuda::enqueue_clear(device, memory, bytes);
  std::memset(memory, 0, bytes);
}

Watch::Watch(const Device& device, Counters* counters, Index lanes,
             const std::function<bool(double)>& progress)
    : device_(device), counters_(counters), lanes_(lanes), progress_(progress) {
  clear(device, counters, sizeof(Counters));
  if (!progress || !device.is_gpu()) return;
  due_ = std::chrono::steady_clock::now() + kBetweenReports;  // A short run then needs no side stream.
  device.synchronize();  // Or the side stream might overtake the clearing.
}

void Watch::poll() {
  if (!progress_ || cancelled_ || std::chrono::steady_clock::now() < due_) return;
  if (device_.is_gpu() && !side_stream_) side_stream_ = cuda::make_side_stream();
  const Device side = device_.with_stream(side_stream_.get());
  Counters::Count finished = 0;
  if (device_.is_gpu()) {
    side.copy(&finished, &counters_->finished, sizeof finished);
  } else {
    finished = std::atomic_ref(counters_->finished).load();
  }
  report(static_cast<double>(finished) / static_cast<double>(lanes_));
  due_ = std::chrono::steady_clock::now() + kBetweenReports;
  if (!cancelled_) return;
  if (const int yes = 1; device_.is_gpu()) {
    side.copy(&counters_->cancel, &yes, sizeof yes);
  } else {
    std::atomic_ref(counters_->cancel).store(yes);
  }
}

void Watch::on_threads(int threads, const std::function<void(int)>& work) {
  std::atomic<int> busy = 0;
  cpu::for_each_quiet_share(threads, threads, [&](int thread, Index /*begin*/, Index /*end*/) {
    ++busy;
    const std::unique_ptr<std::atomic<int>, decltype([](std::atomic<int>* count) { --*count; })> leave(&busy);
    work(thread);
    // Another thread may hold a slow lane, which must stay open to cancelling.
    for (; thread == 0 && progress_ && busy > 1; std::this_thread::sleep_for(200us)) poll();
  });
}

void Watch::finish() {
  if (!progress_) return;
  for (; device_.is_gpu() && cuda::is_busy(device_); std::this_thread::sleep_for(20us)) poll();
  if (!cancelled_) report(1);
  if (thrown_) std::rethrow_exception(thrown_);
}

void Watch::report(double share) {
  try {
    cancelled_ = !progress_(share);
  } catch (...) {
    thrown_ = std::current_exception();
    cancelled_ = true;
  }
}

}  // namespace lanewise::ode::detail

// Between the integrator's public class, which checks the arguments, and a driver, which does the work.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/ode/detail/program.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace lanewise::ode::detail {

/// The device of an integrator, and all the memory that it holds there.
class Arrays {
 public:
  explicit Arrays(Device device) : device_(std::move(device)) {}

  [[nodiscard]] const Device& device() const { return device_; }

  /// Aligned for any vector, and not initialised.
  template <class U>
  U* allocate(Index count) {
    constexpr Index kAlignment = 128;
    if (count == 0) return nullptr;
    auto& buffer = buffers_.emplace_back(device_, count * Index{sizeof(U)} + kAlignment);
    const Index beyond = static_cast<Index>(reinterpret_cast<std::uintptr_t>(buffer.data()) % kAlignment);
    return reinterpret_cast<U*>(buffer.data() + (kAlignment - beyond) % kAlignment);
  }

  template <class U>
  U* upload(const U* values, Index count) {
    U* const copy = allocate<U>(count);
    device_.copy(copy, values, static_cast<std::size_t>(count) * sizeof(U));
    return copy;
  }

  template <class U>
  U* upload(const std::vector<U>& values) {
    return upload(values.data(), std::ssize(values));
  }

  void set_stream(CUstream_st* stream) {
    device_ = device_.with_stream(stream);
    for (auto& buffer : buffers_) buffer.set_stream(stream);
  }

  [[nodiscard]] std::size_t bytes() const {
    Index total = 0;
    for (const auto& buffer : buffers_) total += buffer.size();
    return static_cast<std::size_t>(total);
  }

 private:
  Device device_;
  std::vector<Buffer<std::byte>> buffers_;
};

/// The host's part in one advance.
class Host {
 public:
  /// Reports progress, if that is due. Only the thread that called advance may call it.
  virtual void poll() = 0;

  /// Calls work(0) in this thread, and work(1), work(2) and so on in others. None of them traps on a NaN.
  virtual void on_threads(int threads, const std::function<void(int)>& work) = 0;

 protected:
  ~Host() = default;
};

template <class T>
class Engine {
 public:
  virtual ~Engine() = default;

  /// The job has at least one lane, and the device's GPU is current.
  virtual void run(const Job<T>& job, const Device& device, Host& host) = 0;

  /// How lanes are mapped and factored, in words for a log.
  [[nodiscard]] virtual std::string mapping() const = 0;

  virtual void set_stream(CUstream_st* /*stream*/) {}
  /// What it holds beyond its integrator's Arrays.
  [[nodiscard]] virtual std::size_t other_bytes() const { return 0; }
};

/// Runs a fused model on the CPU's threads, which share one queue of lanes.
template <class T>
LANEWISE_API std::unique_ptr<Engine<T>> make_cpu_engine(Arrays& arrays, const Job<T>& job,
                                                        const CpuProgram<T>& program);

struct MassEntry {
  int row, column;
  double value;
};

/// What the integrator's public class must know of a model.
struct Facts {
  Index states = 0;
  Index parameters = 0;
  std::vector<Event> events{};
  bool has_mass = false;
  std::vector<MassEntry> mass{};
};

}  // namespace lanewise::ode::detail

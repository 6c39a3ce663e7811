#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/status.hpp>

#include <cstddef>

namespace lanewise::detail {

/// Counts over a range of lanes. The empty tally is all zeros, and the types are those of CUDA's atomics.
struct Tally {
  unsigned long long failed = 0;
  unsigned long long fell_back = 0;
  unsigned long long first_from_end = 0;  ///< The lane count minus the first failed lane.
};

/// A status for each lane, in a device's memory.
class Statuses {
 public:
  Statuses(const Device& device, Index lanes)
      : device_(device), lanes_(lanes), memory_(device, bytes(lanes)) {}

  static Index bytes(Index lanes) {
    return lanes > 0 ? lanes * Index{sizeof(LaneStatus)} + Index{sizeof(Tally)} : 0;
  }

  [[nodiscard]] LaneStatus* data() { return reinterpret_cast<LaneStatus*>(memory_.data()); }

  void set_stream(CUstream_st* stream) {
    device_ = device_.with_stream(stream);
    memory_.set_stream(stream);
  }

  /// The first `lanes`. Unless a factorisation has written them, they are set to Reason::not_factored, in
  /// stream order. Doing that only when they are asked for spares every new solver a launch.
  [[nodiscard]] Batch<const LaneStatus> view(Index lanes, bool are_written);

  /// Of the first `lanes`. Waits for the device.
  [[nodiscard]] Report summarise(Index lanes);

 private:
  Device device_;
  Index lanes_;
  Buffer<std::byte> memory_;
};

}  // namespace lanewise::detail

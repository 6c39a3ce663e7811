#pragma once

#include <lanewise/status.hpp>

namespace lanewise::kernel {

/// The outcome of factoring a pack. As a LaneStatus it is that of the first lane that failed, if any did.
template <int Width>
struct PackStatus : LaneStatus {
  LaneStatus lanes[Width];

  LANEWISE_ANYWHERE LaneStatus operator[](int lane) const { return lanes[lane]; }
};

}  // namespace lanewise::kernel

#pragma once

#include <lanewise/batch.hpp>

namespace lanewise::ode {

/// One time for all lanes, or a view of one entry for each.
template <class T>
struct Time {
  Time() = default;
  LANEWISE_ANYWHERE Time(T all_lanes) : value(all_lanes) {}
  LANEWISE_ANYWHERE Time(Batch<const T> each_lane) : values(each_lane), per_lane(true) {}
  LANEWISE_ANYWHERE Time(Batch<T> each_lane) : values(each_lane), per_lane(true) {}

  LANEWISE_ANYWHERE T operator[](Index lane) const { return per_lane ? values(lane, 0) : value; }

  T value = 0;
  Batch<const T> values{};
  bool per_lane = false;
};

}  // namespace lanewise::ode

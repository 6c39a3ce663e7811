#pragma once

#include <lanewise/batch.hpp>

namespace lanewise::ode {

/// How an event's value passes through zero as the integration goes on, whichever way time runs.
enum class Direction : signed char { falling = -1, either = 0, rising = 1 };

/// An event occurs where its value reaches or crosses zero. A zero at the start of an advance is none.
struct Event {
  Direction direction = Direction::either;
  bool terminal = false;  ///< It ends the lane's advance.
};

/// Room for each lane's events, in the order in which they occur. Any view may be left empty.
/// What a lane does not use becomes NaN, or -1 in `which`.
template <class T>
struct EventLog {
  Batch<T> times{};
  Batch<int> which{};  ///< Each is an index into the model's events.
  Batch<T> states{};   ///< Component i at event k is entry k*n + i.
};

}  // namespace lanewise::ode

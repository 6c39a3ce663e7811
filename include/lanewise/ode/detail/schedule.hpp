// A lane's way through its stops and its save times.
#pragma once

#include <lanewise/ode/detail/control.hpp>

namespace lanewise::ode::detail {

/// A list of times that ascends or descends, in the order in which a lane meets them.
template <class T>
class Schedule {
 public:
  LANEWISE_PORTABLE Schedule(const Batch<const T>& times, const Control<T>& c)
      : times_(times.lane(c.lane)),
        backwards_(c.leg.backwards),
        reversed_(size() > 1 && (times_[0] > times_[size() - 1]) != backwards_) {}

  [[nodiscard]] LANEWISE_PORTABLE int size() const { return static_cast<int>(times_.entries); }
  /// The place in the caller's list of the kth time that is met.
  [[nodiscard]] LANEWISE_PORTABLE int place(int k) const { return reversed_ ? size() - 1 - k : k; }
  LANEWISE_PORTABLE T operator[](int k) const { return times_[place(k)]; }

  [[nodiscard]] LANEWISE_PORTABLE bool is_in_order() const {
    for (int k = 0; k < size(); ++k) {
      if (!is_finite((*this)[k]) || (k > 0 && comes_before((*this)[k], (*this)[k - 1]))) return false;
    }
    return true;
  }

  [[nodiscard]] LANEWISE_PORTABLE bool comes_before(T a, T b) const { return backwards_ ? a > b : a < b; }

 private:
  typename Batch<const T>::Lane times_;
  bool backwards_;
  bool reversed_;
};

template <class T>
LANEWISE_PORTABLE double offset_of_save(const Job<T>& job, const Control<T>& c, int k) {
  if (k >= job.save_times.entries) return kLargestFinite<double>;
  return c.leg.offset_of(Schedule<T>(job.save_times, c)[k]);
}

/// Moves on to the first save beyond this offset.
template <class T>
LANEWISE_PORTABLE void pass_saves(const Job<T>& job, Control<T>& c, double offset) {
  while (c.next_save_offset <= offset && c.next_save < job.save_times.entries)
    c.next_save_offset = offset_of_save(job, c, ++c.next_save);
}

template <class T>
LANEWISE_PORTABLE void begin_leg(const Job<T>& job, Control<T>& c, T start) {
  const Schedule<T> stops(job.stops, c);
  Leg<T>& leg = c.leg;
  const T to = job.to[c.lane];
  leg.from_stop = false;
  for (; leg.next_stop < stops.size() && !stops.comes_before(start, stops[leg.next_stop]); ++leg.next_stop)
    leg.from_stop = stops[leg.next_stop] == start;
  leg.to_stop = leg.next_stop < stops.size() && !stops.comes_before(to, stops[leg.next_stop]);

  leg.start = start;
  leg.end = leg.to_stop ? stops[leg.next_stop] : to;
  leg.length = leg.offset_of(leg.end);
  leg.elapsed = 0;
  c.next_save_offset = offset_of_save(job, c, c.next_save);
  c.settling = {};
}

}  // namespace lanewise::ode::detail

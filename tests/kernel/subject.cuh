#pragma once

#include "solve_lanes.cuh"
#include "subject.hpp"

namespace lanewise::kernel_test {

template <class T, int N, class Lu, int Threads = 64>
Subject subject(const char* name) {
  return {name,
          shape_of<T>(N),
          reinterpret_cast<const void*>(solve_lanes<T, N, Lu, Threads>),
          Lu::kThreadsPerLane,
          Threads,
          solver_bytes<T, Lu, Threads>()};
}

template <class T, const auto& Pattern, class Factors>
Subject sparse_subject(const char* name) {
  Subject made = subject<T, Pattern.kN, kernel::SparseLu<T, Pattern, Factors>>(name);
  made.shape.has_entry = [](int row, int column) { return Pattern.has(row, column); };
  return made;
}

}  // namespace lanewise::kernel_test

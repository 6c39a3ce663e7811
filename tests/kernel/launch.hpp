// What the tests pass to solve_lanes.
#pragma once

#include <lanewise/status.hpp>

namespace lanewise::kernel_test {

/// Of the kernel's own shared memory, before the solver's and after it.
inline constexpr int kGuardBytes = 16;

struct Launch {
  int lanes;
  bool diverge;
  int shared_bytes;
  const void* a;
  const void* b;
  void* x;
  void* x_transposed;
  LaneStatus* status;
};

}  // namespace lanewise::kernel_test

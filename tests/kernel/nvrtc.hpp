#pragma once

#include <string>

#include "cases.hpp"

namespace lanewise::kernel_test {

/// solve_lanes, as NVRTC compiles it for a class with no header but ours.
struct Compiled {
  /// `type` spells the class, whose numbers are `scalar`. `options` are for the architecture and the
  /// assembler.
  Compiled(const std::string& scalar, int n, const std::string& type, int threads,
           const std::vector<std::string>& options);

  bool ok = false;
  std::string log;
  std::string cubin;
  std::string kernel_name;
};

/// Compiles for the GPU that is present, and calls check_on_gpu.
void check_with_nvrtc(const Shape& shape, const std::string& type, int threads);

}  // namespace lanewise::kernel_test

#pragma once

#include <string>
#include <vector>

#include "cases.hpp"

namespace lanewise::kernel_test {

/// One instance of solve_lanes.
struct Subject {
  std::string name;
  Shape shape;
  const void* kernel;
  int lane_threads;
  int block_threads;
  int solver_bytes;
};

/// They come from two translation units, which have one class in common.
std::vector<Subject> warp_subjects();
std::vector<Subject> block_subjects();

/// Judges every case, and demands the same bits when teams diverge among other neighbours.
void check_on_gpu(const Subject& subject);

/// For a fixture's SetUp. Without a GPU the test is skipped, or fails if LANEWISE_REQUIRE_GPU is 1.
void need_gpu();

/// The solution of (2 1; 1 3) x = (4, 7) in every lane of a pack, by host code that nvcc compiled.
std::vector<double> solve_pack_under_nvcc();

}  // namespace lanewise::kernel_test

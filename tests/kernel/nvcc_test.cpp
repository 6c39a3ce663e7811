// Kernels that nvcc compiled with no flag but the standard's.
#include <gtest/gtest.h>

#include "subject.hpp"

namespace lanewise::kernel_test {
namespace {

class Nvcc : public testing::Test {
 protected:
  static void check_all(const std::vector<Subject>& subjects) {
    need_gpu();
    if (IsSkipped() || HasFailure()) return;
    for (const Subject& subject : subjects) {
      SCOPED_TRACE(subject.name);
      check_on_gpu(subject);
    }
  }
};

TEST_F(Nvcc, gpu_ThreadsAndWarpsSolveOrFlagEveryLane) { check_all(warp_subjects()); }

TEST_F(Nvcc, gpu_BlocksSolveOrFlagEveryLane) { check_all(block_subjects()); }

TEST_F(Nvcc, CompilesPacksForTheHost) {
  const std::vector<double> x = solve_pack_under_nvcc();
  EXPECT_NEAR(x[0], 1, 1e-14);
  EXPECT_NEAR(x[1], 2, 1e-14);
}

}  // namespace
}  // namespace lanewise::kernel_test

// Kernels that NVRTC compiles. Only the cases with gpu_ in their names need a GPU.
#include "nvrtc.hpp"

#include <gmock/gmock.h>

#include "patterns.hpp"
#include "subject.hpp"

namespace lanewise::kernel_test {
namespace {

using testing::HasSubstr;

TEST(Nvrtc, CompilesEveryClassWithoutAWarningOrASpill) {
  const auto expect_clean = [](int n, const char* type) {
    const Compiled compiled(
        "double", n, type, 64,
        {"-arch=sm_90", "-Xptxas=--warn-on-spills", "-Xptxas=--warn-on-local-memory-usage"});
    EXPECT_TRUE(compiled.ok) << type;
    EXPECT_EQ(compiled.log, "") << type;
  };
  expect_clean(4, "ThreadLu<T, 4>");
  expect_clean(7, "WarpLu<T, 7>");
  expect_clean(16, "WarpLu<T, 16>");
  expect_clean(20, "BlockLu<T, 20, 64>");
  expect_clean(12, "SparseLu<T, kGrid>");
}

TEST(Nvrtc, AnUnsupportedClassSaysWhatToUse) {
  const auto message = [](const std::string& type) {
    // The class alone must object, so the kernel gets another.
    const Compiled compiled("double", 1, "ThreadLu<double, 1>; constexpr int kSize = sizeof(" + type + ")",
                            64, {});
    EXPECT_FALSE(compiled.ok) << type;
    return compiled.log;
  };
  EXPECT_THAT(message("ThreadLu<T, 129>"), HasSubstr("use BlockLu"));
  EXPECT_THAT(message("WarpLu<T, 33>"), HasSubstr("use BlockLu"));
  EXPECT_THAT(message("WarpLu<T, 9, 3>"), HasSubstr("1, 2, 4, 8, 16 or 32 threads"));
  EXPECT_THAT(message("BlockLu<T, 169>"), HasSubstr("use lanewise::LinearSolver"));
  EXPECT_THAT(message("BlockLu<T, 40, 48>"), HasSubstr("whole warps"));
  EXPECT_THAT(message("BlockLu<OwnComplex<T>, 40>"), HasSubstr("For complex lanes, use WarpLu"));
  EXPECT_THAT(message("Pattern<129>"), HasSubstr("use lanewise::LinearSolver"));
  EXPECT_THAT(message("SparseLu<T, Pattern<2>().remove(1, 1)>"), HasSubstr("structurally singular"));
  EXPECT_THAT(message("SparseLu<T, Pattern<2>().add(0, 2)>"), HasSubstr("lies_outside_the_pattern"));
  EXPECT_THAT(message("SparseLu<T, [] { Pattern<40> full; for (int k = 0; k < 1600; ++k) full.add(k / 40, k "
                      "% 40); return full; }()>"),
              HasSubstr("fills in too much"));
}

class NvrtcOnGpu : public testing::Test {
  void SetUp() override { need_gpu(); }
};

TEST_F(NvrtcOnGpu, gpu_Threads) {
  check_with_nvrtc({1, false, false, {}}, "ThreadLu<T, 1>", 32);
  check_with_nvrtc({8, true, false, {}}, "ThreadLu<T, 8>", 64);
  check_with_nvrtc({4, false, false, [](int row, int column) { return kShifted.has(row, column); }},
                   "SparseLu<T, kShifted>", 32);
}

TEST_F(NvrtcOnGpu, gpu_SmallestAndLargestWarps) {
  check_with_nvrtc({1, false, false, {}}, "WarpLu<T, 1>", 32);
  check_with_nvrtc({4, false, false, {}}, "WarpLu<T, 4>", 32);
  check_with_nvrtc({32, false, false, {}}, "WarpLu<T, 32>", 96);
}

TEST_F(NvrtcOnGpu, gpu_LargestComplexWarp) { check_with_nvrtc({32, false, true, {}}, "WarpLu<T, 32>", 64); }

TEST_F(NvrtcOnGpu, gpu_SmallestAndLargestBlocks) {
  check_with_nvrtc({1, false, false, {}}, "BlockLu<T, 1>", 32);
  check_with_nvrtc({168, false, false, {}}, "BlockLu<T, 168>", 128);
}

TEST_F(NvrtcOnGpu, gpu_BlocksWithPartsOfPanels) {
  check_with_nvrtc({12, false, false, {}}, "BlockLu<T, 12, 128>", 128);
  check_with_nvrtc({54, false, false, {}}, "BlockLu<T, 54>", 64);
}

TEST_F(NvrtcOnGpu, gpu_LargestBlockOfFloats) {
  check_with_nvrtc({240, true, false, {}}, "BlockLu<T, 240, 256>", 256);
}

}  // namespace
}  // namespace lanewise::kernel_test

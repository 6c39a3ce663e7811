// The automatic choice of a GPU backend, for each architecture and without any of them.
#include <gtest/gtest.h>

#include "dense/lu/cuda/choose.hpp"
#include "support/architectures.hpp"

namespace lanewise::detail {
namespace {

template <class T>
std::string_view chosen(const support::Architecture& gpu, Index n, Index lanes) {
  return cuda::choose(Problem::of<T>(n, lanes),
                      {.gpu = true, .shared_per_block = static_cast<std::size_t>(gpu.shared_kib) << 10});
}

TEST(GpuChoice, OurKernelsTakeEverySizeThatFitsThem) {
  for (const support::Architecture& gpu : support::kArchitectures) {
    for (Index n = 1; n <= 1024; ++n) {
      const auto expected = [n](Index largest_shared) {
        return n <= 32 ? "registers" : n <= largest_shared ? "shared" : "blocked";
      };
      for (const Index lanes : {1, 1'000'000}) {
        ASSERT_EQ(chosen<double>(gpu, n, lanes), expected(gpu.largest_double)) << gpu.name << ", n = " << n;
        // The crossovers were measured in double.
        ASSERT_EQ(chosen<float>(gpu, n, lanes), expected(std::min(gpu.largest_float, 168)))
            << gpu.name << ", n = " << n;
        ASSERT_EQ(chosen<Complex<double>>(gpu, n, lanes), expected(0)) << gpu.name << ", n = " << n;
      }
    }
  }
}

TEST(GpuChoice, LargerLanesGoToTheLibraryThatSuitsTheirCount) {
  for (const support::Architecture& gpu : support::kArchitectures) {
    EXPECT_EQ(chosen<double>(gpu, 1025, 2), "cusolver");
    EXPECT_EQ(chosen<double>(gpu, 1025, 1000), "cublas");
    EXPECT_EQ(chosen<double>(gpu, 2048, 1000), "cusolver+cublas");
    EXPECT_EQ(chosen<double>(gpu, 100'000, 1000), "cusolver");
    EXPECT_EQ(chosen<Complex<float>>(gpu, 1025, 1000), "cusolver+cublas");  // cuBLAS must not factor these.
  }
}

}  // namespace
}  // namespace lanewise::detail

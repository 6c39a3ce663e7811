// The automatic choice of a CPU backend.
#include <lanewise/lanewise.hpp>

#include <gtest/gtest.h>

namespace lanewise {
namespace {

template <class T = double>
Description describe(Index n, Index lanes, int threads = 1, const Options& options = {}) {
  return make_solver<T>(Device::cpu(threads), options)->describe(Sparsity::dense(n), lanes);
}

TEST(CpuChoice, ManySmallLanesGoInPacks) {
  for (const Index n : {1, 3, 10, 22, 54, 101}) {
    EXPECT_EQ(describe(n, 1000).backend, "simd") << n;
    EXPECT_EQ(describe<float>(n, 100'000, 64).backend, "simd") << n;
  }
}

TEST(CpuChoice, FewOrLargeLanesGoOneByOne) {
  for (const Index n : {1, 3, 54, 1000}) EXPECT_EQ(describe(n, 1).backend, "tiled") << n;
  EXPECT_EQ(describe(200, 10'000).backend, "tiled");
  EXPECT_EQ(describe(101, 16, 16).backend, "tiled");  // Two packs would leave most threads idle.
}

template <class T>
void check_memory(Precision factors) {
  for (const Index n : {1, 2, 5, 9, 16, 33, 48, 54, 64, 101, 128, 129, 512}) {
    for (Index lanes = 1; lanes < 100'000; lanes += 1 + lanes / 2) {
      for (const int threads : {1, 2, 16, 128}) {
        const Description described = describe<T>(n, lanes, threads, {.factors = factors});
        const Index entry_bytes = factors == Precision::single && described.backend == "simd" ? 4 : sizeof(T);
        ASSERT_LE(described.bytes, 11 * lanes * (entry_bytes * n * n + 16 * n) / 10 + (256 << 10))
            << described.backend << ": n = " << n << ", " << lanes << " lanes, " << threads << " threads";
      }
    }
  }
}

TEST(CpuChoice, MemoryStaysNearTheFactorsAtAnyShape) {
  check_memory<double>(Precision::working);
  check_memory<double>(Precision::single);
  check_memory<float>(Precision::working);
}

}  // namespace
}  // namespace lanewise

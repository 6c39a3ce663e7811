// Partial pivoting fails a lane that growth has ruined, and no other.
#include <bit>
#include <cmath>

#include "conformance.hpp"

namespace lanewise::conformance {
namespace {

/// Puts Wilkinson's matrix of size m, whose last column nearly doubles in each step, at the start of a lane.
template <class T>
void put_wilkinson(Systems<T>& systems, Index lane, Index m) {
  for (Index i = 0; i < systems.n; ++i) {
    for (Index j = 0; j < systems.n; ++j) {
      systems.entry(lane, i, j) = i == j || (i < m && j == m - 1) ? 1 : i < m && j < i ? T(-0.99) : 0;
    }
  }
}

class Growth : public Conformance {
 protected:
  /// Lanes 1 to 4 hold the ruinous size m in several disguises, and lane 5 a size that is still harmless.
  template <class T>
  static void check(Index n, Index m, Index harmless, const Options& options, double tolerance) {
    auto systems = support::random_systems<T>(n, 7);
    for (const Index lane : {1, 2, 3, 4, 6}) put_wilkinson(systems, lane, m);
    put_wilkinson(systems, 5, harmless);
    for (Index i = 0; i < n; ++i) systems.entry(2, i, m - 1) *= T(0x1p-80);
    for (Index j = 0; j < n; ++j) systems.entry(3, m - 1, j) *= T(0x1p-80);  // Now no pivot shows the growth.
    systems.entry(4, n - 1, n - 1) = n > m ? T(0x1p100) : 1;

    for (const bool transposed : {false, true}) {
      const auto solution = run(systems, options, transposed);
      EXPECT_TRUE(solves(systems, solution, transposed, tolerance));
      for (Index lane = 0; lane < 7; ++lane) {
        const bool ruined = lane != 0 && lane != 5;
        EXPECT_EQ(solution.status[lane].reason, ruined ? Reason::unstable : Reason::none)
            << "n = " << n << ", lane " << lane;
        EXPECT_EQ(solution.status[lane].position, ruined ? m - 1 : -1) << "n = " << n << ", lane " << lane;
      }
    }
  }
};
LANEWISE_ON_EVERY_BACKEND(Growth);

TEST_P(Growth, InDouble) {
  for (const Index n : supported({40, 64, 65, 101, 160, 300})) {
    for (const Pivoting pivoting : {Pivoting::partial, Pivoting::diagonal_first}) {
      check<double>(n, std::min<Index>(n, 70), 32, {.pivoting = pivoting}, 1e-6);
    }
  }
}

TEST_P(Growth, InFloat) {
  for (const Index n : supported<float>({16, 25, 32, 33, 101}))
    check<float>(n, std::min<Index>(n, 35), 10, {}, 1e-4);
}

TEST_P(Growth, InSingleFactors) {
  if (!promise(24, 7).single) GTEST_SKIP() << "the backend keeps working precision";
  for (const Index n : supported({14, 24, 32, 54})) {
    if (promise(n, 7).single)
      check<double>(n, std::min<Index>(n, 24), 8, {.factors = Precision::single}, 2e-4);
  }
}

TEST_P(Growth, AHadamardMatrixGrowsByNAndIsSolved) {
  for (const Index n : supported<float>({32, 128})) {
    auto systems = support::random_systems<float>(n, 1);
    for (unsigned k = 0; k < n * n; ++k)
      systems.a[k] = std::popcount(static_cast<unsigned>(k % n & k / n)) % 2 ? -1 : 1;
    EXPECT_TRUE(solves_all(systems, run(systems)));
  }
}

}  // namespace
}  // namespace lanewise::conformance

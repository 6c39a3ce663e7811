// Batches past the limits of grids and of 32-bit offsets, and the memory that they take.
#include <algorithm>
#include <cmath>

#include "conformance.hpp"
#include "support/counting_allocator.hpp"

namespace lanewise::conformance {
namespace {

class Scale : public Conformance {};
LANEWISE_ON_EVERY_BACKEND(Scale);

TEST_P(Scale, PastGridLimits) {
  if (loops_over_lanes()) GTEST_SKIP() << "a library call for each lane would take minutes";
  const auto one = from_rows({kG}, {7, 6, 10});
  for (const Index lanes : {65'535, 65'536, 65'537, 262'144}) {
    Systems<double> systems{.n = 3, .lanes = lanes};
    for (Index lane = 0; lane < lanes; ++lane) {
      systems.a.insert(systems.a.end(), one.a.begin(), one.a.end());
      for (const double value : one.b) systems.b.push_back(static_cast<double>(lane + 1) * value);
    }
    const auto solution = run(systems);
    EXPECT_TRUE(solution.report.ok());
    for (Index k = 0; k < 3 * lanes; ++k) {
      const Index expected = (k / 3 + 1) * (k % 3 + 1);
      ASSERT_NEAR(solution.x[k] / static_cast<double>(expected), 1, 1e-14)
          << k << " of " << lanes << " lanes";
    }
  }
}

// With n = 32, these lane counts pass 2^31 bytes, 2^32 bytes and 2^31 entries.
TEST_P(Scale, Past32BitOffsets) {
  if (loops_over_lanes()) GTEST_SKIP() << "a library call for each lane would take minutes";
  if (GetParam().backend == "auto") GTEST_SKIP() << "the backend that it picks is tested by name";
  constexpr Index kN = 32;
  constexpr Index kPeriod = 7;
  std::vector<Index> counts{262'145, 524'289};
  if (GetParam().gpu) counts.push_back(2'097'153);

  Systems<double> period{kN, kPeriod, std::vector(kPeriod * kN * kN, 0.0), {}};
  for (Index k = 0; k < kPeriod * kN; ++k) {
    const Index lane = k / kN;
    period.b.push_back(period.entry(lane, k % kN, k % kN) = static_cast<double>(2 + lane));
  }
  for (const Index lanes : counts) {
    try {
      const Buffer<double> a = support::tile(device(), period.a, lanes * kN * kN);
      Buffer<double> b = support::tile(device(), period.b, lanes * kN);
      const auto lu = solver();
      lu->set_sparsity(Sparsity::dense(kN), lanes);
      lu->set_linearisation(contiguous(a.data(), lanes, kN * kN));
      lu->solve_in_place(contiguous(b.data(), lanes, kN));
      EXPECT_TRUE(lu->check().ok());
      EXPECT_TRUE(std::ranges::all_of(b.to_host(), [](double x) { return std::abs(x - 1) < 1e-15; }))
          << lanes;
    } catch (const OutOfMemory& error) {
      GTEST_SKIP() << error.what();
    }
  }
}

TEST_P(Scale, MemoryIsAsDescribedAndNearTheFactors) {
  const auto allocator = std::make_shared<support::CountingAllocator>(device());
  const bool vendor = GetParam().backend.starts_with("cu");
  for (const Precision factors : {Precision::working, Precision::single}) {
    for (const Index n : sample_sizes()) {
      const Index lanes = n > 64 ? 256 : 1024;
      const auto lu = solver({.factors = factors}, device().with_allocator(allocator));
      const Description described = lu->describe(Sparsity::dense(n), lanes);
      EXPECT_EQ(allocator->held, 0);
      lu->set_sparsity(Sparsity::dense(n), lanes);
      EXPECT_EQ(allocator->held, described.bytes);
      EXPECT_EQ(lu->backend(), described.backend);

      const Index entry_bytes =
          factors == Precision::single && promise(n, lanes, {.factors = factors}).single ? 4 : 8;
      const bool padding_doubles_it = GetParam().backend == "blocked" && n == 1;
      if (!vendor && !padding_doubles_it) {
        EXPECT_LE(10 * described.bytes, 11 * lanes * (entry_bytes * n * n + 16 * n)) << "n = " << n;
      }
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

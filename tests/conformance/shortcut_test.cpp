// Pivoting::diagonal_first and Precision::single are safe on any matrix.
#include <algorithm>
#include <cmath>

#include "conformance.hpp"

namespace lanewise::conformance {
namespace {

const Options kDiagonalFirst{.pivoting = Pivoting::diagonal_first};
const Options kSingle{.factors = Precision::single};

class Shortcuts : public Conformance {
 protected:
  /// Solves with diagonal_first. Where the backend has it, exactly the lanes in `hard` must fall back.
  template <class T>
  static void expect_fallbacks(const Systems<T>& systems, const std::vector<Index>& hard) {
    const auto solution = run(systems, kDiagonalFirst);
    EXPECT_TRUE(solves_all(systems, solution));
    std::vector<Index> fell_back;
    for (Index lane = 0; lane < systems.lanes; ++lane) {
      if (solution.status[lane].fell_back) fell_back.push_back(lane);
    }
    EXPECT_EQ(fell_back, promise<T>(systems.n, systems.lanes).diagonal_first ? hard : std::vector<Index>{})
        << "n = " << systems.n;
    EXPECT_EQ(solution.report.fell_back, std::ssize(fell_back));
  }

  /// Makes rows and columns i and i + 1 of a lane need a row exchange.
  template <class T>
  static void weaken(Systems<T>& systems, Index lane, Index i, T pivot) {
    for (Index j = 0; j < i; ++j) systems.entry(lane, i, j) = 0;
    systems.entry(lane, i + 1, i) = systems.entry(lane, i, i + 1) = static_cast<T>(2 * systems.n);
    systems.entry(lane, i, i) = pivot;
  }

  template <class T>
  static void check_weak_pivots() {
    for (const Index n : sample_sizes<T>()) {
      if (n == 1) continue;
      auto systems = support::dominant_systems<T>(n, 6);
      expect_fallbacks(systems, {});
      weaken<T>(systems, 1, 0, 0);
      weaken<T>(systems, 2, n / 2, 0x1p-20);
      weaken<T>(systems, 5, n - 2, 0x1p-40);
      expect_fallbacks(systems, {1, 2, 5});
    }
  }
};
LANEWISE_ON_EVERY_BACKEND(Shortcuts);

TEST_P(Shortcuts, AreThoseOfTheManual) {
  const auto both = solver({.pivoting = Pivoting::diagonal_first, .factors = Precision::single});
  for (const Index n : sample_sizes()) {
    const Description described = both->describe(Sparsity::dense(n), 1000);
    EXPECT_EQ(described.pivoting == Pivoting::diagonal_first, promise(n, 1000).diagonal_first) << n;
    EXPECT_EQ(described.factors == Precision::single, promise(n, 1000).single) << n;
  }
}

TEST_P(Shortcuts, WeakPivotsFallBackInDouble) { check_weak_pivots<double>(); }
TEST_P(Shortcuts, WeakPivotsFallBackInFloat) { check_weak_pivots<float>(); }

TEST_P(Shortcuts, DiagonalPivotsServeEverySize) {
  for (Index n = 2; n <= 192; n += n < 66 ? 1 : 7) {
    if (supported({n}).empty()) break;
    expect_fallbacks(support::dominant_systems<double>(n, 2), {});
  }
}

TEST_P(Shortcuts, AFewHardLanesInALargeBatch) {
  if (loops_over_lanes()) GTEST_SKIP() << "a library call for each lane would take too long";
  auto systems = support::dominant_systems<double>(9, 3077);
  const std::vector<Index> hard{0, 1, 2, 1500, 3076};
  for (const Index lane : hard) weaken(systems, lane, 7, 1e-9);
  expect_fallbacks(systems, hard);
}

TEST_P(Shortcuts, EveryLaneFallsBackAtAnyScale) {
  for (const Index n : supported({3, 22, 54, 101})) {
    for (const int exponent : {-700, 0, 700}) {
      auto systems = support::dominant_systems<double>(n, 3);
      for (Index lane = 0; lane < 3; ++lane) weaken(systems, lane, lane % 2, 1e-9);
      for (double& value : systems.a) value = std::ldexp(value, exponent);
      expect_fallbacks(systems, {0, 1, 2});
    }
  }
}

TEST_P(Shortcuts, GrowthOffTheDiagonalFallsBack) {
  // Diagonal pivots leave every diagonal entry as it was, but swamp entry (1, 2).
  expect_fallbacks(from_rows({{{1e-12, 0, 1}, {1, 1, 0.3}, {0, 0, 1}}}, {1 + 1e-12, 2.3, 1}), {0});
}

TEST_P(Shortcuts, GrowthBehindALargeRowFallsBack) {
  // The last row hides the growth from any norm.
  const auto systems = from_rows({{{1e-12, 1, 0}, {1, 1, 0}, {0, 0, 1e30}}}, {2 + 1e-12, 3, 3e30});
  expect_fallbacks(systems, {0});
  EXPECT_THAT(run(systems, kDiagonalFirst).x, near({1, 2, 3}));
}

TEST_P(Shortcuts, RandomMatricesStayBackwardStable) {
  for (const Index n : sample_sizes()) {
    const auto systems = support::random_systems<double>(n, ragged_lanes(n));
    EXPECT_TRUE(solves_all(systems, run(systems, kDiagonalFirst), false, 1e-13));
  }
}

TEST_P(Shortcuts, MassMatrixWithAlgebraicRows) {
  for (const Index n : supported({4, 22, 54})) {
    // The last unknown is absent from its own constraint, as in a DAE of index 2.
    auto jacobian = support::random_systems<double>(n, 2);
    for (Index lane = 0; lane < 2; ++lane) jacobian.entry(lane, n - 1, n - 1) = 0;
    std::vector mass(n * n, 0.0);
    for (Index i = 0; i < n - 2; ++i) mass[i * n + i] = 1e-9;
    auto formed = jacobian;
    for (Index k = 0; k < 2 * n * n; ++k) formed.a[k] = mass[k % (n * n)] - 0x1p-36 * formed.a[k];

    const Buffer<double> j = upload(jacobian.a);
    const Buffer<double> m = upload(mass);
    const auto lu = solver(kDiagonalFirst);
    lu->set_sparsity(Sparsity::dense(n), 2);
    lu->set_linearisation(
        Shifted<double>{contiguous(j.data(), 2, n * n), 0x1p-36, {}, repeated(m.data(), 2, n * n)});
    EXPECT_TRUE(solves_all(formed, finish(*lu, formed)));
  }
}

TEST_P(Shortcuts, SingleFactorsAtAnyScale) {
  for (const Index n : sample_sizes()) {
    auto systems = support::random_systems<double>(n, ragged_lanes(n), n % 2 ? 1 : 3);
    for (Index k = 0; k < std::ssize(systems.a); ++k) {
      systems.a[k] = std::ldexp(systems.a[k], static_cast<int>(k / (n * n) % 3 - 1) * 900);
    }
    for (const bool transposed : {false, true}) {
      EXPECT_TRUE(solves_all(systems, run(systems, kSingle, transposed), transposed, 4e-6));
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

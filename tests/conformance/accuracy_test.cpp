// Good lanes get right answers, and the same bits every time.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance.hpp"
#include "support/kinetics.hpp"
#include "support/oracle.hpp"

namespace lanewise::conformance {
namespace {

class Accuracy : public Conformance {
 protected:
  template <class T>
  static void check_every_size() {
    std::vector<Index> sizes(66);
    std::iota(sizes.begin(), sizes.end(), 1);
    sizes.insert(sizes.end(),
                 {79, 80, 81, 89, 95, 96, 97, 112, 127, 128, 129, 159, 160, 161, 165, 170, 192, 193, 257});
    for (const Index n : supported<T>(sizes)) {
      const auto systems = support::random_systems<T>(n, ragged_lanes(n));
      const auto lu = solver<T>();
      lu->set_sparsity(Sparsity::dense(n), systems.lanes);
      const Buffer<T> a = upload(systems.a);
      lu->set_linearisation(contiguous(a.data(), systems.lanes, n * n));
      EXPECT_TRUE(solves_all(systems, finish(*lu, systems)));
      EXPECT_TRUE(solves_all(systems, finish(*lu, systems, true), true)) << "transposed";
      EXPECT_TRUE(a.to_host() == systems.a) << "the input changed";
    }
  }

  /// Multiplies each lane, or each of its columns, by a power of two up to 2^±`exponent`. Powers of two
  /// change no rounding, so the solution must be the unscaled one, scaled back.
  template <class T>
  static void check_scaling(int exponent, bool by_column) {
    for (const Index n : sample_sizes<T>()) {
      const auto plain = support::random_systems<T>(n, 3);
      const auto power = [&](Index lane, Index column) {
        return static_cast<int>((lane + (by_column ? column : 0)) % 3 - 1) * exponent;
      };
      auto scaled = plain;
      for (Index k = 0; k < std::ssize(scaled.a); ++k) {
        scaled.a[k] = std::ldexp(scaled.a[k], power(k / (n * n), k / n % n));
      }
      auto solution = run(scaled);
      for (Index k = 0; k < std::ssize(solution.x); ++k) {
        solution.x[k] = std::ldexp(solution.x[k], power(k / n, k % n));
      }
      EXPECT_TRUE(solves_all(plain, solution)) << "exponent " << exponent << ", by column " << by_column;
    }
  }
};
LANEWISE_ON_EVERY_BACKEND(Accuracy);

TEST_P(Accuracy, EverySizeInDouble) { check_every_size<double>(); }
TEST_P(Accuracy, EverySizeInFloat) { check_every_size<float>(); }

TEST_P(Accuracy, SizesAndScalarsAreThoseOfTheManual) {
  const auto check_limit = []<class T>(T /*scalar*/) {
    const Index largest = promise_of(GetParam().backend, sizeof(T)).largest_n;
    EXPECT_NO_THROW((void)solver<T>()->describe(Sparsity::dense(std::min<Index>(largest, 5000)), 1));
    if (largest > 5000) return;
    EXPECT_THAT([&] { (void)solver<T>()->describe(Sparsity::dense(largest + 1), 1); },
                refuses("stops at " + std::to_string(largest)));
  };
  check_limit(0.0);
  check_limit(0.0F);
  if (promise_of(GetParam().backend).complex) {
    EXPECT_NO_THROW((void)solver<std::complex<double>>());
  } else {
    EXPECT_THAT([] { (void)solver<std::complex<double>>(); }, refuses("for complex lanes"));
  }
}

TEST_P(Accuracy, TheBackendsAreThoseOfTheManual) {
  const std::vector<std::string> on_cpu{"eigen", "simd", "tiled"};
  const std::vector<std::string> on_gpu{"registers", "shared",          "blocked",        "cublas",
                                        "cusolver",  "cublas+cusolver", "cusolver+cublas"};
  EXPECT_EQ(backend_names(device()), GetParam().gpu ? on_gpu : on_cpu);
}

TEST_P(Accuracy, LargeSizes) {
  if (supported({512}).empty()) GTEST_SKIP() << "the backend is for small lanes";
  for (const Index n : supported({512, 531, 1024, 1030})) {
    const auto systems = support::random_systems<double>(n, 2);
    EXPECT_TRUE(solves_all(systems, run(systems)));
  }
  for (const Index n : supported<float>({531})) {
    const auto systems = support::random_systems<float>(n, 2);
    EXPECT_TRUE(solves_all(systems, run(systems, {}, true), true));
  }
}

TEST_P(Accuracy, RaggedLaneCounts) {
  for (const Index n : {2, 5, 10, 20}) {
    for (const Index lanes : {1, 2, 7, 31, 32, 33, 129, 257}) {
      if (lanes > 33 && loops_over_lanes()) continue;
      const auto systems = support::random_systems<double>(n, lanes);
      EXPECT_TRUE(solves_all(systems, run(systems))) << lanes << " lanes";
    }
  }
}

TEST_P(Accuracy, ClosedForms) {
  EXPECT_THAT(run(from_rows({kG}, {7, 6, 10})).x, near({1, 2, 3}));
  EXPECT_THAT(run(from_rows({kG}, {11, 4, 10}), {}, true).x, near({1, 2, 3}));
  for (const Pivoting pivoting : {Pivoting::partial, Pivoting::diagonal_first}) {
    EXPECT_THAT(run(from_rows({{{0, 4}, {-2, 0}}}, {8, -6}), {.pivoting = pivoting}).x, near({3, 2}));
    EXPECT_THAT(run(from_rows({{{0x1p-60, 1}, {2, 3}}}, {2, 8}), {.pivoting = pivoting}).x, near({1, 2}));
  }
}

TEST_P(Accuracy, EveryPivotIsOffTheDiagonal) {
  for (const Index n : sample_sizes()) {
    auto systems = support::random_systems<double>(n, 3);
    for (double& value : systems.a) value *= 1e-18;
    for (Index i = 0; i < n; ++i) {
      systems.entry(0, n - 1 - i, i) = 1;
      systems.entry(1, (i + 1) % n, i) = -2;
      systems.entry(2, i, (i + 1) % n) = 3;
    }
    EXPECT_TRUE(solves_all(systems, run(systems)));
  }
}

TEST_P(Accuracy, ExtremeScales) {
  for (const bool by_column : {false, true}) {
    check_scaling<double>(960, by_column);
    check_scaling<float>(90, by_column);
  }
}

TEST_P(Accuracy, KineticsJacobians) {
  for (const char* name : {"h2o2", "gri30", "dodecane"}) {
    const support::Kinetics set = support::load_kinetics(name);
    const auto& [n, lanes, newton, rhs] = set.newton;
    if (supported({n}).empty()) continue;
    const Buffer<double> jacobians = upload(set.jacobians);
    const Buffer<double> gammas = upload(set.gammas);

    for (const Pivoting pivoting : {Pivoting::partial, Pivoting::diagonal_first}) {
      for (const Precision factors : {Precision::working, Precision::single}) {
        const auto lu = solver({.pivoting = pivoting, .factors = factors});
        lu->set_sparsity(Sparsity::dense(n), lanes);
        lu->set_linearisation(Shifted<double>{.jacobian = contiguous(jacobians.data(), lanes, n * n),
                                              .lane_gamma = contiguous(gammas.data(), lanes, 1)});
        const auto solution = finish(*lu, set.newton);
        EXPECT_EQ(solution.report.failed, 0) << name;
        EXPECT_EQ(solution.report.fell_back, 0) << name;
        // These are too badly scaled for a backward error to say anything.
        for (Index lane = 0; lane < lanes; ++lane) {
          const auto part = [&](const std::vector<double>& all) {
            return std::span(all).subspan(lane * set.newton.n, set.newton.n);
          };
          EXPECT_LT(
              support::forward_error(set.newton.matrix(lane), part(rhs), part(solution.x), part(set.weights)),
              factors == Precision::single ? 2e-4 : 1e-10)
              << name << ", lane " << lane;
        }
      }
    }
  }
}

TEST_P(Accuracy, BitsDependOnNeitherNeighboursNorRun) {
  const Index lanes = loops_over_lanes() ? 40 : 1000;
  for (const Index n : supported({11, 54})) {
    auto systems = support::random_systems<double>(n, lanes);
    const std::vector<Index> copies{31, 32, lanes - 1};
    for (const Index lane : copies) {
      std::copy_n(systems.a.begin(), n * n, systems.a.begin() + lane * n * n);
      std::copy_n(systems.b.begin(), n, systems.b.begin() + lane * n);
    }
    for (const bool transposed : {false, true}) {
      const std::vector<double> x = run(systems, {}, transposed).x;
      for (const Index lane : copies) {
        EXPECT_TRUE(std::equal(x.begin(), x.begin() + n, x.begin() + lane * n))
            << "n = " << n << ", lane " << lane;
      }
      for (int again = 1; again < 10; ++again)
        EXPECT_TRUE(run(systems, {}, transposed).x == x) << "n = " << n;
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

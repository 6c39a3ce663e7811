// Lanes whose trouble no single pivot shows.
#include <array>
#include <bit>
#include <cmath>

#include "dense/spectrum/jacobi.hpp"
#include "families.hpp"
#include "fixture.hpp"

namespace lanewise::conformance {
namespace {

class Degenerate : public PlanFixture {};
LANEWISE_ON_BOTH_DEVICES(Degenerate, "auto");

TEST_P(Degenerate, QrFailsEveryLaneWithARowOfZeros) {
  for (const Index n : {3, 10, 30, 70}) {
    const Index lanes = 30'000 / (n * n) + 20;
    auto systems = support::random_systems<double>(n, lanes);
    for (Index k = 0; k < lanes * n; ++k) systems.entry(k / n, k / n % n, k % n) = 0;
    EXPECT_EQ(run(systems, {.method = Method::qr}).report.failed, lanes) << n;
    EXPECT_EQ(run(systems, {.method = Method::qr, .singularity_tolerance = 0}).report.failed, lanes) << n;
    const Buffer<double> a = upload(systems.a);
    Qr<double> plan(device(), n, n, lanes);
    plan.factor(contiguous(a.data(), lanes, n * n));
    EXPECT_EQ(plan.check().failed, lanes) << n;
  }
}

TEST_P(Degenerate, DependenceBehindASmallColumn) {
  for_each_scalar([]<class T>() {
    for (const Index rows : {5, 100}) {
      // Years, and the same years counted from 2000. In the other lanes the last column is independent.
      std::vector lanes(3, Wide(rows, 3));
      for (Index i = 0; i < rows; ++i) {
        const int year = std::array{1993, 2010, 2001, 2014, 2004}[i % 5];
        for (Wide& a : lanes) {
          a(i, 0) = 1;
          a(i, 1) = year;
          a(i, 2) = &a == lanes.data() ? year - 2000 : (year - 2000) * (year - 2000);
        }
        lanes[2](i, 2) *= 0x1p-60L;
      }
      Qr<T> plan(device(), rows, 3, 3);
      plan.factor(Placed<T>(device(), lanes).view);
      EXPECT_EQ(reasons(plan), (std::vector{Reason::rank_deficient, Reason::none, Reason::none})) << rows;
      EXPECT_EQ(plan.check().position, 2);
    }
  });
}

TEST_P(Degenerate, TheDifferenceOfTwoLongColumnsAnywhere) {
  for (const Index n : {4, 12, 40, 70}) {
    auto systems = support::random_systems<double>(n, 40);
    for (Index lane = 0; lane < 40; ++lane) {
      const Index last = 2 + lane % (n - 2);
      for (Index i = 0; i < n; ++i) {
        systems.entry(lane, i, 1) =
            systems.entry(lane, i, 0) + std::ldexp(systems.entry(lane, i, 1), -static_cast<int>(lane));
        systems.entry(lane, i, last) = systems.entry(lane, i, 1) - systems.entry(lane, i, 0);
      }
    }
    EXPECT_EQ(run(systems, {.method = Method::qr}).report.failed, 40) << n;
  }
}

TEST_P(Degenerate, AnInverseThatOverflowsIsNotFinite) {
  for_each_scalar([]<class T>() {
    for (const Index n : {2, 20, 40, 70}) {
      std::vector lanes(3, Wide::identity(n));
      lanes[1](0, 0) = lanes[1](n - 1, n - 1) =
          0.1L / std::sqrt(static_cast<long double>(std::numeric_limits<Real<T>>::max()));
      lanes[1](0, n - 1) = 1;
      const Placed<T> a(device(), lanes);
      Inverse<T> plan(device(), n, 3);
      plan.compute(a.view, a.view);
      EXPECT_EQ(reasons(plan), (std::vector{Reason::none, Reason::not_finite, Reason::none})) << n;
      EXPECT_TRUE(a.get()[1].is_all_nan());
      EXPECT_TRUE(agrees<T>(a.get()[2], Wide::identity(n), 1, 1));
    }
  });
}

// A library seldom fails, so the eigensolver that then takes over is also tried by itself.
TEST_P(Degenerate, TheSafeEigensolver) {
  if (GetParam().gpu) GTEST_SKIP() << "it is called directly, on the host";
  using Scalar = detail::Complex<double>;
  for (const Index n : {1, 2, 7, 40}) {
    for (const Family& family : hermitian_families(n, true)) {
      std::vector<Scalar> vectors(n * n);
      std::vector<double> values(n);
      const detail::dense::Jacobi<detail::OneThread, Scalar> jacobi{
          {}, static_cast<int>(n), vectors.data(), values.data()};
      EXPECT_TRUE(jacobi.decompose([&](Index i, Index j) {
        return std::bit_cast<Scalar>(std::complex<double>(family.matrix(i, j)));
      }));
      Wide v(n, n);
      std::ranges::transform(vectors, v.values.begin(),
                             [](Scalar entry) { return Number(entry.re, entry.im); });
      EXPECT_TRUE(agrees<double>(v.adjoint() * v, Wide::identity(n), 1, 8 * n)) << family.name;
      EXPECT_TRUE(agrees<double>(family.matrix * v, v * Wide::diagonal({values.begin(), values.end()}),
                                 family.matrix.norm(), 16 * n))
          << family.name;
      EXPECT_TRUE(std::ranges::is_sorted(values));
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

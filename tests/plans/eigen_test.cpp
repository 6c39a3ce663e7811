#include <algorithm>
#include <numbers>

#include "fixture.hpp"

namespace lanewise::conformance {
namespace {

using Spectrum = std::vector<long double>;

Wide column(const Spectrum& values) {
  Wide result(std::ssize(values), 1);
  std::ranges::copy(values, result.values.begin());
  return result;
}

class Spectra : public PlanFixture {
 protected:
  /// Makes a lane of each ascending spectrum, with NaN wherever the plan must not read.
  template <class T>
  static void expect_to_find(const std::vector<Spectrum>& spectra, Triangle triangle) {
    const Index lanes = std::ssize(spectra), n = std::ssize(spectra[0]);
    std::vector<Wide> whole, halves;
    for (Index lane = 0; lane < lanes; ++lane) {
      const Wide basis = Wide::unitary(n, kComplex<T>, lane);
      Wide& half =
          halves.emplace_back(whole.emplace_back(basis * Wide::diagonal(spectra[lane]) * basis.adjoint()));
      for (Index j = 0; j < n; ++j) {
        half(j, j).imag(kNan);
        for (Index i = 0; i < j; ++i) (triangle == Triangle::lower ? half(i, j) : half(j, i)) = kNan;
      }
    }
    const Placed<T> a(device(), halves, n % 2 == 0), found_vectors(device(), lanes, n, n, n % 2 == 1);
    const Placed<Real<T>> found(device(), lanes, n, 1, true), found_alone(device(), lanes, n, 1);
    SymmetricEigen<T> plan(device(), n, lanes, triangle);
    plan.compute(a.view, found_alone.view);
    plan.compute(a.view, found.view, found_vectors.view);
    ASSERT_TRUE(plan.check().ok());

    const std::vector<Wide> values = found.get(), alone = found_alone.get(), v = found_vectors.get();
    for (Index lane = 0; lane < lanes; ++lane) {
      const long double size = whole[lane].norm();
      EXPECT_TRUE(agrees<T>(values[lane], column(spectra[lane]), size, 4 * n + 8));
      EXPECT_TRUE(agrees<T>(alone[lane], column(spectra[lane]), size, 4 * n + 8));
      EXPECT_TRUE(std::ranges::is_sorted(values[lane].values, {}, [](Number value) { return value.real(); }));
      EXPECT_TRUE(agrees<T>(v[lane].adjoint() * v[lane], Wide::identity(n), 1, 16 * n));
      EXPECT_TRUE(agrees<T>(whole[lane] * v[lane], v[lane] * Wide::diagonal(spectra[lane]), size, 16 * n));
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(Spectra, "auto");

TEST_P(Spectra, AreFoundWhetherSpreadRepeatedOrGraded) {
  for_each_scalar([]<class T>() {
    for (const Index n : {1, 2, 3, 8, 32, 33, 70}) {
      std::vector<Spectrum> spectra(4);
      for (Index k = 0; k < n; ++k) {
        spectra[0].push_back(k - 0.3L * n);
        spectra[1].push_back(k < n / 2 ? -1 : 2);
        spectra[2].push_back(std::pow(0.3L, n - k));
        spectra[3].push_back(0);
      }
      expect_to_find<T>(spectra, n % 3 == 2 ? Triangle::upper : Triangle::lower);
    }
  });
}

TEST_P(Spectra, SurviveExtremeScales) {
  for_each_scalar([]<class T>() {
    std::vector<Spectrum> spectra;
    for (const long double scale : extreme_scales<T>())
      spectra.push_back({-scale, scale / 2, scale, 3 * scale});
    expect_to_find<T>(spectra, Triangle::upper);
  });
}

TEST_P(Spectra, MatchTheClosedFormInManyLanesBesideBadOnes) {
  Wide second_difference(3, 3);
  second_difference.values = {2, -1, 0, -1, 2, -1, 0, -1, 2};
  std::vector<Wide> lanes;
  lanes.reserve(kManyLanes);
  for (Index lane = 0; lane < kManyLanes; ++lane) lanes.push_back((1.0L + lane) * second_difference);
  lanes[7](2, 1) = kNan;
  lanes[69'000] = 8e307L * second_difference;  // Its largest value overflows.
  const Placed<double> a(device(), lanes), found(device(), kManyLanes, 3, 1);
  SymmetricEigen<double> plan(device(), 3, kManyLanes);
  plan.compute(a.view, found.view, a.view);
  const Report report = plan.check();
  EXPECT_EQ(std::tuple(report.failed, report.first_lane, report.reason, report.position),
            std::tuple(2, 7, Reason::not_finite, 1));

  const Wide exact =
      column({2 - std::numbers::sqrt2_v<long double>, 2, 2 + std::numbers::sqrt2_v<long double>});
  const std::vector<Wide> values = found.get(), vectors = a.get();
  for (Index lane = 0; lane < kManyLanes; ++lane) {
    if (lane == 7 || lane == 69'000) {
      ASSERT_TRUE(values[lane].is_all_nan() && vectors[lane].is_all_nan());
    } else {
      ASSERT_TRUE(agrees<double>(values[lane], (1.0L + lane) * exact, 4.0L * (1 + lane), 20));
    }
  }
}

TEST_P(Spectra, RefuseMisuse) {
  const Placed<double> a(device(), 2, 2, 2);
  SymmetricEigen<double> plan(device(), 2, 2);
  EXPECT_THAT([&] { plan.compute(a.view, a.view); }, refuses("values.entries is 4, expected 2"));
  const Placed<double> vectors(device(), 2, 2, 2);
  EXPECT_THAT([&] { plan.compute(a.view, contiguous(vectors.view.data, 2, 2), vectors.view); },
              refuses("values and vectors overlap"));
  EXPECT_THAT([&] { plan.compute(a.view, contiguous(a.view.data, 2, 2), vectors.view); },
              refuses("a and values overlap"));
}

}  // namespace
}  // namespace lanewise::conformance

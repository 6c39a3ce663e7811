#include "fixture.hpp"

namespace lanewise::conformance {
namespace {

class Inverses : public PlanFixture {};
LANEWISE_ON_BOTH_DEVICES(Inverses, "auto");

TEST_P(Inverses, HaveSmallResidualsInEitherLayout) {
  for_each_scalar([]<class T>() {
    for (const Index n : {1, 2, 3, 4, 5, 8, 13, 16, 17, 32, 33, 64, 65, 130}) {
      const Index lanes = n > 33 ? 2 : 19;
      const Placed<T> a(device(), random_lanes<T>(lanes, n, n), n % 2 == 0);
      const std::vector<Wide> before = a.get();
      const Placed<T> x(device(), lanes, n, n, n % 3 == 1);
      Inverse<T> plan(device(), n, lanes);
      plan.compute(a.view, x.view);
      ASSERT_TRUE(plan.check().ok());
      const std::vector<Wide> inverses = x.get(), after = a.get();
      for (Index lane = 0; lane < lanes; ++lane) {
        EXPECT_EQ(after[lane].values, before[lane].values);
        EXPECT_TRUE(agrees<T>(before[lane] * inverses[lane], Wide::identity(n),
                              before[lane].norm() * inverses[lane].norm(), 4));
      }
    }
  });
}

TEST_P(Inverses, MatchTheClosedFormOfTheHilbertMatrixInPlace) {
  Wide hilbert(4, 4), expected(4, 4);
  expected.values = {16,  -120,  240,  -140,  -120, 1200, -2700, 1680,
                     240, -2700, 6480, -4200, -140, 1680, -4200, 2800};
  for (Index k = 0; k < 16; ++k)
    hilbert.values[k] = 1.0L / (k / 4 + k % 4 + 1);  // NOLINT(bugprone-integer-division)
  const Placed<double> a(device(), {hilbert});
  Inverse<double>(device(), 4, 1).compute(a.view, a.view);
  EXPECT_TRUE(agrees<double>(a.get()[0], expected, expected.norm(), 15'514));  // Its condition number.
}

TEST_P(Inverses, KeepBadLanesApartAmongMany) {
  for_each_scalar([]<class T>() {
    std::vector<Wide> lanes;
    lanes.reserve(kManyLanes);
    for (Index lane = 0; lane < kManyLanes; ++lane) lanes.push_back(Wide::diagonal({1.0L + lane, 2}));
    lanes[5](1, 1) = 0;
    lanes[66'000](0, 1) = kNan;
    const Placed<T> a(device(), lanes), x(device(), kManyLanes, 2, 2);
    Inverse<T> plan(device(), 2, kManyLanes);
    plan.compute(a.view, x.view);
    EXPECT_EQ(plan.check().failed, 2);
    EXPECT_EQ(reasons(plan)[5], Reason::singular);
    EXPECT_EQ(reasons(plan)[66'000], Reason::not_finite);
    const std::vector<Wide> inverses = x.get();
    for (Index lane = 0; lane < kManyLanes; ++lane) {
      if (lane == 5 || lane == 66'000) {
        ASSERT_TRUE(inverses[lane].is_all_nan());
      } else {
        ASSERT_TRUE(agrees<T>(lanes[lane] * inverses[lane], Wide::identity(2), 1, 4));
      }
    }
  });
}

TEST_P(Inverses, RefuseMisuse) {
  EXPECT_THAT([] { Inverse<float>(device(), 0, 1); }, refuses("n is 0"));
  EXPECT_THAT([] { Inverse<float>(device(), 2, -1); }, refuses("lanes is -1"));
  EXPECT_THAT([] { Inverse<float>(device(), 1 << 30, 1 << 30); }, refuses<OutOfMemory>("address space"));
  const Placed<double> a(device(), {Wide::identity(2), Wide::identity(2)});
  Inverse<double> plan(device(), 2, 2);
  EXPECT_THAT([&] { plan.check(); }, refuses("check was called before"));
  EXPECT_THAT([&] { plan.compute(contiguous(a.view.data, 1, 4), a.view); }, refuses("a.lanes is 1"));
  EXPECT_THAT([&] { plan.compute(a.view, repeated(a.view.data, 2, 4)); }, refuses("inverse overlaps itself"));
  Inverse<double> moved = std::move(plan);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { plan.compute(a.view, a.view); }, refuses("moved from"));
  moved.compute(a.view, a.view);
  EXPECT_TRUE(moved.check().ok());
}

}  // namespace
}  // namespace lanewise::conformance

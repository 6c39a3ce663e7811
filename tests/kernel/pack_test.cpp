#include <lanewise/kernel.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

namespace lanewise::kernel_test {
namespace {

template <class P>
class Packs : public testing::Test {
 protected:
  using T = typename P::Scalar;
  using Limits = std::numeric_limits<T>;

  /// In units of the last place. Special values must match, and so must the sign of a zero.
  static long double error(T value, long double exact) {
    const auto rounded = static_cast<T>(exact);
    if (std::isnan(rounded) || std::isnan(value))
      return std::isnan(rounded) && std::isnan(value) ? 0 : INFINITY;
    if (value == rounded) return std::signbit(value) == std::signbit(rounded) ? 0 : INFINITY;
    if (std::isinf(rounded)) return INFINITY;
    return std::abs(value - exact) /
           (std::nextafter(std::abs(rounded), Limits::infinity()) - std::abs(rounded));
  }

  P uniform(double low, double high) {
    P pack;
    for (int lane = 0; lane < P::kWidth; ++lane)
      pack[lane] = std::uniform_real_distribution<T>(low, high)(engine_);
    return pack;
  }

  static void check(const P& x, const P& y) {
    const P exponential = math::exp(x), logarithm = math::log(x), power = math::pow(x, y),
            root = math::sqrt(x);
    for (int lane = 0; lane < P::kWidth; ++lane) {
      const long double wide = x[lane];
      ASSERT_LE(error(exponential[lane], std::exp(wide)), 1.5) << "exp " << wide;
      ASSERT_LE(error(logarithm[lane], std::log(wide)), 1.5) << "log " << wide;
      ASSERT_LE(error(root[lane], std::sqrt(wide)), 1) << "sqrt " << wide;
      ASSERT_LE(error(power[lane], std::pow(wide, y[lane])), 4) << "pow " << wide << " " << y[lane];
    }
  }

 private:
  std::mt19937 engine_{1};
};

using Widths = testing::Types<kernel::Pack<double, 2>, kernel::Pack<float, 4>, kernel::Pack<double, 8>>;
TYPED_TEST_SUITE(Packs, Widths, );

TYPED_TEST(Packs, OperatorsActOnEachLane) {
  const TypeParam a = this->uniform(-1, 1), b = this->uniform(-1, 1);
  const TypeParam chosen = math::select(a < b && !(a >= 0.5), 2 - a, -a / b);
  for (int lane = 0; lane < TypeParam::kWidth; ++lane) {
    EXPECT_EQ(chosen[lane], a[lane] < b[lane] && a[lane] < 0.5 ? 2 - a[lane] : -a[lane] / b[lane]);
    EXPECT_EQ(math::abs(a)[lane], std::abs(a[lane]));

    TypeParam one_nan = a;
    one_nan[lane] = NAN;
    EXPECT_TRUE(math::any(one_nan != a));
    EXPECT_FALSE(math::all(one_nan <= a || one_nan > a));
  }
  EXPECT_FALSE(math::any(a > 1));
  EXPECT_TRUE(math::all(a * 2 == a + a));
}

TYPED_TEST(Packs, LoadsAndStoresNeedNoAlignment) {
  typename TypeParam::Scalar numbers[TypeParam::kWidth + 2];
  for (int k = 0; k < TypeParam::kWidth + 2; ++k) numbers[k] = k;
  (TypeParam::load(numbers + 1) * 10).store(numbers + 1);
  for (int k = 0; k < TypeParam::kWidth + 2; ++k) EXPECT_EQ(numbers[k], k <= TypeParam::kWidth ? 10 * k : k);
}

TYPED_TEST(Packs, FunctionsAreAccurateOverTheirWholeRange) {
  const double widest = 1.1 * std::log(TestFixture::Limits::max());
  for (int k = 0; k < 4000 && !this->HasFailure(); ++k) {
    this->check(this->uniform(-widest, widest), this->uniform(-3, 3));
    this->check(this->uniform(0, 3), this->uniform(-20, 20));
    this->check(this->uniform(0.999, 1.001), this->uniform(-1e4, 1e4));
    this->check(math::exp(this->uniform(-widest, widest)), this->uniform(-2, 2));
  }
}

TYPED_TEST(Packs, SpecialValuesAreTheLibrarysAndLeaveNeighboursAlone) {
  using Real = typename TypeParam::Scalar;
  using Range = std::numeric_limits<Real>;
  const Real special[] = {
      0, -0.0, 1, -1, 2, -3, 0.5, Range::min(), Range::denorm_min(), Range::max(), INFINITY, -INFINITY, NAN};
  const TypeParam ordinary = this->uniform(0.5, 3);
  for (const Real base : special) {
    for (const Real exponent : special) {
      TypeParam x = ordinary, y = ordinary;
      x[0] = base;
      y[0] = exponent;
      this->check(x, y);
      EXPECT_EQ(math::pow(x, y)[1], math::pow(ordinary, ordinary)[1]);
    }
  }
}

}  // namespace
}  // namespace lanewise::kernel_test

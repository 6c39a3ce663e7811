// What is derived from a fused model's slope: its derivatives and its pattern.
#include <complex>
#include <numbers>

#include "fixture.hpp"

namespace lanewise::ode_tests {
namespace {

using Dual = ode::detail::Dual<double>;

/// The judge is a complex step, which has no cancellation.
#define LANEWISE_EXPECT_SLOPE(name)                                                                         \
  EXPECT_NEAR(math::name(Dual(0.7, 3, true)).derivative, 3e20 * std::name(std::complex(0.7, 1e-20)).imag(), \
              1e-14)

TEST(OdeModels, EachFunctionHasItsDerivative) {
  LANEWISE_EXPECT_SLOPE(sqrt);
  LANEWISE_EXPECT_SLOPE(exp);
  LANEWISE_EXPECT_SLOPE(log);
  LANEWISE_EXPECT_SLOPE(log10);
  LANEWISE_EXPECT_SLOPE(sin);
  LANEWISE_EXPECT_SLOPE(cos);
  LANEWISE_EXPECT_SLOPE(tan);
  LANEWISE_EXPECT_SLOPE(atan);
  LANEWISE_EXPECT_SLOPE(sinh);
  LANEWISE_EXPECT_SLOPE(cosh);
  LANEWISE_EXPECT_SLOPE(tanh);
  LANEWISE_EXPECT_SLOPE(asin);
  LANEWISE_EXPECT_SLOPE(asinh);
  LANEWISE_EXPECT_SLOPE(atanh);
  EXPECT_DOUBLE_EQ(math::acos(Dual(0.6, 1, true)).derivative, -1.25);
  EXPECT_DOUBLE_EQ(math::acosh(Dual(1.25, 1, true)).derivative, 1 / 0.75);
  EXPECT_DOUBLE_EQ(math::erf(Dual(0, 1, true)).derivative, 2 * std::numbers::inv_sqrtpi);
  const Dual x(8, 1, true);
  EXPECT_EQ(math::floor(x / 3).derivative, 0);
  EXPECT_DOUBLE_EQ(math::cbrt(x).derivative, 1.0 / 12);
  EXPECT_DOUBLE_EQ(math::log1p(x).derivative, 1.0 / 9);
  EXPECT_DOUBLE_EQ(math::expm1(x).derivative, std::exp(8));
  EXPECT_DOUBLE_EQ(math::abs(-x).derivative, 1);
  EXPECT_DOUBLE_EQ(math::pow(-x, 3).derivative, -192);
  EXPECT_DOUBLE_EQ(math::pow(2, x).derivative, 256 * std::log(2));
  EXPECT_DOUBLE_EQ(math::pow(x, x / 4).derivative, 16 * (std::log(8) + 1));
  EXPECT_DOUBLE_EQ(((1 - x) / (x * x)).derivative, 1.0 / 64 - 2.0 / 512);
  EXPECT_EQ(math::min(x * x, 3 * x).derivative, 3);
  EXPECT_EQ(math::max(9, x).derivative, 0);
}

TEST(OdeModels, AnAbsentSpeciesHasFiniteDerivatives) {
  const Dual zero(0, 1, true);
  EXPECT_EQ(math::sqrt(zero).derivative, 0);
  EXPECT_EQ(math::pow(zero, 0.25).derivative, 0);
  EXPECT_EQ(math::pow(zero, 1).derivative, 1);
  EXPECT_EQ(math::pow(zero, 2).derivative, 0);
}

/// Its Jacobian is given, and its pattern lacks the entry in row 1 and column 0 unless `Complete`.
template <bool Complete>
struct Chain {
  static constexpr int states = 2;
  static constexpr kernel::Pattern<2> pattern{{{Complete ? 1 : 0, 0}}};

  template <class T>
  static constexpr void slope(T t, const T* y, const T* /*p*/, T* f) {
    f[0] = -1e6 * (y[0] - t);
    f[1] = math::select(y[1] > 9, 0, y[0]);
  }

  template <class T>
  static void jacobian(T /*t*/, const T* /*y*/, const T* /*p*/, auto& matrix) {
    matrix(0, 0) = -1e6;
    matrix(0, 1) = 0;  // Outside the pattern.
    matrix(1, 0) += 1;
  }

  template <class T>
  static void time_derivative(T /*t*/, const T* /*y*/, const T* /*p*/, T* rate) {
    rate[0] = 1e6;
    rate[1] = 0;
  }
};

TEST(OdeModels, ThePatternFollowsValuesAndNotConditions) {
  constexpr auto kFound = ode::detail::trace<Chain<true>>();
  EXPECT_TRUE(kFound.pattern.has(1, 0));
  EXPECT_FALSE(kFound.pattern.has(0, 1));
  EXPECT_TRUE(kFound.depends_on_time);
  EXPECT_FALSE(ode::detail::HasConstexprSlope<models::Rod<3>>);
}

TEST(OdeModels, AModuleRunsItsModel) {
  const ode::Module module(Device::cpu(), DECAY_MODULE);
  ode::ModuleIntegrator<double> integrator(Device::cpu(), 2, module);
  double y[] = {1, 1};
  const double rates[] = {1, 3};
  integrator.advance(contiguous(y, 2, 1), contiguous(rates, 2, 1), 0, 1);
  EXPECT_LT(tolerances_off({y[0], y[1]}, {std::exp(-1), std::exp(-3)}, 1e-6, 1e-9), 1);

  EXPECT_THROW(ode::ModuleIntegrator<float>(Device::cpu(), 2, module), UsageError);
  EXPECT_THROW(std::ignore = module.function("absent"), UsageError);
  EXPECT_THROW(ode::Module(Device::cpu(), DECAY_MODULE ".absent"), Error);
}

TEST(OdeModels, AModelMayGiveEverything) {
  ode::Integrator<Chain<true>> integrator(Device::cpu(), 1);
  double y[] = {-1e-6, 0};
  integrator.advance(contiguous(y, 1, 2), 0, 2);
  EXPECT_THAT(integrator.mapping(),
              ::testing::AnyOf(::testing::HasSubstr("unrolled"), ::testing::HasSubstr("one lane")));
  EXPECT_NEAR(y[0], 2 - 1e-6, 1e-9);
  EXPECT_NEAR(y[1], 2 - 2e-6, 1e-9);
  EXPECT_LT(integrator.results()[0].steps, 30);
}

TEST(OdeModels, APatternThatLacksAnEntryIsRefused) {
  EXPECT_THAT([] { ode::Integrator<Chain<false>>(Device::cpu(), 1); },
              ::testing::ThrowsMessage<UsageError>(::testing::HasSubstr("lacks row 1 and column 0")));
}

}  // namespace
}  // namespace lanewise::ode_tests

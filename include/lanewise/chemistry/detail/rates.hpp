// Rate constants and their derivatives. The compiler drops those that a slope does not use.
#pragma once

#include <lanewise/chemistry/detail/loops.hpp>
#include <lanewise/kernel/detail/values.hpp>

namespace lanewise::chemistry::detail {

inline constexpr double kGasConstant = 8314.46261815324;
inline constexpr double kTiny = 1e-300;
inline constexpr double kLn10 = 2.302585092994046;

template <class V>
LANEWISE_PORTABLE V at_least(const V& x, double bound) {
  return math::select(x < bound, V(bound), x);
}

template <class V>
LANEWISE_PORTABLE V clamped(const V& x, double bound) {
  return at_least<V>(math::select(x > bound, V(bound), x), -bound);
}

/// exp without a branch, so that those of several reactions overlap. It takes |x| < 1e9.
template <class V>
LANEWISE_PORTABLE V exponential(const V& x) {
#ifdef __CUDA_ARCH__
  constexpr double kRounder = 0x1.8p52;
  const double rounded = fma(x, 1.4426950408889634, kRounder);
  const double k = rounded - kRounder;
  const double r = fma(k, -0x1.abc9e3b39803fp-56, fma(k, -0x1.62e42fefa39efp-1, x));
  double series = 1 / 39916800.0;
  constexpr double kFactorials[] = {3628800, 362880, 40320, 5040, 720, 120, 24, 6, 2, 1, 1};
#pragma unroll
  for (int term = 0; term < 11; ++term) series = fma(series, r, 1 / kFactorials[term]);
  return series * __hiloint2double(min(max(__double2loint(rounded) + 1023, 0), 2047) << 20, 0);
#else
  if constexpr (PackOfNumbers<V>) {
    // A result near the least normal number would make slow subnormal products.
    const V power = PackMath<double, V::kWidth>::exp_of_sum(x, 0);
    return math::select(x > -500, math::select(x < 709, power, V(HUGE_VAL)), V(0));
  } else {
    return math::exp(x);
  }
#endif
}

/// What the rates depend on, beside the species.
template <class V>
struct Conditions {
  V temperature, per_temperature, log_temperature;
  V concentration;  ///< Of all species.
  V log_pressure;
};

/// factor * exp(exponent). The two stay apart, so that a tiny rate times a huge inverse equilibrium constant
/// is still right.
template <class V>
struct Rate {
  V factor, exponent;
  V log_by_temperature;  ///< Of the whole, at constant concentrations.
  V by_third_body = 0;   ///< This and the next are derivatives of the factor.
  V by_concentration = 0;
};

template <class V>
LANEWISE_PORTABLE Rate<V> arrhenius(const tables::Arrhenius& law, const Conditions<V>& at) {
  const V barrier = law.activation * at.per_temperature;
  return {law.factor, law.power * at.log_temperature - barrier, (law.power + barrier) * at.per_temperature};
}

/// The logarithm of a falloff's broadening, with its derivatives by T and by log Pr.
template <class V>
struct Broadening {
  V log = 0, by_temperature = 0, by_log_pressure = 0;
};

/// Gilbert, Luther and Troe (1983).
template <class V>
LANEWISE_PORTABLE Broadening<V> troe(const double (&c)[5], const V& log10_reduced, const Conditions<V>& at) {
  const V slow = (1 - c[0]) * exponential<V>(-c[1] * at.temperature);
  const V fast = c[0] * exponential<V>(-c[2] * at.temperature);
  const V hot = c[4] * exponential<V>(-c[3] * at.per_temperature);
  const V centre = at_least<V>(slow + fast + hot, kTiny);
  const V log_centre = math::log(centre);
  const V l = log_centre * (1 / kLn10);
  const V shifted = log10_reduced - 0.4 - 0.67 * l;
  const V width = 0.75 - 1.27 * l;
  const V below = width - 0.14 * shifted;
  const V per_squares = 1 / (below * below + shifted * shifted);
  const V share = below * below * per_squares;
  const V bend = -2 * l * shifted * below * per_squares * per_squares;
  const V centre_by_temperature =
      hot * c[3] * at.per_temperature * at.per_temperature - c[1] * slow - c[2] * fast;
  return {log_centre * share,
          (share + bend * (1.27 * shifted - 0.67 * width)) *
              math::select(centre > kTiny, centre_by_temperature / centre, V(0)),
          bend * width};
}

/// Stewart, Larson and Golden (1989). The factor d is in the reaction's own rate.
template <class V>
LANEWISE_PORTABLE Broadening<V> sri(const double (&c)[5], const V& log10_reduced, const Conditions<V>& at) {
  const V hot = c[0] * exponential<V>(-c[1] * at.per_temperature);
  const V cold = exponential<V>(-c[2] * at.temperature);
  const V base = at_least<V>(hot + cold, kTiny);
  const V log_base = math::log(base);
  const V power = 1 / (1 + log10_reduced * log10_reduced);
  const V base_by_temperature = hot * c[1] * at.per_temperature * at.per_temperature - c[2] * cold;
  return {power * log_base + c[4] * at.log_temperature,
          power * base_by_temperature / base + c[4] * at.per_temperature,
          -2 / kLn10 * log_base * log10_reduced * power * power};
}

template <class M>
LANEWISE_PORTABLE constexpr bool is(tables::Kind kind, tables::Kind wanted) {
  constexpr unsigned kKinds = M::sizes.kinds;
  return (kKinds >> static_cast<int>(wanted) & 1) != 0 && kind == wanted;
}

template <class M, class V>
LANEWISE_PORTABLE Rate<V> falloff(tables::Kind kind, const tables::Collision& collision, const Rate<V>& limit,
                                  const V& third_body, const Conditions<V>& at) {
  const Rate<V> ratio = arrhenius(collision.reduced_pressure, at);
  const V per_third_body = ratio.factor * exponential(ratio.exponent);
  const V reduced = per_third_body * third_body;
  Broadening<V> broadening;
  if (kind != tables::Kind::lindemann) {
    const V log10_reduced = math::log(at_least(reduced, kTiny)) * (1 / kLn10);
    broadening = is<M>(kind, tables::Kind::sri) ? sri(collision.blending, log10_reduced, at)
                                                : troe(collision.blending, log10_reduced, at);
    broadening.by_log_pressure = math::select(reduced > kTiny, broadening.by_log_pressure, V(0));
  }
  const V share = 1 / (1 + reduced);
  const V activated = limit.factor * share;
  V by_log_pressure = broadening.by_log_pressure + share;
  Rate<V> rate{activated * reduced, limit.exponent + broadening.log, 0,
               activated * per_third_body * by_log_pressure};
  if (collision.is_activated) {
    by_log_pressure -= 1;
    rate.factor = activated;
    rate.by_third_body = math::select(third_body != 0, activated * by_log_pressure / third_body, V(0));
  }
  rate.log_by_temperature =
      limit.log_by_temperature + broadening.by_temperature + by_log_pressure * ratio.log_by_temperature;
  rate.by_concentration = rate.by_third_body * collision.usual_efficiency;
  return rate;
}

/// From a logarithm and its derivatives at constant pressure and at constant temperature.
template <class V>
LANEWISE_PORTABLE Rate<V> pressure_dependent(double factor, const V& log, const V& by_temperature,
                                             const V& by_log_pressure, const Conditions<V>& at) {
  return {factor, log, by_temperature + by_log_pressure * at.per_temperature, 0,
          factor * by_log_pressure / at.concentration};
}

/// The lanes of a pack may lie between different levels, so each level adds its share to those beside it.
template <class M, class V>
LANEWISE_PORTABLE Rate<V> plog(const tables::Run& levels, double factor, const Conditions<V>& at) {
  V log = 0;
  V by_temperature = 0;
  V by_log_pressure = 0;
  for (int k = levels.begin; k < levels.end; ++k) {
    const tables::Level& level = M::level(k);
    const auto is_near = at.log_pressure >= level.below && at.log_pressure < level.above;
    if (!math::any(is_near)) continue;
    V total = kTiny;
    V total_by_temperature = 0;
    for (int t = level.terms.begin; t < level.terms.end; ++t) {
      const Rate<V> term = arrhenius(M::arrhenius_term(t), at);
      const V value = term.factor * exponential(term.exponent);
      total += value;
      total_by_temperature += value * term.log_by_temperature;
    }
    const V log_total = math::log(total);
    const V slope = math::select(at.log_pressure < level.log_pressure, V(level.rise), V(-level.fall));
    const V weight = 1 + slope * (at.log_pressure - level.log_pressure);
    log += math::select(is_near, weight * log_total, V(0));
    by_temperature += math::select(is_near, weight * total_by_temperature / total, V(0));
    by_log_pressure += math::select(is_near, slope * log_total, V(0));
  }
  // Terms that add up to a negative rate make the lane fail.
  Rate<V> rate = pressure_dependent(factor, log, by_temperature, by_log_pressure, at);
  rate.factor += log * 0;
  return rate;
}

/// Chebyshev's polynomials in turn, with their derivatives.
template <class V>
struct Polynomials {
  V x, value = 1, slope = 0, previous = x, previous_slope = 1;

  LANEWISE_PORTABLE void next() {
    *this = {x, 2 * x * value - previous, 2 * (value + x * slope) - previous_slope, value, slope};
  }
};

template <class M, class V>
LANEWISE_PORTABLE Rate<V> chebyshev(const tables::Chebyshev& fit, double factor, const Conditions<V>& at) {
  V log = 0;
  V by_first = 0;
  V by_second = 0;
  Polynomials<V> first{(at.per_temperature - fit.centre[0]) * fit.scale[0]};
  for (int t = 0; t < fit.temperatures; ++t, first.next()) {
    Polynomials<V> second{(at.log_pressure - fit.centre[1]) * fit.scale[1]};
    for (int p = 0; p < fit.pressures; ++p, second.next()) {
      const double coefficient = M::chebyshev_coefficient(fit.first_coefficient + t * fit.pressures + p);
      log += coefficient * first.value * second.value;
      by_first += coefficient * first.slope * second.value;
      by_second += coefficient * first.value * second.slope;
    }
  }
  return pressure_dependent<V>(factor, clamped(log, 1e6),
                               -fit.scale[0] * by_first * at.per_temperature * at.per_temperature,
                               fit.scale[1] * by_second, at);
}

}  // namespace lanewise::chemistry::detail

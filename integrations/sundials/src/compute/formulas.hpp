// The arithmetic of the vector's operations, written once for the CPU and the GPU.
#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace lanewise::sundials {

enum class Formula : std::uint8_t {
  constant,
  scale,
  linear_sum,
  add_constant,
  product,
  quotient,
  magnitude,
  inverse,
  inverse_or_y,
  at_least,
  violates,
};

/// z = formula(a, x, b, y), entry by entry. An operand that the formula ignores repeats one that it reads,
/// or z if it reads none.
struct Operation {
  Formula formula;
  double a;
  const double* x;
  double b;
  const double* y;
  double* z;
};

/// Calls `visit` with the formula as a function of (x, y), so that the choice stays out of the inner loop.
template <class Visit>
LANEWISE_ANYWHERE void with_formula(Formula formula, double a, double b, const Visit& visit) {
  switch (formula) {
    case Formula::constant:
      return visit([=](double, double) { return a; });
    case Formula::scale:
      return visit([=](double x, double) { return a * x; });
    case Formula::linear_sum:
      return visit([=](double x, double y) { return a * x + b * y; });
    case Formula::add_constant:
      return visit([=](double x, double) { return x + a; });
    case Formula::product:
      return visit([](double x, double y) { return x * y; });
    case Formula::quotient:
      return visit([](double x, double y) { return x / y; });
    case Formula::magnitude:
      return visit([](double x, double) { return std::fabs(x); });
    case Formula::inverse:
      return visit([](double x, double) { return 1 / x; });
    case Formula::inverse_or_y:
      return visit([](double x, double y) { return x == 0 ? y : 1 / x; });
    case Formula::at_least:
      return visit([=](double x, double) { return std::fabs(x) >= a ? 1.0 : 0.0; });
    case Formula::violates:  // A constraint x of 1 asks for y >= 0, 2 for y > 0, and -1 and -2 the reverse.
      return visit([](double x, double y) {
        return (std::fabs(x) > 1.5 && x * y <= 0) || (std::fabs(x) > 0.5 && x * y < 0) ? 1.0 : 0.0;
      });
  }
}

struct Sum {
  static constexpr double kStart = 0;
  LANEWISE_ANYWHERE double operator()(double a, double b) const { return a + b; }
};

/// Unlike fmax, it keeps a NaN.
struct Largest {
  static constexpr double kStart = -std::numeric_limits<double>::infinity();
  LANEWISE_ANYWHERE double operator()(double a, double b) const { return a > b || std::isnan(a) ? a : b; }
};

/// Sums come first. Minima are found as the largest negative.
enum class Measure : std::uint8_t {
  dot,
  magnitudes,
  zeros,
  squares,
  masked_squares,
  largest_magnitude,
  largest_negative,
  largest_negative_quotient,
};

inline bool is_sum(Measure measure) { return measure < Measure::largest_magnitude; }

/// Operands that the measure ignores repeat x.
struct Reduction {
  Measure measure;
  const double* x;
  const double* y;
  const double* mask;
};

struct Square {
  LANEWISE_ANYWHERE double operator()(double x, double y, double /*mask*/) const { return (x * y) * (x * y); }
};

struct MaskedSquare {
  LANEWISE_ANYWHERE double operator()(double x, double y, double mask) const {
    return mask > 0 ? (x * y) * (x * y) : 0;
  }
};

/// Calls `visit` with the way that terms combine, and the term as a function of (x, y, mask).
template <class Visit>
LANEWISE_ANYWHERE double with_measure(Measure measure, const Visit& visit) {
  switch (measure) {
    case Measure::dot:
      return visit(Sum{}, [](double x, double y, double) { return x * y; });
    case Measure::magnitudes:
      return visit(Sum{}, [](double x, double, double) { return std::fabs(x); });
    case Measure::zeros:
      return visit(Sum{}, [](double x, double, double) { return x == 0 ? 1.0 : 0.0; });
    case Measure::squares:
      return visit(Sum{}, Square{});
    case Measure::masked_squares:
      return visit(Sum{}, MaskedSquare{});
    case Measure::largest_magnitude:
      return visit(Largest{}, [](double x, double, double) { return std::fabs(x); });
    case Measure::largest_negative:
      return visit(Largest{}, [](double x, double, double) { return -x; });
    case Measure::largest_negative_quotient:
      break;
  }
  return visit(Largest{}, [](double x, double y, double) { return y == 0 ? Largest::kStart : -(x / y); });
}

/// Lanes as the work on them sees them: a Batch without its data.
struct Lanes {
  Index count;
  Index entries;
  bool interleaved;
};

template <class T>
Lanes lanes_of(const Batch<T>& batch) {
  return {batch.lanes, batch.entries, batch.lane_stride < batch.entry_stride};
}

}  // namespace lanewise::sundials

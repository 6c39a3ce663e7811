// Elementary functions of packs. Each takes ordinary arguments by a series, all lanes at once, and leaves the
// rare other lanes to the C++ library. So special values are the library's, and no lane depends on another.
#pragma once

#include <lanewise/kernel/pack.hpp>

#include <cmath>

namespace lanewise::detail {

template <class T>
struct Series;

/// The high part of ln 2 is short enough that its product with any exponent is exact.
template <>
struct Series<double> {
  static constexpr int kFractionBits = 52, kBias = 1023, kExpTerms = 13, kLogTerms = 10;
  static constexpr double kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;
  static constexpr double kLargestExpArgument = 708, kSmallest = 0x1p-1022, kLargest = 0x1p+1023;
  static constexpr std::uint64_t kRootHalfBits = 0x3fe6a09e667f3bcd;
};

template <>
struct Series<float> {
  static constexpr int kFractionBits = 23, kBias = 127, kExpTerms = 7, kLogTerms = 4;
  static constexpr float kLn2High = 0x1.62e4p-1F, kLn2Low = 0x1.7f7d1cp-20F;
  static constexpr float kLargestExpArgument = 87, kSmallest = 0x1p-126F, kLargest = 0x1p+127F;
  static constexpr std::uint32_t kRootHalfBits = 0x3f3504f3;
};

template <class T, int Width>
struct PackMath : Series<T> {
  using Pack = kernel::Pack<T, Width>;
  using Mask = kernel::Mask<T, Width>;
  using Word = BitsOf<T>;
  using Series<T>::kFractionBits, Series<T>::kLn2High, Series<T>::kLn2Low;

  /// A pack, read as integers.
  struct alignas(Pack) Bits {
    typename VectorOf<Word, Width>::Type words;
  };

  /// A number as the unrounded sum of two.
  struct Split {
    Pack high, low;
  };

  static constexpr Word kFraction = (Word{1} << kFractionBits) - 1;
  /// From here to twice as much, the numbers are the integers, and the fraction's bits count them.
  static constexpr T kIntegers = T(Word{1} << kFractionBits);

  LANEWISE_PORTABLE static Bits bits(const Pack& x) { return __builtin_bit_cast(Bits, x); }
  LANEWISE_PORTABLE static Pack number(const Bits& x) { return __builtin_bit_cast(Pack, x); }

  LANEWISE_PORTABLE static Pack abs(const Pack& x) { return number({bits(x).words & (~Word{0} >> 1)}); }

  /// Replaces the lanes of `result` that are not ordinary with `exact(lane)`.
  template <class Exact>
  LANEWISE_PORTABLE static Pack patch(const Pack& result, const Mask& ordinary, const Exact& exact) {
    if (all(ordinary)) return result;
    Pack patched = result;
    for (int lane = 0; lane < Width; ++lane) {
      if (!ordinary[lane]) patched[lane] = exact(lane);
    }
    return patched;
  }

  /// The sum of r^(k - Term) / k! from k = Term on.
  template <int Term, long long Factorial>
  LANEWISE_PORTABLE static Pack exp_series(const Pack& r) {
    constexpr T kCoefficient = T(1.0 / Factorial);
    if constexpr (Term == Series<T>::kExpTerms) {
      return kCoefficient;
    } else {
      return kCoefficient + r * exp_series<Term + 1, Factorial*(Term + 1)>(r);
    }
  }

  /// The sum of 2 z^(k - Term) / (2k + 1) from k = Term on.
  template <int Term>
  LANEWISE_PORTABLE static Pack log_series(const Pack& z) {
    constexpr T kCoefficient = T(2.0 / (2 * Term + 1));
    if constexpr (Term == Series<T>::kLogTerms) {
      return kCoefficient;
    } else {
      return kCoefficient + z * log_series<Term + 1>(z);
    }
  }

  /// exp(high + low) = 2^k exp(r), where k is the integer that makes r smallest.
  LANEWISE_PORTABLE static Pack exp_of_sum(const Pack& high, const Pack& low) {
    constexpr T kRounder = T(1.5) * kIntegers;
    const Pack rounded = high * T(1.4426950408889634) + kRounder;
    const Pack k = rounded - kRounder;
    const Pack r = (high - k * kLn2High) + (low - k * kLn2Low);
    const Pack power = 1 + (r + r * r * exp_series<2, 2>(r));
    return number({bits(power).words + (bits(rounded).words << kFractionBits)});
  }

  /// x without the lower half of its digits. The product of two such numbers is exact.
  LANEWISE_PORTABLE static Pack leading_half(const Pack& x) {
    return number({bits(x).words & (~Word{0} << (kFractionBits + 2) / 2)});
  }

  /// For x = 2^e (1 + f) with 1 + f near 1, log x = e ln 2 + 2 atanh(s) where s = f / (2 + f). The high part
  /// of the result is a leading half.
  LANEWISE_PORTABLE static Split log_as_sum(const Pack& x) {
    constexpr Word kRootHalf = Series<T>::kRootHalfBits;
    const Bits raised{bits(x).words + ((Word{Series<T>::kBias} << kFractionBits) - kRootHalf)};
    const Pack e =
        number({raised.words >> kFractionBits | bits(kIntegers).words}) - (kIntegers + Series<T>::kBias);
    const Pack f = number({(raised.words & kFraction) + kRootHalf}) - 1;
    const Pack s = f / (2 + f);
    const Pack half_square = T(0.5) * f * f;
    const Pack rest = (s * (half_square + s * s * log_series<1>(s * s)) + e * kLn2Low) - half_square;
    const Pack high = leading_half(e * kLn2High + (f + rest));
    return {high, ((e * kLn2High - high) + f) + rest};
  }

  LANEWISE_PORTABLE static Mask in_range_of_exp(const Pack& x) {
    return abs(x) <= Series<T>::kLargestExpArgument;
  }

  LANEWISE_PORTABLE static Mask in_range_of_log(const Pack& x) {
    return x >= Series<T>::kSmallest && x <= Series<T>::kLargest;
  }

  LANEWISE_PORTABLE static Pack exp(const Pack& x) {
    return patch(exp_of_sum(x, 0), in_range_of_exp(x), [x](int lane) { return std::exp(x[lane]); });
  }

  LANEWISE_PORTABLE static Pack log(const Pack& x) {
    const Split sum = log_as_sum(x);
    return patch(sum.high + sum.low, in_range_of_log(x), [x](int lane) { return std::log(x[lane]); });
  }

  /// The exponent multiplies what error the logarithm has left, so large ones go to the library.
  LANEWISE_PORTABLE static Pack pow(const Pack& x, const Pack& y) {
    const Split sum = log_as_sum(x);
    const Pack y_high = leading_half(y);
    const Pack high = y_high * sum.high;
    const Pack low = (y - y_high) * sum.high + y * sum.low;
    const Pack product = high + low;
    return patch(exp_of_sum(product, (high - product) + low),
                 in_range_of_log(x) && abs(y) <= 16 && in_range_of_exp(product),
                 [x, y](int lane) { return std::pow(x[lane], y[lane]); });
  }
};

}  // namespace lanewise::detail

namespace lanewise::kernel {

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> abs(const Pack<T, Width>& x) {
  return detail::PackMath<T, Width>::abs(x);
}

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> sqrt(const Pack<T, Width>& x) {
  Pack<T, Width> root = x;
  for (int lane = 0; lane < Width; ++lane) root[lane] = std::sqrt(x[lane]);
  return root;
}

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> exp(const Pack<T, Width>& x) {
  return detail::PackMath<T, Width>::exp(x);
}

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> log(const Pack<T, Width>& x) {
  return detail::PackMath<T, Width>::log(x);
}

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> pow(const Pack<T, Width>& x, const std::type_identity_t<Pack<T, Width>>& y) {
  return detail::PackMath<T, Width>::pow(x, y);
}

template <class T, int Width>
LANEWISE_PORTABLE Pack<T, Width> pow(std::type_identity_t<T> x, const Pack<T, Width>& y) {
  return detail::PackMath<T, Width>::pow(x, y);
}

}  // namespace lanewise::kernel

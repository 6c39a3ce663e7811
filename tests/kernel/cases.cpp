#include "cases.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace lanewise::kernel_test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Maker {
 public:
  explicit Maker(const Shape& shape) : shape_(shape), n_(shape.n), engine_(shape.n) {}

  std::vector<Case> dense() {
    const auto random = [&](int, int) { return number(); };
    for (int k = 0; k < 12; ++k) add("random", random);
    add("identity", [](int i, int j) { return i == j ? 1 : 0; });
    add("reversal", [&](int i, int j) { return i + j == n_ - 1 ? number() : 0; });
    add("cycle", [&](int i, int j) { return (i + 1) % n_ == j ? number() : 0; });
    add("tiny diagonal", [&](int i, int j) { return number() * (i == j && n_ > 1 ? 0x1p-60 : 1); });
    add("graded rows", [&](int i, int) { return number() * std::ldexp(1, -30 * (i * 7 % n_) / n_); });
    scale_columns(add("scaled columns", random),
                  [&](int j) { return std::sqrt(j % 2 == 0 ? far() : 1 / far()); });
    scale_columns(add("huge", random), [&](int) { return far(); });
    scale_columns(add("tiny", random), [&](int) { return 1 / far(); });

    if (n_ > 1) fails(add("ones", [](int, int) { return 1; }), Reason::singular, 1);
    fails(add("zero row", [&](int i, int) { return i == n_ / 2 ? 0 : number(); }), Reason::singular, n_ - 1);
    const double subnormal = shape_.single ? 0x1p-130 : 0x1p-1030;
    for (const int column : {0, n_ / 2, n_ - 1}) {
      fails(add("zero column", [&](int, int j) { return j == column ? 0 : number(); }), Reason::singular,
            column);
      fails(add("subnormal pivot", [&](int i, int j) { return i != j        ? 0
                                                              : j == column ? subnormal
                                                                            : 1; }),
            Reason::singular, column);
      for (const double bad : {kNan, -kInfinity}) {
        const int row = static_cast<int>(engine_() % n_);
        fails(add("not finite", [&](int i, int j) { return i == row && j == column ? bad : number(); }),
              Reason::not_finite, column);
      }
    }

    const int doublings = shape_.single ? 12 : 35;  // That the manual allows.
    for (const int size : {doublings + 1, doublings + 2, n_}) {
      if (size > n_ || (shape_.single && size > 100)) continue;
      for (const double scale : {1.0, 1 / far()}) {
        Case& grown = wilkinson(size);
        scale_columns(grown, [&](int j) { return j == size - 1 ? scale : 1; });
        grown.growth = std::ldexp(1, size - 1);
        if (size - 1 > doublings) fails(grown, Reason::unstable, size - 1);
      }
    }
    if (n_ > doublings + 2) {
      Case& both = wilkinson(doublings + 2);
      both.a.back() = 0;
      fails(both, Reason::singular,
            n_ - 1);  // An unusable pivot comes before growth, even from a later column.
    }
    return shuffled();
  }

  std::vector<Case> sparse() {
    const auto strong = [&](int i, int j) { return number() * (i == j ? 2.0 * n_ : 1); };
    for (int k = 0; k < 12; ++k) add("strong diagonal", strong);
    scale_columns(add("huge", strong), [&](int) { return far(); });
    scale_columns(add("tiny", strong), [&](int) { return 1 / far(); });
    for (int k = 0; k < n_; ++k) {
      may_fail(add("random", [&](int, int) { return number(); }));
      for (const int exponent : {-8, -20, -45}) {
        may_fail(add("small pivot", [&](int i, int j) {
          return strong(i, j) * std::ldexp(1, i == k && j == k ? exponent : 0);
        }));
      }
      fails(add("zero column", [&](int i, int j) { return j == k ? 0 : strong(i, j); }), Reason::unstable, k);

      int column = static_cast<int>(engine_() % n_);
      while (!shape_.has_entry(k, column)) column = (column + 1) % n_;
      const double bad = k % 2 == 0 ? kNan : kInfinity;
      fails(add("not finite", [&](int i, int j) { return i == k && j == column ? bad : strong(i, j); }),
            Reason::not_finite, {});
    }
    return shuffled();
  }

 private:
  /// From 1/4 to 1 in size, with either sign.
  double real() {
    const auto size = static_cast<float>(0.25 + 0.75 * static_cast<double>(engine_() >> 11) * 0x1p-53);
    return engine_() % 2 == 0 ? size : -size;
  }

  Number number() { return {real(), shape_.complex ? real() : 0}; }

  [[nodiscard]] double far() const { return shape_.single ? 0x1p80 : 0x1p900; }

  Case& add(const char* name, const std::function<Number(int, int)>& entry) {
    Case& made = cases_.emplace_back(Case{name, {}, {}, std::vector<double>(n_, 1)});
    for (int j = 0; j < n_; ++j) {
      made.b.push_back(number());
      for (int i = 0; i < n_; ++i) {
        const Number value = !shape_.has_entry || shape_.has_entry(i, j) ? entry(i, j) : 0;
        made.a.push_back(shape_.single ? Number(std::complex<float>(value)) : value);
      }
    }
    return made;
  }

  /// Each step doubles the last column of its leading block.
  Case& wilkinson(int size) {
    return add("Wilkinson", [&](int i, int j) {
      if (i >= size || j >= size) return i == j ? 1 : 0;
      return i == j || j == size - 1 ? 1 : i > j ? -1 : 0;
    });
  }

  void scale_columns(Case& made, const std::function<double(int)>& scale) const {
    for (int j = 0; j < n_; ++j) made.column_scales[j] = scale(j);
    for (int k = 0; k < n_ * n_; ++k) made.a[k] *= made.column_scales[k / n_];
  }

  static void fails(Case& made, Reason reason, std::optional<int> position) {
    made.reason = reason;
    made.position = position;
  }

  static void may_fail(Case& made) {
    made.reason.reset();
    made.position.reset();
    made.growth = 512;
  }

  /// So that good and bad lanes are neighbours.
  std::vector<Case> shuffled() {
    std::shuffle(cases_.begin(), cases_.end(), engine_);
    return cases_;
  }

  const Shape& shape_;
  int n_;
  std::mt19937_64 engine_;
  std::vector<Case> cases_;
};

/// |b - Ax| / (|A||x| + |b|) in the infinity norm, for the system before its columns were scaled.
long double backward_error(int n, const Case& given, const std::vector<Number>& x, bool transposed) {
  using Wide = std::complex<long double>;
  long double residual = 0, of_a = 0, of_x = 0, of_b = 0;
  for (int i = 0; i < n; ++i) {
    const long double scale = given.column_scales[i];
    if (!std::isfinite(std::abs(Wide(x[i])))) return kInfinity;
    Wide left = Wide(given.b[i]) / (transposed ? scale : 1);
    of_b = std::max(of_b, std::abs(left));
    of_x = std::max(of_x, std::abs(Wide(x[i])) * (transposed ? 1 : scale));
    long double row_sum = 0;
    for (int j = 0; j < n; ++j) {
      const Wide entry = transposed ? given.a[i * n + j] : given.a[j * n + i];
      left -= entry * Wide(x[j]) / (transposed ? scale : 1);
      row_sum += std::abs(entry) / given.column_scales[transposed ? i : j];
    }
    residual = std::max(residual, std::abs(left));
    of_a = std::max(of_a, row_sum);
  }
  return residual / (of_a * of_x + of_b);
}

bool same_bits(const std::vector<Number>& a, const std::vector<Number>& b) {
  const auto is_nan = [](Number value) { return std::isnan(value.real() + value.imag()); };
  return std::ranges::equal(a, b, [&](Number p, Number q) { return p == q || (is_nan(p) && is_nan(q)); });
}

}  // namespace

std::vector<Case> cases_for(const Shape& shape) {
  return shape.has_entry ? Maker(shape).sparse() : Maker(shape).dense();
}

void judge(const Shape& shape, const Case& given, const Answer& answer) {
  SCOPED_TRACE(given.name + ", n = " + std::to_string(shape.n));
  EXPECT_EQ(answer.status.reason, given.reason.value_or(answer.status.reason));
  EXPECT_EQ(answer.status.position, given.position.value_or(answer.status.position));
  EXPECT_FALSE(answer.status.fell_back);
  for (const bool transposed : {false, true}) {
    const std::vector<Number>& x = transposed ? answer.x_transposed : answer.x;
    ASSERT_EQ(std::ssize(x), shape.n);
    if (answer.status.reason == Reason::none) {
      const double epsilon = shape.single ? 0x1p-23 : 0x1p-52;
      EXPECT_LE(backward_error(shape.n, given, x, transposed), (4 + shape.n / 4.0) * epsilon * given.growth)
          << "transposed: " << transposed;
    } else {
      EXPECT_TRUE(std::ranges::all_of(x, [](Number value) { return std::isnan(value.real()); }));
    }
  }
}

bool same_bits(const Answer& a, const Answer& b) {
  return a.status.reason == b.status.reason && a.status.position == b.status.position &&
         same_bits(a.x, b.x) && same_bits(a.x_transposed, b.x_transposed);
}

}  // namespace lanewise::kernel_test

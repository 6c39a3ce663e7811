// Lanes with known outcomes, and a judge in long double that shares no code with the library.
#pragma once

#include <lanewise/status.hpp>

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lanewise::kernel_test {

using Number = std::complex<double>;

/// The lanes that a class takes.
struct Shape {
  int n;
  bool single;
  bool complex;
  std::function<bool(int, int)> has_entry;  ///< Only if they are sparse.
};

template <class T>
Shape shape_of(int n) {
  if constexpr (requires { typename T::value_type; }) {
    return {n, sizeof(T) == 8, true, {}};
  } else {
    return {n, sizeof(T) == 4, false, {}};
  }
}

struct Case {
  std::string name;
  std::vector<Number> a;  ///< Column-major.
  std::vector<Number> b;
  std::vector<double> column_scales;            ///< Already applied. The judge takes them out again.
  std::optional<Reason> reason = Reason::none;  ///< If absent, the lane may be accurate or fail.
  std::optional<int> position = -1;
  double growth = 1;  ///< By which the backward error may exceed the usual.
};

struct Answer {
  LaneStatus status;
  std::vector<Number> x;
  std::vector<Number> x_transposed;
};

/// Every number in them is exact in the shape's type.
std::vector<Case> cases_for(const Shape& shape);

void judge(const Shape& shape, const Case& given, const Answer& answer);

bool same_bits(const Answer& a, const Answer& b);

}  // namespace lanewise::kernel_test

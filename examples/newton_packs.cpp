// Implicit Euler steps of the reactions A -> B and 2B -> C on the host, with a first rate for each lane.
// One template serves a number and a pack of lanes, and would serve a GPU thread too.
#include <lanewise/kernel.hpp>

#include <cstdio>

using namespace lanewise;

namespace {

constexpr kernel::Pattern<3> kPattern({{1, 0}, {2, 1}});  // The diagonal is always there.

/// Returns whether every lane converged.
template <class T>
LANEWISE_ANYWHERE bool advance(T (&y)[3], const T& rate, double step) {
  const T before[3] = {y[0], y[1], y[2]};
  kernel::SparseLu<T, kPattern> lu;
  for (int iteration = 0; iteration < 20; ++iteration) {
    const T jacobian[3][3] = {{-rate, 0, 0}, {rate, -4 * y[1], 0}, {0, 2 * y[1], 0}};
    const LaneStatus status =
        lu.factor([&](int i, int j) { return (i == j ? 1 : 0) - step * jacobian[i][j]; });
    if (status.reason != Reason::none) return false;

    const T slope[3] = {-rate * y[0], rate * y[0] - 2 * y[1] * y[1], y[1] * y[1]};
    T x[3];
    for (int i = 0; i < 3; ++i) x[i] = before[i] + step * slope[i] - y[i];
    lu.solve(x);
    for (int i = 0; i < 3; ++i) y[i] += x[i];
    if (math::all(math::abs(x[0]) + math::abs(x[1]) < 1e-12)) return true;
  }
  return false;
}

}  // namespace

int main() {
  double one[3] = {2, 0, 0};
  using Pack = kernel::Pack<double, 2>;
  const double rates[Pack::kWidth] = {1, 3};
  Pack two[3] = {2, 0, 0};
  if (!advance(one, 1.0, 1) || !advance(two, Pack::load(rates), 1)) return 1;
  std::printf("%g %g %g alone, and A = %g and %g in a pack\n", one[0], one[1], one[2], two[0][0], two[0][1]);
}

// The dense cases of the kernel classes hold for LinearSolver too, so both follow one set of rules.
#include "cases.hpp"
#include "conformance/conformance.hpp"

namespace lanewise::conformance {
namespace {

class KernelCases : public Conformance {
 protected:
  template <class T>
  static void check(int n) {
    const kernel_test::Shape shape = kernel_test::shape_of<T>(n);
    const std::vector<kernel_test::Case> cases = kernel_test::cases_for(shape);
    Systems<T> systems{n, std::ssize(cases), {}, {}};
    for (const auto& given : cases) {
      for (const auto value : given.a) systems.a.push_back(static_cast<T>(value.real()));
      for (const auto value : given.b) systems.b.push_back(static_cast<T>(value.real()));
    }

    const Solution<T> plain = run(systems), transposed = run(systems, {}, true);
    for (Index lane = 0; lane < systems.lanes; ++lane) {
      const auto of_lane = [&](const std::vector<T>& x) {
        return std::vector<kernel_test::Number>(x.begin() + lane * n, x.begin() + (lane + 1) * n);
      };
      judge(shape, cases[lane], {plain.status[lane], of_lane(plain.x), of_lane(transposed.x)});
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(KernelCases, "auto");

TEST_P(KernelCases, HaveTheSameOutcomesInTheHostApi) {
  for (const int n : {3, 54}) check<double>(n);
  for (const int n : {15, 37}) check<float>(n);
}

}  // namespace
}  // namespace lanewise::conformance

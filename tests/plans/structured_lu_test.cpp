#include "structured.hpp"

namespace lanewise::conformance {
namespace {

class StructuredLu : public StructuredFixture {};
LANEWISE_ON_EVERY_BACKEND(StructuredLu);

TEST_P(StructuredLu, OnBothSidesOfEachChangeOfKernel) {
  const std::vector<Index> of_cpu{4, 6, 8, 15, 36, 64};
  const std::vector<Index> of_gpu{4, 16, 32, 36, 40, 48, 64, 96, 128, 168};
  for_each_scalar([&]<class T>() {
    if (kComplex<T> && !promise_of(GetParam().backend).complex) return;
    for (const Index last : GetParam().gpu && !GetParam().backend.starts_with("cu") ? of_gpu : of_cpu) {
      for (const Index n : supported<Real<T>>({last, last + 1})) {
        const std::vector<Family> all = families(n, n, kComplex<T>);
        const Promise promised = promise<T>(n, std::ssize(all));
        check_solver<T>(all, {});
        if (promised.diagonal_first) check_solver<T>(all, {.pivoting = Pivoting::diagonal_first});
        if (promised.single && std::is_same_v<T, double>)
          check_solver<T>(all, {.factors = Precision::single}, 0x1p-21);
      }
    }
  });
}

// The blocked backend changes its launches at these sizes, and the largest need the most shared memory.
TEST_P(StructuredLu, TheLargestLanesInEveryScalar) {
  if (GetParam().backend != "blocked") GTEST_SKIP() << "these sizes are those of the blocked backend";
  for_each_scalar([&]<class T>() {
    for (const Index n : {255, 256, 320, 321, 512, 513, 640, 641, 992, 993, 1024}) {
      Family reversal{"reversal", Wide(n, n), true};
      for (Index k = 0; k < n; ++k) {
        reversal.matrix(n - 1 - k, k) = 2;
        reversal.matrix(k, k * 7 % n) += 0.25;
      }
      check_solver<T>({reversal}, {});
    }
  });
}

}  // namespace
}  // namespace lanewise::conformance

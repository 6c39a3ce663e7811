// ThreadLu and SparseLu on the host, with a plain C++ compiler.
#include <lanewise/kernel.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <memory>

#include "cases.hpp"
#include "patterns.hpp"

namespace lanewise::kernel_test {
namespace {

using kernel::Pack, kernel::SparseLu, kernel::Strided, kernel::ThreadLu;

/// A number is a pack of one lane here.
template <class T>
struct Lanes {
  using Scalar = T;
  static constexpr int kWidth = 1;
  static T& at(T& value, int /*lane*/) { return value; }
  static LaneStatus at(LaneStatus status, int /*lane*/) { return status; }
};

template <class T, int Width>
struct Lanes<Pack<T, Width>> {
  using Scalar = T;
  static constexpr int kWidth = Width;
  static T& at(Pack<T, Width>& value, int lane) { return value[lane]; }
  static LaneStatus at(const kernel::PackStatus<Width>& status, int lane) { return status[lane]; }
};

template <class T>
T narrow(Number value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

/// Takes the cases from `first` on, one for each lane of T, and returns the first one's answer in lane
/// `place`.
template <class T, class Lu>
Answer solve(Lu& lu, const std::vector<Case>& cases, std::size_t first, int place) {
  constexpr int kN = Lu::kRowsPerThread;
  const auto gather = [&](std::vector<Number> Case::* numbers, int k) {
    T value{};
    for (int lane = 0; lane < Lanes<T>::kWidth; ++lane) {
      const Case& given = cases[lane == place ? first : (first + 1 + lane + 5 * place) % cases.size()];
      Lanes<T>::at(value, lane) = narrow<typename Lanes<T>::Scalar>((given.*numbers)[k]);
    }
    return value;
  };
  const auto status = lu.factor([&](int row, int column) { return gather(&Case::a, column * kN + row); });
  T x[kN], y[kN];
  for (int k = 0; k < kN; ++k) x[k] = y[k] = gather(&Case::b, k);
  lu.solve(x);
  lu.solve_transposed(y);

  Answer answer{Lanes<T>::at(status, place), {}, {}};
  for (int k = 0; k < kN; ++k) {
    answer.x.emplace_back(Lanes<T>::at(x[k], place));
    answer.x_transposed.emplace_back(Lanes<T>::at(y[k], place));
  }
  return answer;
}

/// One object takes every case in turn. A lane of a pack is solved twice, among other neighbours.
template <class T, class Lu>
void check(Lu lu, std::function<bool(int, int)> has_entry = {}) {
  Shape shape = shape_of<typename Lanes<T>::Scalar>(Lu::kRowsPerThread);
  shape.has_entry = std::move(has_entry);
  const std::vector<Case> cases = cases_for(shape);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    Answer answers[2];
    for (int turn = 0; turn < 2; ++turn)
      answers[turn] = solve<T>(lu, cases, k, (k + turn) % Lanes<T>::kWidth);
    judge(shape, cases[k], answers[0]);
    EXPECT_TRUE(same_bits(answers[0], answers[1])) << cases[k].name;
  }
}

template <class T, int N>
void check_dense() {
  check<T>(ThreadLu<T, N>());
}

template <class T, const auto& Pattern>
void check_sparse() {
  check<T>(SparseLu<T, Pattern>(), [](int row, int column) { return Pattern.has(row, column); });
}

TEST(HostLu, SolvesOrFlagsRealLanes) {
  check_dense<double, 1>();
  check_dense<double, 3>();
  check_dense<double, 37>();
  check_dense<float, 14>();
}

TEST(HostLu, SolvesOrFlagsComplexLanes) {
  check_dense<std::complex<double>, 4>();
  check_dense<std::complex<float>, 17>();
}

TEST(HostLu, SolvesOrFlagsEachLaneOfAPack) {
  check_dense<Pack<double, 2>, 3>();
  check_dense<Pack<double, 2>, 5>();
  check_dense<Pack<float, 4>, 20>();
}

TEST(HostLu, APackReportsItsFirstFailedLane) {
  const float diagonal[4] = {1, 2, 0, NAN};
  ThreadLu<Pack<float, 4>, 1> lu;
  const LaneStatus first = lu.factor([&](int, int) { return Pack<float, 4>::load(diagonal); });
  EXPECT_EQ(first.reason, Reason::singular);
  EXPECT_EQ(lu.factor([](int, int) { return 2; }).reason, Reason::none);
}

TEST(HostLu, SolutionsAreNanUntilAMatrixIsFactored) {
  double x[3] = {1, 2, 3};
  ThreadLu<double, 3>().solve(x);
  EXPECT_TRUE(std::isnan(x[0]) && std::isnan(x[1]) && std::isnan(x[2]));
}

TEST(HostLu, SolvesOrFlagsSparseLanes) {
  check_sparse<double, kArrow>();
  check_sparse<double, kGrid>();
  check_sparse<float, kSaddle>();
  check_sparse<double, kShifted>();
  check_sparse<Pack<double, 2>, kSaddle>();
}

TEST(HostLu, TheOrderingKeepsAnArrowFromFilling) {
  EXPECT_EQ((SparseLu<double, kArrow>::kFactorEntries), 16);
}

TEST(HostLu, ASmallPivotIsUnstableWhateverTheScaling) {
  constexpr kernel::Pattern<3> kPattern({{0, 1}, {1, 0}});
  for (const double unrelated : {1.0, 1e30}) {
    const double a[3][3] = {{1e-18, 1, 0}, {1, 1, 0}, {0, 0, unrelated}};
    SparseLu<double, kPattern> lu;
    const LaneStatus status = lu.factor([&](int row, int column) { return a[row][column]; });
    EXPECT_EQ(status.reason, Reason::unstable);
    EXPECT_EQ(status.position, 0);
  }
}

TEST(HostLu, SparseFactorsLiveWhereTheCallerSays) {
  using Lu = SparseLu<double, kArrow, Strided<double>>;
  std::vector<double> memory(std::size_t{3} * Lu::kFactorEntries, -7);
  const Strided<double> place{&memory[1], 3};
  check<double>(Lu(place), [](int row, int column) { return kArrow.has(row, column); });
  for (std::size_t k = 0; k < memory.size(); ++k) EXPECT_EQ(memory[k] == -7, k % 3 != 1);

  Lu(place).factor([](int row, int column) { return row == column ? 4 : 0; });
  double x[6] = {4, 8, 12, 16, 20, 24};
  Lu(place).solve(x);
  for (int k = 0; k < 6; ++k) EXPECT_EQ(x[k], k + 1);
}

}  // namespace
}  // namespace lanewise::kernel_test

// Our CPU backends on every instruction set that this machine has. The conformance suite sees only the best.
#include "dense/lu/cpu/targets.hpp"

#include <lanewise/detail/short_double.hpp>

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "conformance/conformance.hpp"

namespace lanewise::conformance {
namespace {

/// Every unrolled kernel, every ragged panel, sizes about the vector widths, and a padded pitch.
const std::vector<Index> kSizes{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 22, 32, 54};
constexpr Index kLanes = 37;  // At least two full packs and a ragged one.

struct How {
  bool transposed = false;
  bool interleaved = false;
  Precision factors = Precision::working;
  Device device = Device::cpu();
};

template <class T>
std::vector<T> transpose(const std::vector<T>& values, Index rows) {
  const Index columns = std::ssize(values) / rows;
  std::vector<T> result(values.size());
  for (Index k = 0; k < rows * columns; ++k) result[k % rows * columns + k / rows] = values[k];
  return result;
}

template <class T>
Systems<T> one_lane(const Systems<T>& systems, Index lane) {
  const auto b = systems.b.begin() + lane * systems.n;
  return {systems.n, 1, {systems.matrix(lane).begin(), systems.matrix(lane).end()}, {b, b + systems.n}};
}

/// Gives the least alignment that the interface allows.
class OffsetAllocator final : public Allocator {
 public:
  void* allocate(std::size_t bytes, CUstream_st* /*stream*/) override {
    return static_cast<std::byte*>(Device::cpu().allocate(bytes + kOffset)) + kOffset;
  }

  void deallocate(void* memory, std::size_t bytes, CUstream_st* /*stream*/) override {
    Device::cpu().deallocate(static_cast<std::byte*>(memory) - kOffset, bytes + kOffset);
  }

 private:
  static constexpr std::size_t kOffset = 16;
};

class InstructionSets : public ::testing::TestWithParam<std::tuple<std::string, std::int64_t>> {
 protected:
  static std::string backend() { return std::get<0>(GetParam()); }
  static std::int64_t target() { return std::get<1>(GetParam()); }

  void SetUp() override { hwy::SetSupportedTargetsForTest(target()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  template <class T>
  static Solution<T> solve(const Systems<T>& systems, const How& how = {}) {
    const Index n = systems.n;
    std::vector<T> a = how.interleaved ? transpose(systems.a, n * n) : systems.a;
    std::vector<T> x = how.interleaved ? transpose(systems.b, n) : systems.b;
    const auto view = how.interleaved ? interleaved<T> : contiguous<T>;
    const auto lu = make_solver<T>(how.device, {.factors = how.factors, .backend = backend()});
    lu->set_sparsity(Sparsity::dense(n), systems.lanes);
    lu->set_linearisation(view(a.data(), systems.lanes, n * n));
    const Batch<T> b = view(x.data(), systems.vectors(), n);
    how.transposed ? lu->solve_transposed_in_place(b) : lu->solve_in_place(b);
    const LaneStatus* status = lu->lane_status().data;
    return {
        how.interleaved ? transpose(x, systems.vectors()) : x, lu->check(), {status, status + systems.lanes}};
  }

  template <class T>
  static void check_answers(Precision factors, double tolerance) {
    for (const Index n : kSizes) {
      for (const Index per_lane : {1, 3}) {
        const auto systems = support::random_systems<T>(n, kLanes, per_lane);
        for (const bool transposed : {false, true}) {
          const auto solution = solve(systems, {transposed, false, factors});
          EXPECT_TRUE(solves_all(systems, solution, transposed, tolerance));
          EXPECT_TRUE(solve(systems, {transposed, true, factors}).x == solution.x)
              << "interleaved, n = " << n;
        }
      }
    }
  }

  template <class T>
  static void check_bad_lanes(Precision factors) {
    for (const Index n : kSizes) {
      const auto good = support::random_systems<T>(n, kLanes);
      auto systems = good;
      const std::pair<Reason, Index> faults[] = {
          {Reason::singular, n / 2}, {Reason::not_finite, n / 3}, {Reason::not_finite, n - 1}};
      for (Index lane = 0; lane < kLanes; lane += 3) {
        const Index kind = lane / 3 % 3;
        for (Index i = 0; i < n && kind == 0; ++i) systems.entry(lane, i, n / 2) = 0;
        if (kind == 1) systems.entry(lane, n - 1, n / 3) = std::numeric_limits<T>::quiet_NaN();
        if (kind == 2) systems.entry(lane, 0, n - 1) = -std::numeric_limits<T>::infinity();
      }
      for (const bool transposed : {false, true}) {
        const auto before = solve(good, {transposed, false, factors});
        const auto after = solve(systems, {transposed, false, factors});
        for (Index k = 0; k < kLanes * n; ++k) {
          const Index lane = k / n;
          const auto [reason, position] =
              lane % 3 ? std::pair{Reason::none, Index{-1}} : faults[lane / 3 % 3];
          ASSERT_THAT(after.status[lane], ::testing::FieldsAre(reason, false, position)) << n << ", " << lane;
          ASSERT_TRUE(lane % 3 ? after.x[k] == before.x[k] : std::isnan(after.x[k])) << n << ", " << lane;
        }
      }
    }
  }

  template <class T>
  static void check_bits() {
    for (const Index n : kSizes) {
      const auto systems = support::random_systems<T>(n, kLanes + 300'000 / (n * n));
      const std::vector<T> x = solve(systems).x;
      EXPECT_TRUE(solve(systems, {.device = Device::cpu(3)}).x == x) << "n = " << n;
      for (const Index lane : {Index{0}, Index{13}, systems.lanes - 1}) {
        EXPECT_TRUE(std::ranges::equal(solve(one_lane(systems, lane)).x, std::span(x).subspan(lane * n, n)))
            << "n = " << n << ", lane " << lane;
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(Cpu, InstructionSets,
                         ::testing::Combine(::testing::Values("simd", "tiled"),
                                            ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets())),
                         [](const auto& each) {
                           return std::get<0>(each.param) + "_" + hwy::TargetName(std::get<1>(each.param));
                         });

TEST_P(InstructionSets, RunsTheChosenInstructionSet) {
  const Index width = target() == HWY_AVX3 ? 8 : target() == HWY_AVX2 ? 4 : target() == HWY_SCALAR ? 1 : 2;
  const auto lu = make_solver<double>(Device::cpu(), {.backend = backend()});
  // The width shows in the memory: "simd" rounds the lanes up to whole vectors, and "tiled" the rows.
  const auto bytes = [&](Index k) {
    return backend() == "simd" ? lu->describe(Sparsity::dense(32), k).bytes
                               : lu->describe(Sparsity::dense(520 + k), 1).bytes;
  };
  const std::size_t step = bytes(width + 1) - bytes(width);
  EXPECT_GT(step, 6000 * width);
  EXPECT_LT(step, 9000 * width);
}

TEST_P(InstructionSets, AnswersInEitherLayout) {
  check_answers<double>(Precision::working, 0);
  check_answers<float>(Precision::working, 0);
  check_answers<double>(Precision::single, 4e-6);
}

TEST_P(InstructionSets, LargeLanes) {
  for (const Index n : {Index{128}, backend() == "simd" ? Index{160} : Index{211}}) {
    const auto doubles = support::random_systems<double>(n, 3);
    const auto floats = support::random_systems<float>(n, 3);
    for (const bool transposed : {false, true}) {
      EXPECT_TRUE(solves_all(doubles, solve(doubles, {transposed}), transposed));
      EXPECT_TRUE(solves_all(floats, solve(floats, {transposed}), transposed));
    }
  }
}

TEST_P(InstructionSets, SingleFactorsRoundToNearest) {
  // With n = 1 and b = 1, the solution is the stored reciprocal.
  const Systems<double> systems{1, kLanes, support::random_values<double>(kLanes, 103),
                                std::vector(kLanes, 1.0)};
  const std::vector<double> x = solve(systems, {.factors = Precision::single}).x;
  for (Index lane = 0; lane < kLanes; ++lane) {
    const double exact = 1 / systems.a[lane];
    EXPECT_EQ(x[lane], backend() == "simd" ? static_cast<double>(detail::ShortDouble(exact)) : exact);
  }
}

TEST_P(InstructionSets, SolvesInEitherDirectionAgree) {
  for (const Index n : {3, 22}) {
    const auto systems = support::random_systems<double>(n, kLanes + 100'000 / (n * n));
    const auto lu = make_solver<double>(Device::cpu(2), {.backend = backend()});
    lu->set_sparsity(Sparsity::dense(n), systems.lanes);
    lu->set_linearisation(contiguous(systems.a.data(), systems.lanes, n * n));
    std::vector<double> first = systems.b;
    std::vector<double> second = systems.b;
    lu->solve_in_place(contiguous(first.data(), systems.lanes, n));
    lu->solve_in_place(contiguous(second.data(), systems.lanes, n));
    EXPECT_TRUE(solves_all(systems, {first, lu->check(), std::vector<LaneStatus>(systems.lanes)}));
    EXPECT_TRUE(first == second) << "n = " << n;
  }
}

TEST_P(InstructionSets, BadLanesLeaveTheirPackAlone) {
  check_bad_lanes<double>(Precision::working);
  check_bad_lanes<float>(Precision::working);
  check_bad_lanes<double>(Precision::single);
}

TEST_P(InstructionSets, BitsDependOnNeitherThreadsNorLaneCount) {
  check_bits<double>();
  check_bits<float>();
}

TEST_P(InstructionSets, ShiftedWithMassAndLaneGammas) {
  for (const Index n : kSizes) {
    const auto jacobians = support::random_systems<double>(n, kLanes);
    const auto mass = support::random_values<double>(n * n, 101);
    const auto gammas = support::random_values<double>(kLanes, 102);
    auto formed = jacobians;
    for (Index k = 0; k < kLanes * n * n; ++k)
      formed.a[k] = mass[k % (n * n)] - gammas[k / (n * n)] * formed.a[k];

    for (const Order order : {Order::column_major, Order::row_major}) {
      const auto lu = make_solver<double>(Device::cpu(), {.backend = backend()});
      lu->set_sparsity(Sparsity::dense(n, order), kLanes);
      lu->set_linearisation(Shifted<double>{.jacobian = contiguous(jacobians.a.data(), kLanes, n * n),
                                            .lane_gamma = contiguous(gammas.data(), kLanes, 1),
                                            .mass = repeated(mass.data(), kLanes, n * n)});
      std::vector<double> x = formed.b;
      lu->solve_in_place(contiguous(x.data(), kLanes, n));
      EXPECT_TRUE(solves_all(formed, {x, lu->check(), std::vector<LaneStatus>(kLanes)},
                             order == Order::row_major, 1e-13));
    }
  }
}

TEST_P(InstructionSets, MemoryNeedNotBeAlignedToAVector) {
  const Device device = Device::cpu().with_allocator(std::make_shared<OffsetAllocator>());
  for (const Index n : {3, 10, 22}) {
    const auto systems = support::random_systems<double>(n, kLanes);
    EXPECT_TRUE(solves_all(systems, solve(systems, {.device = device})));
  }
}

}  // namespace
}  // namespace lanewise::conformance

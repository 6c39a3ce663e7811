// Lanes that the shared pivots do not suit, lanes that nothing suits, and bad patterns.
#include <cmath>

#include "fixture.hpp"
#include "support/counting_allocator.hpp"
#include "support/sparse_systems.hpp"

namespace lanewise::conformance {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class SparseFaults : public SparseFixture {};
LANEWISE_ON_BOTH_DEVICES(SparseFaults, "sparse");

TEST_P(SparseFaults, StalePivotsStillGiveTheAnswer) {
  const Rows usual = {{4, 1}, {2, 3}}, tiny = {{0x1p-60, 1}, {2, 3}}, zero = {{0, 1}, {2, 3}};
  const Compressed pattern(from_rows({usual}, {}));
  const auto lu = solver();
  lu->set_sparsity(pattern.sparsity, 1);
  for (const auto& systems : {from_rows({usual}, {6, 8}), from_rows({tiny}, {2, 8}),
                              from_rows({zero}, {2, 8}), from_rows({usual}, {6, 8})}) {
    factor(*lu, pattern, systems);
    const auto solution = finish(*lu, systems);
    EXPECT_THAT(solution.x, near({1, 2}));
    EXPECT_EQ(solution.report.fell_back, systems.a[0] == 4 ? 0 : 1);
  }
  EXPECT_THAT(run_sparse(from_rows({usual, tiny, zero}, {6, 8, 2, 8, 2, 8})).x, near({1, 2, 1, 2, 1, 2}));
}

TEST_P(SparseFaults, GrowthIsCaughtAtEveryStep) {
  // An arrow, whose shaft is sparse and whose point is full. In lane k, pivot k is tiny but not zero.
  constexpr Index kN = 60, kShaft = 19;
  auto systems = support::dominant_systems<double>(kN, kN);
  for (Index k = 0; k < kN * kShaft * kShaft; ++k) {
    const Index i = k / kShaft % kShaft, j = k % kShaft;
    if (i != j) systems.entry(k / (kShaft * kShaft), i, j) = 0;
  }
  const Compressed pattern(systems);
  const auto lu = solver({.ordering = Ordering::natural});
  lu->set_sparsity(pattern.sparsity, kN);
  factor(*lu, pattern, systems);
  EXPECT_EQ(lu->check().fell_back, 0);

  for (Index k = 0; k < kN; ++k) {
    for (Index j = 0; j <= k; ++j) systems.entry(k, k, j) *= 1e-12;
  }
  factor(*lu, pattern, systems);
  const auto solution = finish(*lu, systems);
  EXPECT_TRUE(solves_all(systems, solution));
  EXPECT_EQ(solution.report.fell_back, kN - 1) << "the last pivot has nothing left to spoil";
}

TEST_P(SparseFaults, HarmlessUpdatesNeedNoNewAnalysis) {
  auto systems = random_sparse<double>(Kind::permuted, 60, 9, 3);
  const Compressed pattern(systems);
  const auto memory = std::make_shared<support::CountingAllocator>(device());
  const auto lu = solver({}, device().with_allocator(memory));
  lu->set_sparsity(pattern.sparsity, systems.lanes);
  factor(*lu, pattern, systems);
  memory->limit = 0;
  for (int round = 0; round < 3; ++round) {
    const std::vector<double> noise = support::random_values<double>(std::ssize(systems.a), round);
    for (std::size_t k = 0; k < noise.size(); ++k) systems.a[k] *= 100 + 20 * noise[k];
    factor(*lu, pattern, systems);
    const auto solution = finish(*lu, systems);
    EXPECT_TRUE(solves_all(systems, solution));
    EXPECT_EQ(solution.report.fell_back, 0);
  }
}

TEST_P(SparseFaults, ConstraintsWithZeroDiagonalsShareTheirPivots) {
  constexpr Index kN = 40, kConstraints = 8;
  auto systems = random_sparse<double>(Kind::dominant, kN, 12, 2);
  for (Index lane = 0; lane < systems.lanes; ++lane) {
    for (Index c = 0; c < kConstraints; ++c) {
      const Index row = kN - 1 - c;
      for (Index j = kN - kConstraints; j < kN; ++j) systems.entry(lane, row, j) = 0;
      systems.entry(lane, row, 3 * c) = systems.entry(lane, 3 * c, row) = 5;
    }
  }
  const auto solution = run_sparse(systems);
  EXPECT_TRUE(solves_all(systems, solution, false, 1e-13));
  EXPECT_EQ(solution.report.fell_back, 0);
}

TEST_P(SparseFaults, MoreLanesFallBackThanThereArePlacesFor) {
  constexpr Index kLanes = 1200;
  auto systems = random_sparse<double>(Kind::dominant, 6, kLanes, 6, 2);
  const Compressed pattern(systems);
  const auto lu = solver();
  lu->set_sparsity(pattern.sparsity, kLanes);
  factor(*lu, pattern, systems);
  for (Index k = 0; k < kLanes * 6; ++k) systems.entry(k / 6, k % 6, k % 6) = 0;
  factor(*lu, pattern, systems);
  for (const bool transposed : {false, true}) {
    const auto solution = finish(*lu, systems, transposed);
    EXPECT_TRUE(solves_all(systems, solution, transposed));
    EXPECT_EQ(solution.report.fell_back, kLanes);
  }
}

TEST_P(SparseFaults, ABadLaneIsNamedAndSparesItsNeighbours) {
  for (const auto& [n, per_row] : {std::pair<Index, int>{12, 4}, {200, 2}}) {
    for (const Method method : {Method::lu, Method::cholesky, Method::qr}) {
      auto systems = random_sparse<double>(Kind::positive_definite, n, 10, per_row);
      for (Index i = 0; i < n; ++i) systems.entry(2, i, 5) = systems.entry(2, 5, i) = 0;
      systems.entry(4, 7, 7) = std::nan("");
      systems.entry(9, 0, 0) = INFINITY;
      const auto solution = run_sparse(systems, {.method = method});
      EXPECT_TRUE(solves(systems, solution));
      EXPECT_EQ(solution.report.failed, 3);
      EXPECT_EQ(solution.report.first_lane, 2);
      EXPECT_EQ(solution.report.position, 5);
      EXPECT_EQ(solution.report.reason,
                method == Method::cholesky ? Reason::not_positive_definite : Reason::singular);
      EXPECT_EQ(solution.status[4].reason, Reason::not_finite);
      if (method != Method::qr) {  // QR balances the rows first, which spreads the NaN along its row.
        EXPECT_EQ(solution.status[4].position, 7);
      }
      EXPECT_EQ(solution.status[9].reason, Reason::not_finite);
    }
  }
}

TEST_P(SparseFaults, CholeskyFindsASemidefiniteLane) {
  const auto solution = run_sparse(from_rows({{{4, 2}, {2, 5}}, {{4, 4}, {4, 4}}}, {8, 12, 8, 12}),
                                   {.method = Method::cholesky, .ordering = Ordering::natural});
  EXPECT_THAT(solution.x, near({1, 2, NAN, NAN}));
  EXPECT_EQ(solution.report.reason, Reason::not_positive_definite);
  EXPECT_EQ(solution.report.position, 1);
}

TEST_P(SparseFaults, TheToleranceDecidesWhatIsSingular) {
  const auto systems = from_rows({{{1, 1}, {1, 1 + 1e-8}}}, {1, 2});
  for (const Method method : {Method::cholesky, Method::qr}) {
    EXPECT_TRUE(solves_all(systems, run_sparse(systems, {.method = method})));
    EXPECT_EQ(run_sparse(systems, {.method = method, .singularity_tolerance = 1e-6}).report.failed, 1);
  }
  EXPECT_THAT([] { return solver({.singularity_tolerance = -1}); }, refuses("tolerance is -1"));
}

TEST_P(SparseFaults, BadPatternsNameTheirRow) {
  const auto refused = [](std::vector<int> starts, std::vector<int> indices, const char* words) {
    EXPECT_THAT([&] { Sparsity::csr(3, starts, indices); }, ThrowsMessage<UsageError>(HasSubstr(words)));
  };
  refused({0, 1, 2}, {0, 1}, "starts has 3 elements, expected 4");
  refused({1, 2, 3, 4}, {0, 1, 2}, "row 0 starts at 1");
  refused({0, 2, 1, 3}, {0, 1, 2}, "row 1 starts at 2 but ends at 1");
  refused({0, 1, 2, 4}, {0, 1, 2}, "row 2 ends at 4");
  refused({0, 1, 2, 3}, {0, 3, 2}, "row 1 has column 3");
  refused({0, 1, 2, 3}, {0, 1, -1}, "row 2 has column -1");
  refused({0, 1, 3, 4}, {0, 1, 1, 2}, "row 1 has column 1 twice");

  const Buffer<double> a = upload<double>({1, 2, 3, 4});
  const auto lu = solver();
  lu->set_sparsity(Sparsity::csr(3, std::vector{0, 2, 3, 4}, std::vector{1, 2, 0, 0}), 1);
  EXPECT_THAT([&] { lu->set_linearisation(contiguous(a.data(), 1, 4)); },
              ThrowsMessage<UsageError>(AllOf(HasSubstr("structurally singular"), HasSubstr("row 2"))));
  lu->set_linearisation(Shifted<double>{contiguous(a.data(), 1, 4), 0.01});
  EXPECT_TRUE(lu->check().ok());
}

TEST_P(SparseFaults, FillThatCannotFitIsRefusedWithItsSize) {
  // In its natural order, an arrow that points at the first entry fills in completely.
  constexpr int kN = 100'000;
  std::vector<int> starts{0}, indices(kN);
  std::iota(indices.begin(), indices.end(), 0);
  for (int row = 1; row <= kN; ++row) {
    starts.push_back(static_cast<int>(indices.size()));
    if (row < kN) indices.insert(indices.end(), {0, row});
  }
  const Sparsity arrow = Sparsity::csr(kN, starts, indices);
  EXPECT_THAT([&] { solver({.ordering = Ordering::natural})->set_sparsity(arrow, 1); },
              ThrowsMessage<OutOfMemory>(HasSubstr("10000000000 entries")));
  EXPECT_THAT([&] { solver()->set_sparsity(support::laplacian(30).sparsity(), Index{1} << 32); },
              ThrowsMessage<OutOfMemory>(HasSubstr("cannot allocate")));
}

TEST_P(SparseFaults, ZeroLanesDoNothing) {
  const Sparsity grid = support::laplacian(5).sparsity();
  const auto lu = solver();
  lu->set_sparsity(grid, 0);
  lu->set_linearisation(contiguous<double>(nullptr, 0, grid.entries()));
  lu->solve_in_place(contiguous<double>(nullptr, 0, 25));
  EXPECT_TRUE(lu->check().ok());
}

}  // namespace
}  // namespace lanewise::conformance

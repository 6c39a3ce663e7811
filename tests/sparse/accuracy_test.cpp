// Good sparse lanes get right answers, by every method, ordering and layout.
#include <cmath>

#include "fixture.hpp"
#include "support/counting_allocator.hpp"
#include "support/kinetics.hpp"

namespace lanewise::conformance {
namespace {

/// Diagonally dominant, with `reach` random entries on either side. It has no right-hand sides.
support::SparseSystems banded(int n, int reach, Index lanes) {
  support::SparseSystems band{.n = n, .lanes = lanes};
  std::vector<Index> diagonal;
  for (int row = 0; row < n; ++row) {
    for (int column = std::max(row - reach, 0); column < std::min(row + reach + 1, n); ++column) {
      if (column == row) diagonal.push_back(band.entries());
      band.columns.push_back(column);
    }
    band.starts.push_back(static_cast<int>(band.entries()));
  }
  band.a = support::random_values<double>(lanes * band.entries(), 3);
  for (Index lane = 0; lane < lanes; ++lane) {
    for (const Index k : diagonal) band.a[lane * band.entries() + k] += 2 * reach + 2;
  }
  return band;
}

class SparseAccuracy : public SparseFixture {
 protected:
  /// For systems too large for a dense judge: their right-hand sides are made from the solutions.
  static void expect_known_solutions(LinearSolver<double>& shaped, const support::SparseSystems& systems,
                                     Index per_lane, bool transposed) {
    const Index n = systems.n, vectors = systems.lanes * per_lane;
    const std::vector<double> expected = support::random_values<double>(vectors * n, 1);
    std::vector<double> b(vectors * n);
    for (Index vector = 0; vector < vectors; ++vector) {
      for (Index row = 0; row < n; ++row) {
        for (int k = systems.starts[row]; k < systems.starts[row + 1]; ++k) {
          Index to = vector * n + row, from = vector * n + systems.columns[k];
          if (transposed) std::swap(to, from);
          b[to] += systems.matrix(vector / per_lane)[k] * expected[from];
        }
      }
    }
    const Buffer<double> a = upload(systems.a);
    Buffer<double> x = upload(b);
    shaped.set_linearisation(contiguous(a.data(), systems.lanes, systems.entries()));
    const Batch<double> view = contiguous(x.data(), vectors, n);
    transposed ? shaped.solve_transposed_in_place(view) : shaped.solve_in_place(view);
    EXPECT_THAT(x.to_host(), ::testing::Pointwise(::testing::DoubleNear(1e-10), expected));
  }

  template <class T>
  static void check_random_patterns() {
    constexpr double kTolerance = 300 * std::numeric_limits<T>::epsilon();
    int turn = 0;
    for (const auto& [n, per_row] :
         {std::pair{1, 0}, {2, 1}, {7, 2}, {33, 1}, {40, 6}, {90, 1}, {101, 8}, {200, 3}}) {
      for (const auto& [method, kind] : {std::pair{Method::lu, Kind::dominant},
                                         {Method::lu, Kind::permuted},
                                         {Method::lu, Kind::wild},
                                         {Method::qr, Kind::permuted},
                                         {Method::cholesky, Kind::positive_definite}}) {
        const auto systems = random_sparse<T>(kind, n, n > 64 ? 3 : n > 33 ? 7 : 19, per_row, 1 + turn % 3);
        const Order order = ++turn % 2 ? Order::row_major : Order::column_major;
        for (const bool transposed : {false, true}) {
          EXPECT_TRUE(solves_all(systems, run_sparse(systems, {.method = method}, transposed, order),
                                 transposed, kTolerance))
              << "case " << turn << ", transposed " << transposed;
        }
      }
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(SparseAccuracy, "sparse");

TEST_P(SparseAccuracy, RandomPatternsInDouble) { check_random_patterns<double>(); }
TEST_P(SparseAccuracy, RandomPatternsInFloat) { check_random_patterns<float>(); }

TEST_P(SparseAccuracy, RowsAreNotReadAsColumns) {
  for (const Order order : {Order::row_major, Order::column_major}) {
    for (const Method method : {Method::lu, Method::qr}) {
      EXPECT_THAT(run_sparse(from_rows({kG}, {7, 6, 10}), {.method = method}, false, order).x,
                  near({1, 2, 3}));
      EXPECT_THAT(run_sparse(from_rows({kG}, {11, 4, 10}), {.method = method}, true, order).x,
                  near({1, 2, 3}));
    }
  }
}

TEST_P(SparseAccuracy, EveryOrderingSolvesAndTheyReduceFill) {
  auto systems = support::laplacian(16).dense();
  systems.b = support::random_values<double>(systems.n, 1);
  const auto bytes = [&](Ordering ordering) {
    for (const Method method : {Method::lu, Method::cholesky, Method::qr}) {
      EXPECT_TRUE(solves_all(systems, run_sparse(systems, {.method = method, .ordering = ordering})));
    }
    return solver({.method = Method::cholesky, .ordering = ordering})
        ->describe(Compressed(systems).sparsity, 1000)
        .bytes;
  };
  const std::size_t natural = bytes(Ordering::natural);
  EXPECT_LT(bytes(Ordering::automatic), natural);
  EXPECT_LT(bytes(Ordering::amd), natural);
  EXPECT_LT(bytes(Ordering::reverse_cuthill_mckee), natural);
  try {
    EXPECT_LT(bytes(Ordering::metis), natural);
  } catch (const UsageError& error) {
    EXPECT_THAT(error.what(), ::testing::HasSubstr("no METIS"));
  }
}

TEST_P(SparseAccuracy, TheAutomaticOrderingFillsLessThanAmdOnKinetics) {
  for (const std::string name : {"dodecane", "hexane_sparse"}) {
    const Sparsity pattern = support::load_sparse_kinetics(name).newton.sparsity();
    EXPECT_LT(solver()->describe(pattern, 10'000).bytes,
              solver({.ordering = Ordering::amd})->describe(pattern, 10'000).bytes);
  }
}

TEST_P(SparseAccuracy, AShiftSuppliesAMissingDiagonal) {
  const Buffer<double> jacobian = upload<double>({1, -4});
  for (const char* backend : {"sparse", "auto"}) {
    const auto lu = make_solver<double>(device(), {.backend = backend});
    lu->set_sparsity(Sparsity::csr(2, std::vector{0, 1, 2}, std::vector{1, 0}), 1);
    lu->set_linearisation(Shifted<double>{contiguous(jacobian.data(), 1, 2), 0.5});
    EXPECT_THAT(finish(*lu, from_rows({{{1, -0.5}, {2, 1}}}, {0, 4})).x, near({1, 2}));
  }
}

TEST_P(SparseAccuracy, InterleavedLanesWithAMassAndGammasOfTheirOwn) {
  constexpr Index kLanes = 11;
  for (const auto& [n, per_row] : {std::pair<Index, int>{30, 6}, {180, 2}}) {
    const auto jacobians = random_sparse<double>(Kind::wild, n, kLanes, per_row);
    const Compressed pattern(jacobians);
    const Index entries = pattern.sparsity.entries();
    const std::vector<double> gammas = support::random_values<double>(kLanes, 2);
    auto formed = jacobians;
    std::vector<double> mass, across(kLanes * entries), b(kLanes * n);
    for (Index k = 0; k < entries; ++k) {
      const Index place = pattern.places[k];
      mass.push_back(place % (n + 1) == 0 ? 20 : 0.1);
      for (Index lane = 0; lane < kLanes; ++lane) {
        across[k * kLanes + lane] = jacobians.matrix(lane)[place];
        formed.a[lane * n * n + place] = mass[k] - gammas[lane] * across[k * kLanes + lane];
      }
    }
    for (Index k = 0; k < kLanes * n; ++k) b[k % n * kLanes + k / n] = formed.b[k];

    const Buffer<double> j = upload(across), m = upload(mass), g = upload(gammas);
    Buffer<double> x = upload(b);
    const auto lu = solver();
    lu->set_sparsity(pattern.sparsity, kLanes);
    lu->set_linearisation(Shifted<double>{interleaved(j.data(), kLanes, entries), 0,
                                          contiguous(g.data(), kLanes, 1),
                                          repeated(m.data(), kLanes, entries)});
    lu->solve_in_place(interleaved(x.data(), kLanes, n));
    const std::vector<double> solved = x.to_host();
    for (Index k = 0; k < kLanes * n; ++k) b[k] = solved[k % n * kLanes + k / n];
    EXPECT_TRUE(solves_all(formed, {b, lu->check(), std::vector<LaneStatus>(kLanes)}));
  }
}

TEST_P(SparseAccuracy, KineticsJacobians) {
  for (const std::string name : {"gri30", "dodecane", "dodecane_sparse", "hexane_sparse"}) {
    const support::SparseKinetics set = support::load_sparse_kinetics(name);
    const Index n = set.newton.n, lanes = set.newton.lanes;
    const Buffer<double> jacobians = upload(set.jacobians), gammas = upload(set.gammas);
    Buffer<double> x = upload(set.newton.b);
    const auto lu = make_solver<double>(device());
    lu->set_sparsity(set.newton.sparsity(), lanes);
    EXPECT_EQ(lu->backend() == "sparse", name != "gri30") << "only that one fills in almost completely";
    lu->set_linearisation(
        Shifted<double>{.jacobian = contiguous(jacobians.data(), lanes, set.newton.entries()),
                        .lane_gamma = contiguous(gammas.data(), lanes, 1)});
    lu->solve_in_place(contiguous(x.data(), lanes, n));
    EXPECT_EQ(lu->check().fell_back, 0) << name;
    const std::vector<double> solved = x.to_host();
    for (Index lane = 0; lane < lanes; lane += 3) {
      EXPECT_LT(forward_error(set.newton, lane, std::span(solved).subspan(lane * n, n),
                              std::span(set.weights).subspan(lane * n, n)),
                1e-10)
          << name << ", lane " << lane;
    }
  }
}

TEST_P(SparseAccuracy, OneLargeLaplacian) {
  const support::SparseSystems grid = support::laplacian(200);
  const auto memory = std::make_shared<support::CountingAllocator>(device());
  memory->limit = 256 << 20;  // A fiftieth of the dense matrix.
  for (const Method method : {Method::lu, Method::cholesky, Method::qr}) {
    const auto made = solver({.method = method}, device().with_allocator(memory));
    made->set_sparsity(grid.sparsity(), 1);
    expect_known_solutions(*made, grid, 1, false);
  }
}

// Four vectors of this length exceed a multiprocessor's shared memory.
TEST_P(SparseAccuracy, LongChainsByEveryMethodAndWithPivotsOfTheirOwn) {
  support::SparseSystems chains = banded(7500, 1, 2);
  for (const Method method : {Method::qr, Method::lu}) {
    const auto made = solver({.method = method});
    made->set_sparsity(chains.sparsity(), chains.lanes);
    expect_known_solutions(*made, chains, 2, false);
    EXPECT_EQ(made->check().fell_back, 0);

    support::SparseSystems stale = chains;
    stale.a[0] = stale.a[stale.entries() - 1] = 0;  // Either end may be the first pivot.
    expect_known_solutions(*made, stale, 2, true);
    EXPECT_EQ(made->check().fell_back, method == Method::lu ? 1 : 0);
  }
  for (double& value : chains.a) value = value > 1 ? value : -1;
  const auto cholesky = solver({.method = Method::cholesky});
  cholesky->set_sparsity(chains.sparsity(), chains.lanes);
  expect_known_solutions(*cholesky, chains, 2, false);
}

// This LU has more products than a GPU lists, so there it goes column by column.
TEST_P(SparseAccuracy, AWideBand) {
  const support::SparseSystems band = banded(520, 120, 1);
  const auto lu = solver({.ordering = Ordering::natural});
  lu->set_sparsity(band.sparsity(), band.lanes);
  expect_known_solutions(*lu, band, 2, false);
  EXPECT_EQ(lu->check().fell_back, 0);
}

TEST_P(SparseAccuracy, MoreLanesThanAGridHas) {
  constexpr Index kLanes = 65'537;
  const auto one = from_rows({kG}, {7, 6, 10});
  const Compressed pattern(one);
  const Buffer<double> a = upload(pattern.values(one));
  Buffer<double> x = support::tile(device(), one.b, 3 * kLanes);
  const auto lu = solver();
  lu->set_sparsity(pattern.sparsity, kLanes);
  lu->set_linearisation(repeated(a.data(), kLanes, pattern.sparsity.entries()));
  lu->solve_in_place(contiguous(x.data(), kLanes, 3));
  EXPECT_THAT(x.to_host(),
              near(support::tile(Device::cpu(), std::vector{1.0, 2.0, 3.0}, 3 * kLanes).to_host()));
}

TEST_P(SparseAccuracy, BitsDoNotDependOnTheRun) {
  const auto systems = random_sparse<double>(Kind::dominant, 200, 5, 3);
  for (const Method method : {Method::lu, Method::qr}) {
    const std::vector<double> x = run_sparse(systems, {.method = method}).x;
    for (int again = 0; again < 3; ++again) EXPECT_TRUE(run_sparse(systems, {.method = method}).x == x);
  }
}

}  // namespace
}  // namespace lanewise::conformance

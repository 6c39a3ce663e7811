// Bordered, saddle-point, shuffled and badly scaled systems, and lanes that must not spoil the shared pivots.
#include <random>

#include "known.hpp"
#include "support/kinetics.hpp"

namespace lanewise::conformance {
namespace {

using support::from_triplets;

SparseSystems chain(int n) {
  std::vector<Triplet> triplets{{0, 0, 4}};
  for (int i = 1; i < n; ++i) triplets.insert(triplets.end(), {{i, i, 4}, {i, i - 1, -1}, {i - 1, i, -1}});
  return from_triplets(n, triplets);
}

/// Dominant blocks of `size` on the diagonal, and three entries at random to the left of each.
SparseSystems block_triangular(int n, int size) {
  std::mt19937 random(1);
  std::vector<Triplet> triplets;
  for (int i = 0; i < n; ++i) {
    const int first = i - i % size;
    for (int j = first; j < first + size; ++j) triplets.push_back({i, j, i == j ? 8.0 : 1});
    for (int k = 0; k < 3 && first > 0; ++k) triplets.push_back({i, static_cast<int>(random() % first), 1});
  }
  return from_triplets(n, triplets);
}

class SparseStructures : public KnownSolutions {
 protected:
  /// Blocks [p 1; 1 1] and [1], and one whose second diagonal pivot cancels.
  template <class T>
  static void check_stale_pivot(int large, double tolerance) {
    const auto with = [](double p) {
      return from_triplets(6, {{0, 0, p},
                               {0, 1, 1},
                               {1, 0, 1},
                               {1, 1, 1},
                               {2, 2, 1},
                               {3, 3, 1},
                               {3, 4, 1},
                               {4, 3, 1},
                               {4, 4, 1},
                               {4, 5, 1},
                               {5, 4, 1},
                               {5, 5, 1}});
    };
    for (int line = 0; line < 6; ++line) {
      for (const int exponent : {large, -large}) {
        std::vector<int> scales(6);
        scales[line] = exponent;
        for (const Scaling& scaling : {Scaling{scales, {}}, Scaling{{}, scales}}) {
          const auto lu = shaped_for<T>(with(2), {.ordering = Ordering::natural});
          for (const double p : {2.0, 1e-6, 1e-12, 1e-18}) {
            EXPECT_TRUE(solves_within(*lu, with(p), tolerance, scaling))
                << "line " << line << " by 2^" << exponent << ", rows " << scaling.columns.empty()
                << ", p = " << p;
            EXPECT_EQ(lu->check().fell_back, p == 2 ? 0 : 1);
          }
        }
      }
    }
  }

  template <class T>
  static void check_distant_scales(int exponent) {
    for (const SparseSystems& system : {from_triplets(2, {{0, 0, 1}, {0, 1, 1}, {1, 1, 1}}),
                                        from_triplets(2, {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}}), chain(2)}) {
      for (const std::vector<int>& scales :
           {std::vector{-exponent, exponent}, std::vector{exponent, -exponent}}) {
        for (const Scaling& scaling : {Scaling{scales, {}}, Scaling{{}, scales}}) {
          EXPECT_TRUE(
              solves_within(*shaped_for<T>(system), system, 16 * std::numeric_limits<T>::epsilon(), scaling))
              << "rows " << scaling.columns.empty() << ", first by 2^" << scales[0] << ", "
              << system.starts[1] << " of " << system.entries();
        }
      }
    }
  }

  /// The sizes at which a launch changes on an H100, for 16 and for 4 vectors a block: beyond 48 KiB of
  /// shared memory, and beyond all of it. Then the head's slots leave the chip.
  template <class T>
  static void check_launch_sizes(std::initializer_list<int> last_sizes, double tolerance) {
    for (const int last : last_sizes) {
      for (const int n : {last, last + 1}) {
        const SparseSystems usual = chain(n);
        for (const Method method : {Method::cholesky, Method::qr}) {
          EXPECT_TRUE(solves_within(*shaped_for<T>(usual, {.method = method}), usual, tolerance)) << n;
        }
        const auto lu = shaped_for<T>(usual);
        EXPECT_TRUE(solves_within(*lu, usual, tolerance)) << n;
        SparseSystems stale = usual;
        stale.a.front() = stale.a.back() = 0;
        EXPECT_TRUE(solves_within(*lu, stale, 10 * tolerance)) << n;
        EXPECT_EQ(lu->check().fell_back, 1);
      }
    }
  }

  template <class T>
  static void check_zero_rows() {
    for (const int n : {3, 10, 30}) {
      std::vector<Triplet> triplets(n * n);
      for (int k = 0; k < n * n; ++k) triplets[k] = {k / n, k % n, 0};
      SparseSystems systems = repeat(from_triplets(n, triplets), 600);
      systems.a = support::random_values<double>(std::ssize(systems.a), n);
      for (Index lane = 0; lane < systems.lanes; ++lane)
        std::fill_n(&systems.a[(lane * n + lane % n) * n], n, 0);
      const auto qr = shaped_for<T>(systems, {.method = Method::qr});
      for (const Outcome& outcome : solve_known(*qr, device(), systems)) {
        ASSERT_EQ(outcome.status.reason, Reason::singular);
        ASSERT_TRUE(outcome.is_all_nan);
      }
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(SparseStructures, "sparse");

TEST_P(SparseStructures, NoScalingHidesAStalePivot) {
  check_stale_pivot<double>(70, 1e-14);
  check_stale_pivot<float>(70, 1e-5);
}

TEST_P(SparseStructures, RowsAndColumnsAtTheEndsOfTheRange) {
  check_distant_scales<double>(565);
  check_distant_scales<float>(76);
}

TEST_P(SparseStructures, QrFailsEveryLaneWithARowOfZeros) {
  check_zero_rows<double>();
  check_zero_rows<float>();
}

TEST_P(SparseStructures, PartialPivotingFailsOnlyWhereGrowthRuinsIt) {
  for (const int n : {30, 64}) {
    std::vector<Triplet> wilkinson(n * n);
    for (int k = 0; k < n * n; ++k) {
      const int i = k / n, j = k % n;
      wilkinson[k] = {i, j, i == j || j == n - 1 ? 1 : j < i ? -0.99 : 0};
    }
    SparseSystems systems = from_triplets(n, wilkinson), usual = systems;
    for (int i = 0; i < n; ++i) usual.a[i * n + i] = n;
    const auto lu = shaped_for(systems, {.ordering = Ordering::natural});
    EXPECT_TRUE(solves_within(*lu, usual, 1e-13));
    const Outcome outcome = solve_known(*lu, device(), systems)[0];
    EXPECT_TRUE(outcome.status.fell_back);
    EXPECT_EQ(outcome.status.reason, n == 30 ? Reason::none : Reason::unstable);
    EXPECT_TRUE(n == 30 ? outcome.error < 1e-13 : outcome.is_all_nan) << outcome.error;
  }
}

TEST_P(SparseStructures, ArrowsNeedNoFill) {
  for (const int n : {3000, 20'000}) {
    const SparseSystems arrow = support::arrow(n);
    for (const Method method : {Method::lu, Method::qr}) {
      const auto made = shaped_for(arrow, {.method = method});
      EXPECT_TRUE(solves_within(*made, arrow, 1e-11)) << n;
      EXPECT_EQ(made->check().fell_back, 0);
      EXPECT_LT(made->description().bytes, 1000 * n);
      EXPECT_LE(made->description().factor_entries, (method == Method::lu ? 3 : 30) * n);
      EXPECT_TRUE(solves_within(*shaped_for<float>(arrow, {.method = method}), arrow, 2e-3)) << n;
    }
  }
}

TEST_P(SparseStructures, ALaplacianWithAMeanOfZero) {
  const SparseSystems bordered = repeat(support::bordered_laplacian(60), 2);
  for (const Method method : {Method::lu, Method::qr}) {
    const auto made = shaped_for(bordered, {.method = method});
    EXPECT_TRUE(solves_within(*made, bordered, 1e-10));
    EXPECT_LT(made->description().factor_entries, 120 * bordered.n);
    // A GPU's list of products is the larger part, and does not grow with the lanes.
    EXPECT_LT(made->description().bytes, (GetParam().gpu ? 48 : 16) << 20)
        << "the lanes would take 200 MB if dense";
    EXPECT_TRUE(solves_within(*shaped_for<float>(bordered, {.method = method}), bordered, 1e-2));
  }
}

TEST_P(SparseStructures, SaddlePointsShareTheirPivots) {
  const SparseSystems stokes = repeat(support::stokes(30), 2);
  for (const SparseSystems& systems : {stokes, support::shuffled(stokes)}) {
    for (const Method method : {Method::lu, Method::qr}) {
      const auto made = shaped_for(systems, {.method = method});
      EXPECT_TRUE(solves_within(*made, systems, 1e-9));
      EXPECT_EQ(made->check().fell_back, 0);
      EXPECT_LT(made->description().factor_entries, 150 * systems.n);
    }
  }
}

TEST_P(SparseStructures, IndefiniteLanesShareTheirPivots) {
  SparseSystems helmholtz = support::laplacian(40);
  for (double& value : helmholtz.a) value = value == 4 ? 2.7 : value;
  SparseSystems small_block = support::stokes(12);  // As in a DAE of index 2, at a short step.
  for (Index k = 0; const auto [row, column, value] : triplets_of(small_block)) {
    small_block.a[k++] = std::max(row, column) < 2 * 12 * 12 ? 1e-4 * value : value;
  }
  for (const SparseSystems& systems : {helmholtz, small_block, support::bordered_laplacian(30)}) {
    const auto lu = shaped_for(systems);
    EXPECT_TRUE(solves_within(*lu, systems, 1e-9));
    EXPECT_EQ(lu->check().fell_back, 0);
  }
}

TEST_P(SparseStructures, ShuffledAndTriangularPatternsDoNotFillIn) {
  constexpr int kN = 30'000;
  for (const SparseSystems& systems : {support::shuffled(chain(kN)), support::shuffled(chain(500)),
                                       block_triangular(kN, 1), support::shuffled(block_triangular(kN, 1))}) {
    const auto lu = shaped_for(systems);
    EXPECT_EQ(lu->description().factor_entries, systems.entries());
    EXPECT_TRUE(solves_within(*lu, systems, 1e-14));
    EXPECT_EQ(lu->description().factor_entries, systems.entries());
    EXPECT_EQ(lu->check().fell_back, 0);
  }
  const SparseSystems blocks = block_triangular(kN, 2);
  const auto lu = shaped_for(blocks);
  EXPECT_LT(lu->description().factor_entries, 2 * blocks.entries());
  EXPECT_TRUE(solves_within(*lu, blocks, 1e-14));

  const SparseSystems grid = support::laplacian(60), mixed = support::shuffled(grid);
  EXPECT_LT(shaped_for(mixed)->description().factor_entries,
            1.2 * shaped_for(grid)->description().factor_entries);
}

TEST_P(SparseStructures, AShiftFindsRoomInAShuffledPattern) {
  const SparseSystems plain = support::shuffled(chain(400));
  std::vector<Triplet> formed = triplets_of(plain);
  for (Triplet& entry : formed) entry.value /= -16;
  for (int i = 0; i < plain.n; ++i) formed.push_back({i, i, 1});
  std::vector<double> b(plain.n);
  for (const Triplet& entry : formed) b[entry.row] += entry.value;
  for (const Method method : {Method::lu, Method::qr}) {
    const auto made = shaped_for(plain, {.method = method});
    EXPECT_TRUE(solves_within(*made, plain, 1e-14));
    const Buffer<double> jacobian = upload(plain.a);
    Buffer<double> x = upload(b);
    made->factor(Shifted<double>{contiguous(jacobian.data(), 1, plain.entries()), 1.0 / 16});
    made->solve(contiguous(x.data(), 1, plain.n));
    EXPECT_THAT(x.to_host(), near(std::vector(plain.n, 1.0)));
    EXPECT_EQ(made->check().fell_back, 0);
    EXPECT_TRUE(solves_within(*made, plain, 1e-13));
  }
}

TEST_P(SparseStructures, BadLanesDoNotChooseThePivots) {
  constexpr int kN = 4000;  // Blocks [1e-6 1; 1 1e-6], and a full last row.
  std::vector<Triplet> triplets;
  for (int i = 0; i < kN; ++i) {
    for (int j = i == kN - 1 ? 0 : i & ~1; j <= (i | 1); ++j)
      triplets.push_back({i, j, j == i ? 1e-6 : j == (i ^ 1) ? 1 : 1e-3});
  }
  // With 16 lanes, the bad ones are all that are sampled at first.
  for (const auto& [lanes, every] : {std::pair{8, 8}, {16, 2}}) {
    for (const double spoiler : {0.0, std::nan("")}) {
      const SparseSystems good = repeat(from_triplets(kN, triplets), lanes);
      SparseSystems spoiled = good;
      for (int lane = 0; lane < lanes; lane += every)
        std::fill_n(&spoiled.a[lane * good.entries() + 1], 3, spoiler);
      const auto lu = shaped_for(good);
      const std::vector<Outcome> outcomes = solve_known(*lu, device(), spoiled);
      for (int lane = 0; lane < lanes; ++lane) {
        if (lane % every == 0) {
          EXPECT_EQ(outcomes[lane].status.reason, spoiler == 0 ? Reason::singular : Reason::not_finite);
        } else {
          EXPECT_TRUE(are_within({&outcomes[lane], 1}, 1e-13));
        }
      }
      EXPECT_TRUE(solves_within(*lu, good, 1e-13));
      EXPECT_EQ(lu->check().fell_back, 0);
    }
  }
}

TEST_P(SparseStructures, WithoutAFallbackPivotsWaitForARegularLane) {
  SparseSystems blocks = block_triangular(10'000, 2), zeros = blocks;
  std::ranges::fill(zeros.a, 0);
  for (double& value : blocks.a) value = value == 8 ? 0 : value;
  for (int i = 0; i < blocks.n; ++i) blocks.a[blocks.starts[i + 1] - 1 - i % 2] = 8;
  const auto lu = shaped_for(blocks);
  EXPECT_EQ(solve_known(*lu, device(), zeros)[0].status.reason, Reason::unstable);
  EXPECT_TRUE(solves_within(*lu, blocks, 1e-14));
}

TEST_P(SparseStructures, ReanalysingRenewsStalePivots) {
  const SparseSystems usual = chain(50);
  SparseSystems stale = usual;
  for (double& value : stale.a) value = value == 4 ? 1e-9 : value;
  const auto lu = shaped_for(usual);
  EXPECT_TRUE(solves_within(*lu, usual, 1e-14));
  EXPECT_TRUE(solves_within(*lu, stale, 1e-13));
  EXPECT_EQ(lu->check().fell_back, 1);
  lu->reanalyse();
  EXPECT_TRUE(solves_within(*lu, stale, 1e-13));
  EXPECT_EQ(lu->check().fell_back, 0);
}

TEST_P(SparseStructures, KineticsRaiseNoFalseAlarmAtLargeGammas) {
  for (const std::string name : {"h2o2", "gri30", "dodecane", "dodecane_sparse", "hexane_sparse"}) {
    const support::SparseKinetics set = support::load_sparse_kinetics(name);
    const Index n = set.newton.n, lanes = set.newton.lanes;
    const Buffer<double> jacobians = upload(set.jacobians);
    for (const char* backend : {"sparse", "shared"}) {
      if (backend == std::string("shared") && (!GetParam().gpu || n > 128)) continue;
      const auto lu =
          make_solver<double>(device(), {.pivoting = Pivoting::diagonal_first, .backend = backend});
      lu->set_sparsity(set.newton.sparsity(), lanes);
      for (const double stretch : {1.0, 1e2, 1e4, 1e6}) {
        std::vector<double> gammas = set.gammas;
        for (double& gamma : gammas) gamma *= stretch;
        const Buffer<double> g = upload(gammas);
        lu->factor(Shifted<double>{.jacobian = contiguous(jacobians.data(), lanes, set.newton.entries()),
                                   .lane_gamma = contiguous(g.data(), lanes, 1)});
        const Report report = lu->check();
        EXPECT_EQ(report.failed + (stretch <= 100 ? report.fell_back : 0), 0)
            << name << " by " << backend << " at " << stretch;
      }
    }
  }
}

TEST_P(SparseStructures, KineticsKeepTheirDiagonalInFloat) {
  for (const char* name : {"h2o2", "gri30", "dodecane", "dodecane_sparse", "hexane_sparse"}) {
    const SparseSystems newton = support::load_sparse_kinetics(name).newton;
    const auto lu = shaped_for<float>(newton);
    const Index entries = lu->description().factor_entries;
    solve_known(*lu, device(), newton);
    EXPECT_EQ(lu->check().failed + lu->check().fell_back, 0) << name;
    EXPECT_EQ(lu->description().factor_entries, entries) << name;
  }
}

TEST_P(SparseStructures, EverySizeAtWhichALaunchChanges) {
  if (!GetParam().gpu) return check_launch_sizes<double>({378}, 1e-14);
  check_launch_sizes<double>({378, 382, 1536, 1808, 2048, 7232, 9685}, 1e-14);
  check_launch_sizes<float>({762, 765, 3072, 3616, 4095, 14'464, 19'369}, 1e-5);
}

}  // namespace
}  // namespace lanewise::conformance

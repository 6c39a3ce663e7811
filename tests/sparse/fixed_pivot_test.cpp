// Diagonal and shared pivots follow one growth check, on every backend and device, and no scaling defeats it.
#include <lanewise/detail/growth.hpp>

#include <random>

#include "known.hpp"

namespace lanewise::conformance {
namespace {

using support::from_triplets;

/// By what factor a lane's elimination on the diagonal exceeds the check's bounds on products.
template <class T>
long double excess(const SparseSystems& systems, Index lane, const Scaling& scaling) {
  const Index n = systems.n;
  std::vector<long double> a(n * n);
  long double largest = 0, worst = 0;
  for (const auto [row, column, value] : triplets_of(systems, lane)) {
    a[row * n + column] = std::ldexp(static_cast<T>(value), scaling.rows[row] + scaling.columns[column]);
    largest = std::max(largest, std::abs(a[row * n + column]));
  }
  const std::vector<long double> given = a;
  constexpr detail::GrowthLimits<T> kLimits;
  for (Index k = 0; k < n; ++k) {
    for (Index i = k + 1; i < n; ++i) {
      for (Index j = k + 1; j < n && a[i * n + k] != 0; ++j) {
        const long double product = a[i * n + k] / a[k * n + k] * a[k * n + j];
        a[i * n + j] -= product;
        worst = std::max(worst, std::abs(product) / largest / kLimits.normwise);
        if (i == j) worst = std::max(worst, std::abs(product / given[i * n + i]) / kLimits.diagonal);
      }
    }
  }
  return worst;
}

/// Dominant lanes with `reach` entries on either side of the diagonal. Neighbours are strongly coupled.
SparseSystems band(int n, int reach, Index lanes) {
  std::vector<Triplet> triplets;
  for (int i = 0; i < n; ++i) {
    for (int j = std::max(i - reach, 0); j < std::min(i + reach + 1, n); ++j) {
      triplets.push_back({i, j, i == j ? 4 : std::abs(i - j) == 1 ? 1 : std::cos(i + 3 * j) / n});
    }
  }
  return repeat(from_triplets(n, triplets), lanes);
}

class FixedPivots : public KnownSolutions {
 protected:
  template <class T>
  static void check(int n, int reach, const char* backend) {
    constexpr int kLanes = 24;
    std::mt19937 random(n);
    const SparseSystems usual = band(n, reach, kLanes);
    SparseSystems weak = usual;  // In lane l, one row has 2^-l of its entries up to the diagonal.
    for (int lane = 0; lane < kLanes; ++lane) {
      const int row = static_cast<int>(random() % (n - 1));
      for (int k = weak.starts[row]; weak.columns[k] <= row; ++k)
        weak.a[lane * weak.entries() + k] *= std::ldexp(1, -lane);
    }
    const auto lu = make_solver<T>(
        device(), {.pivoting = Pivoting::diagonal_first, .backend = backend, .ordering = Ordering::natural});
    lu->set_sparsity(usual.sparsity(), kLanes);
    solve_known(*lu, device(), usual);

    for (const auto& [of_rows, of_columns] : {std::pair{1U, 1U}, {24U, 1U}, {1U, 24U}, {24U, 24U}}) {
      Scaling scaling;
      for (int i = 0; i < n; ++i) {
        scaling.rows.push_back(static_cast<int>(random() % of_rows));
        scaling.columns.push_back(static_cast<int>(random() % of_columns));
      }
      const std::vector<Outcome> outcomes = solve_known(*lu, device(), weak, false, scaling);
      for (int lane = 0; lane < kLanes; ++lane) {
        SCOPED_TRACE(::testing::Message() << backend << ", n = " << n << ", scales " << of_rows << " and "
                                          << of_columns << ", lane " << lane);
        const long double factor = excess<T>(weak, lane, scaling);
        const bool fell_back = outcomes[lane].status.fell_back;
        EXPECT_TRUE(fell_back ? factor > 0.99 : factor < 1.01) << "it exceeds the bounds by " << factor;
        EXPECT_TRUE(fell_back || outcomes[lane].backward_error < 2000 * std::numeric_limits<T>::epsilon());
      }
      EXPECT_FALSE(outcomes.front().status.fell_back);
      EXPECT_TRUE(outcomes.back().status.fell_back);
    }
  }

  /// On a GPU, these take the head alone, a short and a long tail, and each shape of the dense kernel.
  template <class T>
  static void check_sizes() {
    for (const auto& [n, reach] : {std::pair{5, 5}, {24, 24}, {40, 2}, {54, 54}, {90, 90}}) {
      check<T>(n, reach, "sparse");
      if (GetParam().gpu && n <= 90) check<T>(n, reach, "shared");
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(FixedPivots, "sparse");

TEST_P(FixedPivots, EveryBackendDecidesAlikeInDouble) { check_sizes<double>(); }
TEST_P(FixedPivots, EveryBackendDecidesAlikeInFloat) { check_sizes<float>(); }

// Some pivots have no entry of the matrix in their place, and the scales change after they are chosen.
TEST_P(FixedPivots, NoRowOrColumnHidesAStalePivotBesideAZero) {
  for (const SparseSystems& usual : {support::stokes(4), support::shuffled(support::stokes(8))}) {
    constexpr Index kLanes = 40;
    const auto many = shaped_for(repeat(usual, kLanes));
    EXPECT_TRUE(solves_within(*many, repeat(usual, kLanes), 1e-11));
    EXPECT_EQ(many->check().fell_back, 0);
    SparseSystems stale = repeat(usual, kLanes);  // Each lane all but loses one entry.
    for (Index lane = 0; lane < kLanes; ++lane)
      stale.a[lane * usual.entries() + lane * 37 % usual.entries()] *= 1e-13;
    for (int line = 0; line < usual.n; line += 1 + static_cast<int>(usual.n) / 24) {
      std::vector<int> scales(usual.n);
      scales[line] = 70;
      for (const Scaling& scaling : {Scaling{scales, {}}, Scaling{{}, scales}}) {
        for (const Outcome& outcome : solve_known(*many, device(), stale, false, scaling)) {
          EXPECT_TRUE(outcome.status.reason != Reason::none || outcome.backward_error < 1e-11)
              << "line " << line << ": " << outcome.backward_error;
        }
        EXPECT_GT(many->check().fell_back, 0);
      }
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

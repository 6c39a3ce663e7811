// Over structured families and sizes: every sparse lane is accurate or flagged, and a well-conditioned one
// accurate.
#include <numeric>
#include <random>

#include "known.hpp"

namespace lanewise::conformance {
namespace {

constexpr Index kLanes = 3;

struct Family {
  std::string name;
  SparseSystems systems;
  bool is_well_conditioned = true;  ///< Before its scaling.
  bool is_symmetric = true;         ///< And, if well conditioned, positive definite.
  Scaling scaling{};
};

class Families {
 public:
  /// Scales reach up to 2^reach either way.
  Families(int n, int reach) : n_(n), reach_(reach), random_(n) {
    for (int i = 0; i < n; ++i) {
      edges_.emplace_back(i, i);
      if (i > 0) edges_.emplace_back(i, i - 1);
      if (i > 2) edges_.emplace_back(i, i - 2 - between(0, std::min(i - 2, 20)));
    }
  }

  std::vector<Family> all() {
    const std::vector<int> rows = scales(), columns = scales(), grades = graded();
    std::vector<Family> families{
        {"dominant", dominant(1)},
        {"nearly diagonal", dominant(1e-12)},
        {"graded", dominant(1), true, true, {grades, grades}},
        {"scaled alike", dominant(1), true, true, {rows, rows}},
        {"scaled rows", dominant(1), true, false, {rows, {}}},
        {"scaled columns", dominant(1), true, false, {{}, columns}},
        {"scaled rows and columns", dominant(1), true, false, {rows, columns}},
        {"weak diagonal", weak_diagonal(), true, false},
        {"weak diagonal, scaled rows", weak_diagonal(), true, false, {rows, {}}},
        {"weak diagonal, scaled columns", weak_diagonal(), true, false, {{}, columns}},
        {"weak diagonal, scaled rows and columns", weak_diagonal(), true, false, {rows, columns}},
        {"weak diagonal, one large column", weak_diagonal(), true, false, {{}, {reach_}}},
        {"weak diagonal, one large row", weak_diagonal(), true, false, {{reach_}, {}}},
        {"shuffled", repeat(support::shuffled(dominant(1)), kLanes), true, false},
        {"bordered", repeat(support::arrow(n_), kLanes), true, false},
        {"saddle point", saddle_point(), true, false},
        {"ones", on_edges([](int, int) { return 1.0; }), false},
        {"indefinite", on_edges([&](int, int) { return uniform(); }), false}};
    if (n_ > 130) return families;
    families.push_back({"all ones", full([](int, int) { return 1.0; }), false});
    families.push_back({"low rank", full([](int i, int j) { return std::cos(i - j); }), false});
    families.push_back({"full", full([&](int i, int j) { return (i == j ? n_ : 0) + std::cos(i * j); })});
    families.push_back({"high growth", full([&](int i, int j) {
                          return i == j || j == n_ - 1 ? 1 : j < i ? -0.99 : 0;
                        }),
                        false, false});
    return families;
  }

 private:
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  double uniform() { return between(-1000, 1000) / 1001.0; }

  std::vector<int> scales() {
    std::vector<int> exponents(n_);
    for (int& exponent : exponents) exponent = between(-reach_, reach_);
    return exponents;
  }

  [[nodiscard]] std::vector<int> graded() const {
    std::vector<int> exponents(n_);
    for (int i = 0; i < n_; ++i) exponents[i] = -reach_ * i / n_;
    return exponents;
  }

  template <class Make>
  static SparseSystems lanes_of(const Make& make) {
    SparseSystems systems = make();
    for (; systems.lanes < kLanes; ++systems.lanes) {
      const std::vector<double> more = make().a;
      systems.a.insert(systems.a.end(), more.begin(), more.end());
    }
    return systems;
  }

  /// Symmetric.
  template <class Value>
  SparseSystems on_edges(const Value& value) {
    return lanes_of([&] {
      std::vector<Triplet> triplets;
      for (const auto& [i, j] : edges_) {
        triplets.push_back({i, j, value(i, j)});
        if (i != j) triplets.push_back({j, i, triplets.back().value});
      }
      return support::from_triplets(n_, triplets);
    });
  }

  template <class Value>
  [[nodiscard]] SparseSystems full(const Value& value) const {
    std::vector<Triplet> triplets;
    triplets.reserve(Index{n_} * n_);
    for (int k = 0; k < n_ * n_; ++k) triplets.push_back({k / n_, k % n_, value(k / n_, k % n_)});
    return repeat(support::from_triplets(n_, triplets), kLanes);
  }

  SparseSystems dominant(double coupling) {
    return on_edges([&](int i, int j) { return i == j ? 8 + uniform() : coupling * uniform(); });
  }

  /// Pairs of neighbours dominate, and most diagonal entries are tiny, each lane's by other amounts.
  SparseSystems weak_diagonal() {
    return on_edges([&](int i, int j) {
      if (i / 2 == j / 2 && (i != j || (i == n_ - 1 && i % 2 == 0))) return 8 + uniform();
      return i == j ? std::ldexp(uniform(), -between(0, 1) * between(0, reach_)) : uniform();
    });
  }

  /// The last quarter of the rows are constraints, with no diagonal.
  SparseSystems saddle_point() {
    const int unknowns = n_ - n_ / 4;
    return lanes_of([&] {
      std::vector<Triplet> triplets;
      for (const auto& [i, j] : edges_) {
        if (i < unknowns) triplets.push_back({i, j, i == j ? 4 : uniform()});
      }
      for (int i = unknowns; i < n_; ++i) {
        for (const int j : {3 * (i - unknowns), 3 * (i - unknowns) + 2}) {
          triplets.insert(triplets.end(), {{i, j, 2 + uniform()}, {j, i, 2 + uniform()}});
        }
      }
      return support::from_triplets(n_, triplets);
    });
  }

  int n_;
  int reach_;
  std::mt19937 random_;
  std::vector<std::pair<int, int>> edges_;  ///< On and below the diagonal.
};

class SparseProperties : public KnownSolutions {
 protected:
  /// On both sides of each size at which the GPU's solve or tail changes, or the ordering does.
  template <class T>
  static void check(Method method) {
    int turn = 0, large = 0;
    for (const int n : {1, 2, 5, 32, 33, 64, 65, 73, 96, 97, 128, 129, 200, 2048, 2049}) {
      for (const Family& family : Families(n, sizeof(T) == sizeof(float) ? 24 : 64).all()) {
        if (method == Method::cholesky && !family.is_symmetric) continue;
        if (n > 200 && ++large % 5 != 0) continue;  // Their analyses would take most of the time.
        SCOPED_TRACE(family.name + ", n = " + std::to_string(n));
        check<T>(method, family, ++turn % 3 == 0, false);
        if (method == Method::lu) check<T>(method, family, turn % 3 == 1, true);
      }
    }
  }

  /// Stale pivots were chosen for a matrix with a dominant diagonal.
  template <class T>
  static void check(Method method, const Family& family, bool transposed, bool has_stale_pivots) {
    const SparseSystems& systems = family.systems;
    const auto made = shaped_for<T>(systems, {.method = method});
    if (has_stale_pivots) {
      std::vector<Triplet> usual = triplets_of(systems);
      for (auto& [row, column, value] : usual)
        value = row == column ? 4.0 * systems.n : std::cos(row + 2 * column);
      solve_known(*made, device(),
                  repeat(support::from_triplets(static_cast<int>(systems.n), usual), kLanes));
    }
    // QR balances only the rows, so unlike LU and Cholesky it depends on the scales of the columns.
    const bool is_distorted = method == Method::qr && !family.scaling.columns.empty();
    const double epsilon = std::numeric_limits<T>::epsilon();
    const std::vector<Outcome> outcomes =
        solve_known(*made, device(), systems, transposed, is_distorted ? Scaling{} : family.scaling);
    if (family.is_well_conditioned) {
      EXPECT_TRUE(are_within(outcomes, sizeof(T) == sizeof(float) ? 5e-4 : 1e-10))
          << "stale: " << has_stale_pivots;
    }
    for (const Outcome& outcome : outcomes) {
      if (outcome.status.reason != Reason::none) {
        EXPECT_TRUE(outcome.is_all_nan);
      } else if (!family.is_well_conditioned) {
        EXPECT_LE(outcome.backward_error, 1000 * epsilon) << "stale: " << has_stale_pivots;
      }
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(SparseProperties, "sparse");

TEST_P(SparseProperties, LuInDouble) { check<double>(Method::lu); }
TEST_P(SparseProperties, LuInFloat) { check<float>(Method::lu); }
TEST_P(SparseProperties, CholeskyInDouble) { check<double>(Method::cholesky); }
TEST_P(SparseProperties, CholeskyInFloat) { check<float>(Method::cholesky); }
TEST_P(SparseProperties, QrInDouble) { check<double>(Method::qr); }
TEST_P(SparseProperties, QrInFloat) { check<float>(Method::qr); }

}  // namespace
}  // namespace lanewise::conformance

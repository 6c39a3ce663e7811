// The property of every method and plan: each lane is accurate or flagged, and each well-conditioned one
// accurate.
#pragma once

#include "families.hpp"
#include "fixture.hpp"

namespace lanewise::conformance {

class StructuredFixture : public PlanFixture {
 protected:
  static std::vector<Wide> products(const std::vector<Wide>& a, const std::vector<Wide>& x) {
    std::vector<Wide> b;
    b.reserve(a.size());
    for (std::size_t lane = 0; lane < a.size(); ++lane) b.push_back(a[lane] * x[lane]);
    return b;
  }

  /// Judges x as a solution of the consistent system a*exact = b. `epsilon` is that of the factors.
  static void judge(const Family& family, const Wide& a, const Wide& x, const Wide& exact, Reason reason,
                    long double epsilon, bool pivots) {
    SCOPED_TRACE(family.name + ", " + std::to_string(a.rows) + " x " + std::to_string(a.cols));
    const bool may_grow = pivots && family.grows;
    if (reason != Reason::none) {
      EXPECT_TRUE(x.is_all_nan());
      const bool overflowed = reason == Reason::not_finite && epsilon > 1e-10 && a.cols > 128;  // In float.
      EXPECT_TRUE(!family.well_conditioned || (may_grow && (reason == Reason::unstable || overflowed)))
          << to_string(reason);
      return;
    }
    const long double of_growth = epsilon < 1e-10 ? 1e-5 : 1e-3;  // The manual's bound.
    const long double backward = may_grow ? of_growth : 4 * (a.rows + 4) * epsilon;
    EXPECT_LE((a * (x - exact)).norm(), backward * a.norm() * (x.norm() + exact.norm()));
    if (family.well_conditioned) {
      EXPECT_LE(forward_error(family, x, exact), 16 * backward);
    }
  }

  template <class T>
  static void check_solver(const std::vector<Family>& all, const Options& options,
                           long double epsilon = kEpsilon<T>) {
    const Placed<T> a(device(), matrices_of(all));
    const std::vector<Wide> rounded = a.get();
    const std::vector<Wide> exact = solutions_for(all, kComplex<T>);
    const Placed<T> x(device(), products(rounded, exact));
    const auto lu = solver<T>(options);
    lu->set_sparsity(Sparsity::dense(rounded[0].rows), std::ssize(all));
    lu->factor(a.view);
    lu->solve(x.view);
    const std::vector<Wide> found = x.get();
    const std::vector<Reason> why = reasons(*lu);
    for (std::size_t lane = 0; lane < all.size(); ++lane) {
      judge(all[lane], rounded[lane], found[lane], exact[lane], why[lane], epsilon,
            options.method == Method::lu);
    }
  }
};

}  // namespace lanewise::conformance

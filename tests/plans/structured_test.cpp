#include "structured.hpp"

namespace lanewise::conformance {
namespace {

class Structured : public StructuredFixture {
 protected:
  /// On both sides of each change of routine, of which the CPU has few.
  static std::vector<Index> sizes() {
    if (!GetParam().gpu) return {1, 2, 5, 17, 33, 49};
    return {1, 2, 4, 5, 8, 9, 12, 13, 16, 17, 24, 25, 32, 33, 48, 49, 63, 64, 65, 96, 97, 130};
  }

  /// Products with a few random vectors stand for whole matrices, which would take long in long double.
  template <class T>
  static Wide probes(Index n) {
    return Wide::random(n, 3, kComplex<T>, 5);
  }

  template <class T>
  static void check_qr(Index rows, Index cols) {
    const std::vector<Family> all = families(rows, cols, kComplex<T>);
    const Index lanes = std::ssize(all);
    const Placed<T> a(device(), matrices_of(all)), q(device(), lanes, rows, cols),
        r(device(), lanes, cols, cols), x(device(), lanes, cols, 1);
    const std::vector<Wide> rounded = a.get(), exact = solutions_for(all, kComplex<T>);
    const Placed<T> b(device(), products(rounded, exact));
    Qr<T> plan(device(), rows, cols, lanes);
    plan.factor(a.view);
    plan.form_q(q.view);
    plan.form_r(r.view);
    plan.solve(b.view, x.view);
    const std::vector<Wide> qs = q.get(), rs = r.get(), xs = x.get();
    const std::vector<Reason> why = reasons(plan);
    const Wide w = probes<T>(cols);
    for (Index lane = 0; lane < lanes; ++lane) {
      SCOPED_TRACE(all[lane].name);
      EXPECT_TRUE(agrees<T>(qs[lane].adjoint() * (qs[lane] * w), w, w.norm(), 2 * rows + 8));
      EXPECT_TRUE(
          agrees<T>(qs[lane] * (rs[lane] * w), rounded[lane] * w, rounded[lane].norm() * w.norm(), rows + 8));
      judge(all[lane], rounded[lane], xs[lane], exact[lane], why[lane], kEpsilon<T>, false);
    }
    if (cols > 2) {
      EXPECT_EQ(std::pair(why[0], why[1]), std::pair(Reason::rank_deficient, Reason::rank_deficient))
          << rows << " x " << cols;
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(Structured, "auto");

TEST_P(Structured, CholeskyAndQrMethods) {
  for_each_scalar([]<class T>() {
    for (const Index n : sizes()) {
      check_solver<T>(hermitian_families(n, kComplex<T>), {.method = Method::cholesky});
      check_solver<T>(families(n, n, kComplex<T>), {.method = Method::qr});
    }
  });
}

TEST_P(Structured, LeastSquares) {
  for_each_scalar([]<class T>() {
    for (const Index n : sizes()) check_qr<T>(n, n);
    for (const Index rows : {64, 65, 80, 400}) check_qr<T>(rows, 20);  // The last takes a call for each lane.
  });
}

TEST_P(Structured, Inverses) {
  for_each_scalar([]<class T>() {
    for (const Index n : sizes()) {
      const std::vector<Family> all = families(n, n, kComplex<T>);
      const Placed<T> a(device(), matrices_of(all));
      const std::vector<Wide> rounded = a.get(), exact = solutions_for(all, kComplex<T>);
      Inverse<T> plan(device(), n, std::ssize(all));
      plan.compute(a.view, a.view);
      const std::vector<Wide> inverses = a.get(), b = products(rounded, exact);
      const std::vector<Reason> why = reasons(plan);
      for (std::size_t lane = 0; lane < all.size(); ++lane) {
        if (all[lane].well_conditioned || why[lane] != Reason::none) {
          judge(all[lane], rounded[lane], inverses[lane] * b[lane], exact[lane], why[lane], kEpsilon<T>,
                true);
        } else {  // Multiplying by an inverse is not backward stable, so little more can be asked.
          EXPECT_TRUE(std::isfinite(inverses[lane].norm())) << all[lane].name << ", n = " << n;
        }
      }
    }
  });
}

TEST_P(Structured, Spectra) {
  for_each_scalar([]<class T>() {
    for (const Index n : sizes()) {
      const std::vector<Family> all = hermitian_families(n, kComplex<T>);
      const Index lanes = std::ssize(all);
      const Placed<T> a(device(), matrices_of(all)), vectors(device(), lanes, n, n);
      const Placed<Real<T>> values(device(), lanes, n, 1), alone(device(), lanes, n, 1);
      SymmetricEigen<T> plan(device(), n, lanes);
      plan.compute(a.view, alone.view);
      EXPECT_TRUE(plan.check().ok()) << "n = " << n;
      plan.compute(a.view, values.view, vectors.view);
      EXPECT_TRUE(plan.check().ok()) << "n = " << n;

      const std::vector<Wide> rounded = a.get(), vs = vectors.get(), ds = values.get(), only = alone.get();
      const Wide w = probes<T>(n);
      for (Index lane = 0; lane < lanes; ++lane) {
        SCOPED_TRACE(all[lane].name);
        Wide scaled = w;
        for (Index k = 0; k < 3 * n; ++k) scaled.values[k] *= ds[lane].values[k % n];
        const long double norm = rounded[lane].norm();
        EXPECT_TRUE(agrees<T>(vs[lane].adjoint() * (vs[lane] * w), w, w.norm(), 8 * n + 16));
        EXPECT_TRUE(
            agrees<T>(rounded[lane] * (vs[lane] * w), vs[lane] * scaled, norm * w.norm(), 8 * n + 16));
        EXPECT_TRUE(agrees<T>(only[lane], ds[lane], norm, 16 * n + 16));
        EXPECT_TRUE(std::ranges::is_sorted(ds[lane].values, {}, [](Number value) { return value.real(); }));
      }
    }
  });
}

}  // namespace
}  // namespace lanewise::conformance

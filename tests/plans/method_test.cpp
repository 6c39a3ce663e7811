// The dense LinearSolver beyond real LU: complex lanes, Cholesky and QR.
#include "fixture.hpp"

namespace lanewise::conformance {
namespace {

using enum Reason;

class Methods : public PlanFixture {
 protected:
  /// Cholesky, QR and, for complex lanes, every LU backend that takes this n.
  template <class T>
  static std::vector<Options> choices(Index n) {
    std::vector<Options> all{{.method = Method::cholesky}, {.method = Method::qr}, {}};
    if (!kComplex<T>) return all;
    for (const std::string& name : backend_names<T>(device())) {
      if (name != "registers" || n <= 32) all.push_back({.backend = name});
    }
    return all;
  }

  /// Positive definite for Cholesky.
  template <class T>
  static Wide suited(const Options& options, Index n, Index seed) {
    const Wide a = Wide::random(n, n, kComplex<T>, seed);
    return options.method == Method::cholesky ? a * a.adjoint() - Number(-1) * Wide::identity(n) : a;
  }

  template <class T>
  static auto factored(const Options& options, const Placed<T>& a, Index n) {
    auto made = make_solver<T>(device(), options);
    made->set_sparsity(Sparsity::dense(n), a.view.lanes);
    made->set_linearisation(a.view);
    return made;
  }

  /// Two right-hand sides a lane, plain and transposed.
  template <class T>
  static void expect_solves(LinearSolver<T>& solver, const std::vector<Wide>& a) {
    const Index n = a[0].rows;
    const std::vector<Reason> outcomes = reasons(solver);
    for (const bool transposed : {false, true}) {
      const Placed<T> sides(device(), random_lanes<T>(2 * std::ssize(a), n, 1), transposed == (n % 2 == 0));
      const std::vector<Wide> b = sides.get();
      transposed ? solver.solve_transposed_in_place(sides.view) : solver.solve_in_place(sides.view);
      const std::vector<Wide> x = sides.get();
      for (std::size_t k = 0; k < x.size(); ++k) {
        const Wide m = transposed ? a[k / 2].transposed() : a[k / 2];
        ASSERT_TRUE(outcomes[k / 2] == none ? agrees<T>(m * x[k], b[k], m.norm() * x[k].norm(), 10)
                                            : ::testing::AssertionResult(x[k].is_all_nan()))
            << solver.backend() << ", vector " << k << (transposed ? ", transposed" : "");
      }
    }
  }
};
LANEWISE_ON_BOTH_DEVICES(Methods, "auto");

TEST_P(Methods, SolveAtEverySize) {
  for_each_scalar([]<class T>() {
    for (Index n = 1; n < 100; n += n < 33 ? 1 : 60) {
      for (const Options& options : choices<T>(n)) {
        std::vector lanes(n > 12 ? 3 : 35, Wide(n, n));
        for (Index seed = 0; Wide& lane : lanes) lane = suited<T>(options, n, seed++);
        const Placed<T> a(device(), lanes, n % 3 == 0);
        const auto solver = factored(options, a, n);
        ASSERT_TRUE(solver->check().ok()) << solver->backend() << ", n = " << n;
        expect_solves(*solver, a.get());
      }
    }
  });
}

TEST_P(Methods, SolveALargeComplexLane) {
  using T = std::complex<double>;
  const Placed<T> a(device(), {suited<T>({}, 521, 1)});
  expect_solves(*factored({}, a, 521), a.get());
}

// On a GPU, a whole block takes each vector of this length.
TEST_P(Methods, SolveALargeLaneByCholeskyAndQr) {
  for (const Options& options : choices<double>(201)) {
    const Placed<double> a(device(), {suited<double>(options, 201, 1)});
    expect_solves(*factored(options, a, 201), a.get());
  }
}

TEST_P(Methods, SurviveExtremeScales) {
  for_each_scalar([]<class T>() {
    for (const Options& options : choices<T>(9)) {
      std::vector<Wide> lanes;
      for (const long double scale : extreme_scales<T>()) {
        // With small entries beside the pivots, a division that squares those gives 0, and no NaN.
        lanes.push_back(scale * (Wide::identity(9) - Number(-1e-5L) * suited<T>(options, 9, 1)));
        lanes.push_back(scale * suited<T>(options, 9, 2));
      }
      const Placed<T> a(device(), lanes);
      const auto solver = factored(options, a, 9);
      EXPECT_TRUE(solver->check().ok()) << solver->backend();
      expect_solves(*solver, a.get());
    }
  });
}

TEST_P(Methods, KeepBadLanesApart) {
  for_each_scalar([]<class T>() {
    for (const Index n : {4, 40}) {
      for (const Options& options : choices<T>(n)) {
        std::vector lanes(5, suited<T>(options, n, 1));
        for (Index i = 0; i < n; ++i) lanes[1](i, 2) = lanes[1](2, i) = 0;
        lanes[2](3, 1) = kComplex<T> ? Number(1, kNan) : kNan;
        lanes[3](0, 0) = INFINITY;
        const Placed<T> a(device(), lanes);
        const auto solver = factored(options, a, n);
        const Reason zero = options.method == Method::cholesky ? not_positive_definite : singular;
        EXPECT_EQ(reasons(*solver), (std::vector{none, zero, not_finite, not_finite, none}))
            << solver->backend();
        EXPECT_EQ(solver->check().position, 2);
        expect_solves(*solver, a.get());
      }
    }
  });
}

TEST_P(Methods, CholeskyReadsTheLowerTriangleAndHasATolerance) {
  const auto systems =
      from_rows({{{4, NAN}, {2, 5}}, {{4, 4}, {4, 4}}, {{4, 4}, {4, 4.001}}}, {8, 12, 8, 12, 4, 4});
  EXPECT_THAT(run(systems, {.method = Method::cholesky}).x, near({1, 2, NAN, NAN, 1, 0}));
  const auto strict = run(systems, {.method = Method::cholesky, .singularity_tolerance = 1e-3});
  EXPECT_EQ(strict.report.failed, 2);
  EXPECT_EQ(strict.status[1].position, 1);
}

TEST_P(Methods, QrIsNotMisledByRowsOfVeryDifferentSize) {
  const auto systems = from_rows({{{1e40, 1e40}, {1e-40, 2e-40}}}, {3e40, 5e-40});
  EXPECT_THAT(run(systems, {.method = Method::qr}).x, near({1, 2}));
}

TEST_P(Methods, SolveInManyLanes) {
  Systems<double> systems{.n = 2, .lanes = kManyLanes};
  for (Index lane = 0; lane < kManyLanes; ++lane) {
    systems.a.insert(systems.a.end(), {4.0 + lane, 2, 2, 5});
    systems.b.insert(systems.b.end(), {8, 12.0 + lane});
  }
  for (const Method method : {Method::cholesky, Method::qr}) {
    EXPECT_TRUE(solves_all(systems, run(systems, {.method = method})));
  }
}

TEST_P(Methods, ShiftRealAndComplexJacobiansByAComplexGamma) {
  using T = std::complex<double>;
  const T gamma(0.3, -0.7);
  const auto with_entries = [&]<class Entry>(const Options& options, Index n, bool per_lane) {
    const Placed<Entry> jacobian(device(), random_lanes<Entry>(5, n, n), true);
    const Placed<Entry> mass(device(), random_lanes<Entry>(6, n, n));
    const Placed<T> gammas(device(), random_lanes<T>(5, 1, 1));
    Shifted<T, Entry> shifted{jacobian.view, gamma};
    if (per_lane) shifted = {jacobian.view, 0, gammas.view, contiguous(mass.view.data + n * n, 5, n * n)};
    const auto solver = make_solver<T>(device(), options);
    solver->set_sparsity(Sparsity::dense(n, Order::row_major), 5);
    solver->set_linearisation(shifted);
    ASSERT_TRUE(solver->check().ok());

    std::vector<Wide> expected = jacobian.get();
    for (Index lane = 0; lane < 5; ++lane) {
      const Number own_gamma = per_lane ? gammas.get()[lane](0, 0) : Number(gamma);
      const Wide own_mass = per_lane ? mass.get()[lane + 1] : Wide::identity(n);
      expected[lane] = (own_mass - own_gamma * expected[lane]).transposed();
    }
    expect_solves(*solver, expected);
  };
  for (const Index n : {3, 22, 35}) {
    for (const Options& options : choices<T>(n)) {
      if (options.method == Method::cholesky) continue;
      for (const bool per_lane : {false, true}) {
        with_entries.operator()<double>(options, n, per_lane);
        with_entries.operator()<T>(options, n, per_lane);
      }
    }
  }
}

TEST_P(Methods, SayWhatComplexLanesLack) {
  using T = std::complex<float>;
  const std::vector<int> starts{0, 1}, indices{0};
  EXPECT_THAT([&] { make_solver<T>(device())->set_sparsity(Sparsity::csr(1, starts, indices), 1); },
              refuses("complex lanes must be dense"));
  EXPECT_THAT([] { make_solver<T>(device(), {.backend = device().is_gpu() ? "shared" : "simd"}); },
              refuses("has, for complex lanes: auto, "));
}

}  // namespace
}  // namespace lanewise::conformance

// The matrix and the linear solver, called directly.
#include <lanewise/buffer.hpp>

#include <nvector/nvector_serial.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

constexpr Index kLanes = 37;
constexpr Index kN = 5;

Values random_matrices(unsigned seed) { return random_values(kLanes * kN * kN, seed); }

Values scale_add(double scale, Values a, const Values& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = scale * a[i] + b[i];
  return a;
}

Values identities() {
  Values values(kLanes * kN * kN);
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = i % (kN * kN) % (kN + 1) == 0;
  return values;
}

Values product(const Values& a, const Values& x, bool transposed = false) {
  Values y(x.size());
  for (Index k = 0; k < std::ssize(a); ++k) {
    const Index first = k / (kN * kN) * kN, i = k % kN, j = k / kN % kN;
    y[first + (transposed ? j : i)] += a[k] * x[first + (transposed ? i : j)];
  }
  return y;
}

class Solvers : public Harness {
 public:
  /// Sets up A, which should hold `expected`, and solves a system with a known solution.
  ::testing::AssertionResult solves(SUNLinearSolver S, SUNMatrix A, const Values& expected,
                                    double tolerance = 1e-10) {
    const Values solution = random_values(kLanes * kN, 11);
    const Values right = product(expected, solution);
    N_Vector b = vector(kN, right), x = keep(N_VClone(b));
    ok(SUNLinSolSetup(S, A));
    ok(SUNLinSolSolve(S, A, x, b, 0));
    EXPECT_EQ(get(b, kN), right);
    ok(SUNLinSolSolve(S, A, b, b, 0));
    EXPECT_EQ(get(b, kN), get(x, kN));
    return near(get(x, kN), solution, 0, tolerance);
  }

  N_Vector any_vector() { return vector(kN, Values(kLanes * kN)); }
};

TEST_P(Solvers, MatrixOperationsGiveTheirValues) {
  const Values a = random_matrices(1), b = random_matrices(2), x = random_values(kLanes * kN, 3);
  SUNMatrix A = matrix(kLanes, kN), B = keep(SUNMatClone(A));
  const double* const data = SUNMatrix_Lanewise_Data(A);
  EXPECT_EQ(get(A), Values(a.size()));
  EXPECT_EQ(get(B), Values(a.size()));

  set(A, b);
  ok(SUNMatCopy(A, B));
  set(A, a);
  N_Vector y = any_vector();
  ok(SUNMatMatvec(A, vector(kN, x), y));
  EXPECT_TRUE(near(get(y, kN), product(a, x), 0, 1e-14));
#if SUNDIALS_VERSION_MAJOR * 100 + SUNDIALS_VERSION_MINOR >= 703
  ok(SUNMatHermitianTransposeVec(A, vector(kN, x), y));
  EXPECT_TRUE(near(get(y, kN), product(a, x, true), 0, 1e-14));
#endif
  ok(SUNMatScaleAdd(2, A, B));
  ok(SUNMatScaleAddI(-4, A));
  EXPECT_EQ(get(A), scale_add(-4, scale_add(2, a, b), identities()));
  ok(SUNMatZero(A));
  EXPECT_EQ(get(A), Values(a.size()));
  EXPECT_EQ(get(B), b);
  EXPECT_EQ(SUNMatrix_Lanewise_Data(A), data);

  long reals = 0, integers = 0;
  ASSERT_NE(A->ops->space, nullptr);
  ok(A->ops->space(A, &reals, &integers));  // SUNMatSpace is deprecated in SUNDIALS 7.
  EXPECT_EQ(reals, std::ssize(a));
}

TEST_P(Solvers, LayoutsMix) {
  const Values a = random_matrices(1);
  SUNMatrix contiguous = keep(SUNMatrix_LanewiseDense(kLanes, kN, handle(), context()));
  ok(SUNMatrix_Lanewise_CopyToDevice(contiguous, a.data()));
  EXPECT_TRUE(solves(solver(any_vector(), contiguous), contiguous, a));
  SUNMatrix A = matrix(kLanes, kN);
  ok(SUNMatCopy(contiguous, A));
  EXPECT_EQ(get(A), a);
}

TEST_P(Solvers, ACloneMadeWhenAnIntegratorWouldIsStillACopy) {
  SUNMatrix A = matrix(1, 1), M = matrix(1, 1);
  N_Vector y = vector(1, {4});
  SUNLinearSolver S = solver(y, A);
  SUNMatrix saved = keep(SUNMatClone(A));
  ok(SUNLinSolInitialize(S));
  double* const kept = SUNMatrix_Lanewise_Data(A);
  for (const double jacobian : {-2, -6}) {
    device().copy(kept, &jacobian, sizeof jacobian);
    ok(SUNMatCopy(A, saved));
    ok(SUNMatScaleAddI(-0.5, A));
    ok(SUNLinSolSetup(S, A));
  }
  ok(SUNLinSolSolve(S, A, y, y, 0));
  EXPECT_EQ(get(y, 1), Values{1});

  ok(SUNMatZero(A));
  ok(SUNMatCopy(saved, A));
  set(M, {28});
  ok(SUNMatScaleAdd(2, A, M));
  ok(SUNMatZero(M));
  EXPECT_EQ(get(A), Values{16});
}

TEST_P(Solvers, AFailedLaneIsRecoverableAndNamed) {
  const Values good{0, 4, 1, 2, 1, 0, 1, 0, 3};
  Values a;
  for (const Values& lane : {good, Values(9, 2), good}) a.insert(a.end(), lane.begin(), lane.end());
  SUNMatrix A = matrix(3, 3);
  N_Vector b = vector(3, {7, 6, 10, 7, 6, 10, 7, 6, 10}), x = keep(N_VClone(b));
  SUNLinearSolver S = solver(b, A);
  lanewise_failure failure;
  ok(SUNLinSol_Lanewise_LastFailure(S, &failure));
  EXPECT_EQ(failure.failed, 0);

  set(A, a);
  EXPECT_TRUE(refused(SUNLinSolSetup(S, A) == SUNLS_LUFACT_FAIL, "lane 1 is singular at column 1"));
  EXPECT_EQ(SUNLinSolLastFlag(S), 2);
  EXPECT_EQ(SUNLinSolSolve(S, A, x, b, 0), SUNLS_LUFACT_FAIL);
  Values got = get(x, 3);
  EXPECT_TRUE(std::isnan(got[3]));
  got.erase(got.begin() + 3, got.begin() + 6);
  EXPECT_TRUE(near(got, {1, 2, 3, 1, 2, 3}, 1e-14, 0));

  std::ranges::copy(good, a.begin() + 9);
  set(A, a);
  EXPECT_EQ(SUNLinSolSetup(S, A), 0);
  EXPECT_EQ(SUNLinSolLastFlag(S), 0);
  ok(SUNLinSol_Lanewise_LastFailure(S, &failure));
  EXPECT_EQ((std::vector{failure.failed, failure.first_lane, failure.column}),
            (std::vector<sunindextype>{1, 1, 1}));
  EXPECT_STREQ(failure.reason, "singular");

  a.back() = std::numeric_limits<double>::infinity();
  set(A, a);
  EXPECT_TRUE(refused(SUNLinSolSetup(S, A) == SUNLS_LUFACT_FAIL, "lane 2 is not finite"));
}

TEST_P(Solvers, OptionsReachTheSolver) {
  const Values a = scale_add(0.1, random_matrices(1), identities());
  SUNMatrix A = matrix(kLanes, kN);
  set(A, a);
  SUNLinearSolver S = solver(any_vector(), A);
  const std::string chosen = SUNLinSol_Lanewise_Backend(S);
  EXPECT_TRUE(refused(SUNLinSol_Lanewise_SetBackend(S, "magma") != 0, "\"magma\""));
  EXPECT_EQ(SUNLinSol_Lanewise_Backend(S), chosen);

  const char* const forced = device().is_gpu() ? "shared" : "eigen";
  ok(SUNLinSol_Lanewise_SetBackend(S, forced));
  EXPECT_TRUE(solves(S, A, a, 1e-14));
  EXPECT_STREQ(SUNLinSol_Lanewise_Backend(S), forced);

  ok(SUNLinSol_Lanewise_SetBackend(S, "auto"));
  ok(SUNLinSol_Lanewise_SetFactors(S, LANEWISE_FACTORS_SINGLE));
  const Description plan =
      make_solver<double>(device(), {.factors = Precision::single})->describe(Sparsity::dense(kN), kLanes);
  const std::size_t before = memory().held;
  ok(SUNLinSolSetup(S, A));
  EXPECT_EQ(memory().held - before, plan.bytes);
  EXPECT_TRUE(solves(S, A, a, 1e-5));
}

TEST_P(Solvers, PivotingIsDiagonalFirstUntilSetToPartial) {
  // [[1, 0], [4, 1]] x = (2^-62, 1). Pivoting on the diagonal finds x0 = 2^-62, and on the 4 rounds it away.
  constexpr Index kWide = 40;
  Values a(kLanes * kWide * kWide), right(kLanes * kWide);
  for (Index lane = 0; lane < kLanes; ++lane) {
    double* const block = &a[lane * kWide * kWide];
    for (Index i = 0; i < kWide; ++i) block[i * (kWide + 1)] = 1;
    block[1] = 4;
    right[lane * kWide] = 0x1p-62;
    right[lane * kWide + 1] = 1;
  }
  SUNMatrix A = matrix(kLanes, kWide);
  set(A, a);
  N_Vector b = vector(kWide, right), x = keep(N_VClone(b));
  SUNLinearSolver S = solver(b, A);
  ok(SUNLinSol_Lanewise_SetBackend(S, device().is_gpu() ? "shared" : "simd"));
  const auto first_component = [&] {
    ok(SUNLinSolSetup(S, A));
    ok(SUNLinSolSolve(S, A, x, b, 0));
    return get(x, kWide)[0];
  };
  EXPECT_EQ(first_component(), device().is_gpu() ? 0x1p-62 : 0);  // The CPU always pivots partially.
  ok(SUNLinSol_Lanewise_SetPivoting(S, LANEWISE_PIVOTING_PARTIAL));
  EXPECT_EQ(first_component(), 0);
}

/// Implements only what the interface requires.
class OwnSolver final : public LinearSolver<double> {
 public:
  explicit OwnSolver(const Device& device) : inner_(make_solver<double>(device)) {}
  void set_sparsity(const Sparsity& sparsity, Index lanes) override { inner_->set_sparsity(sparsity, lanes); }
  void set_linearisation(Batch<const double> a) override { inner_->set_linearisation(a); }
  void set_linearisation(const Shifted<double>& a) override { inner_->set_linearisation(a); }
  void solve_in_place(Batch<double> b) override {
    if (++solves > 2) throw std::logic_error("worn out");
    inner_->solve_in_place(b);
  }
  Report check() override { return inner_->check(); }
  [[nodiscard]] std::string_view backend() const override { return "mine"; }

  int solves = 0;

 private:
  std::unique_ptr<LinearSolver<double>> inner_;
};

TEST_P(Solvers, TheCallersOwnSolverPlugsIn) {
  const Values a = random_matrices(1);
  SUNMatrix A = matrix(kLanes, kN);
  set(A, a);
  N_Vector y = any_vector();
  const auto S = make_linear_solver(y, A, std::make_unique<OwnSolver>(device()), context());
  EXPECT_STREQ(SUNLinSol_Lanewise_Backend(S.get()), "mine");
  EXPECT_TRUE(refused(SUNLinSol_Lanewise_SetBackend(S.get(), "auto") != 0, "own LinearSolver"));
  EXPECT_TRUE(solves(S.get(), A, a));
  EXPECT_TRUE(refused(SUNLinSolSolve(S.get(), A, y, y, 0) < 0, "worn out"));
}

// No packaged SUNDIALS has its CUDA vector, so this imitates all that we ask of one.
TEST_P(Solvers, TakesAForeignGpuVector) {
  const Values a = random_matrices(1), solution = random_values(kLanes * kN, 2);
  N_Vector ours = vector(kN, product(a, solution));
  const std::unique_ptr<_generic_N_Vector, void (*)(N_Vector)> foreign(N_VNewEmpty(context()), N_VFreeEmpty);
  foreign->content = N_VGetData_Lanewise(ours);
  foreign->ops->nvgetvectorid = [](N_Vector) { return SUNDIALS_NVEC_CUDA; };
  foreign->ops->nvgetlength = [](N_Vector) -> sunindextype { return kLanes * kN; };
  foreign->ops->nvgetdevicearraypointer = [](N_Vector v) { return static_cast<double*>(v->content); };

  SUNMatrix A = matrix(kLanes, kN);
  set(A, a);
  if (!device().is_gpu()) {
    EXPECT_TRUE(
        refused(!SUNLinSol_Lanewise(foreign.get(), A, context()), "does not keep its data on the CPU"));
    return;
  }
  SUNLinearSolver S = solver(foreign.get(), A);
  ok(SUNLinSolSetup(S, A));
  ok(SUNLinSolSolve(S, A, foreign.get(), foreign.get(), 0));
  EXPECT_TRUE(near(get(ours, kN), solution, 0, 1e-10));
  EXPECT_TRUE(refused(!SUNLinSol_Lanewise(keep(N_VNew_Serial(kLanes * kN, context())), A, context()),
                      "has no data on a GPU"));
}

TEST_P(Solvers, MisuseIsFatalAndNamed) {
  SUNMatrix A = matrix(kLanes, kN), other = matrix(kN, kLanes), stock = keep(SUNDenseMatrix(2, 2, context()));
  N_Vector y = any_vector(), turned = vector(kLanes, Values(kLanes * kN));
  EXPECT_TRUE(refused(!SUNMatrix_LanewiseDense(2, 0, handle(), context()), "n is 0"));
  EXPECT_TRUE(refused(!SUNMatrix_Lanewise_Data(stock), "not a Lanewise matrix"));
  EXPECT_TRUE(refused(SUNMatScaleAdd(1, A, other) < 0, "lanes of n = 37"));
  EXPECT_TRUE(refused(SUNMatMatvec(A, y, y) < 0, "the same vector"));
  EXPECT_TRUE(refused(!SUNLinSol_Lanewise(y, stock, context()), "not a Lanewise matrix"));
  EXPECT_TRUE(refused(!SUNLinSol_Lanewise(nullptr, A, context()), "y is NULL"));
  EXPECT_TRUE(refused(!SUNLinSol_Lanewise(turned, A, context()), "y has 5"));
  EXPECT_TRUE(
      refused(!SUNLinSol_Lanewise(keep(N_VNew_Serial(4, context())), A, context()), "y has length 4"));

  SUNLinearSolver S = solver(y, A);
  set(A, identities());
  EXPECT_TRUE(refused(SUNLinSolSolve(S, A, y, y, 0) < 0, "SUNLinSolSetup comes first"));
  EXPECT_TRUE(refused(SUNLinSolSetup(S, other) < 0, "a matrix has 5"));
  const std::size_t limit = std::exchange(memory().limit, memory().held);
  EXPECT_TRUE(refused(SUNLinSolSetup(S, A) < 0, "cannot allocate"));
  memory().limit = limit;
  EXPECT_TRUE(solves(S, A, identities()));
  EXPECT_TRUE(refused(SUNLinSolSolve(S, A, y, turned, 0) < 0, "b has 5"));
  EXPECT_TRUE(refused(SUNLinSolSolve(S, A, y, keep(N_VCloneEmpty(y)), 0) < 0, "b has no data"));
  EXPECT_TRUE(refused(SUNLinSolSolve(S, A, keep(N_VCloneEmpty(y)), y, 0) < 0, "x has no data"));
}

LANEWISE_IN_EVERY_PLACE(Solvers);

}  // namespace
}  // namespace lanewise::sundials::testing

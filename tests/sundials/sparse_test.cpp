#include <arkode/arkode_arkstep.h>
#include <cvode/cvode.h>
#include <ida/ida.h>

#include "problems.hpp"

namespace lanewise::sundials::testing {
namespace {

struct Pattern {
  std::vector<int> starts{0};
  std::vector<int> columns;

  /// Where the problem's Jacobian is not zero. POLLU's inert products have nothing on the diagonal.
  static Pattern of(const Batched& batch) {
    const Index n = batch.problem.n;
    const Values jacobian = batch.jacobian(Values(batch.lanes * n, 1));
    Pattern pattern;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        if (jacobian[j * n + i] != 0) pattern.columns.push_back(j);
      }
      pattern.starts.push_back(static_cast<int>(pattern.columns.size()));
    }
    return pattern;
  }
};

class SparseMatrices : public Harness {
 protected:
  SUNMatrix sparse(Index lanes, const Pattern& pattern) {
    return keep(SUNMatrix_LanewiseSparseWithLayout(lanes, std::ssize(pattern.starts) - 1,
                                                   pattern.starts.data(), pattern.columns.data(), layout(),
                                                   handle(), context()));
  }

  /// [[4, 2, 0], [0, 5, 1], [3, 0, 6]], with a row out of order.
  const Pattern small_{{0, 2, 4, 6}, {1, 0, 1, 2, 0, 2}};
  const Values two_lanes_{2, 4, 5, 1, 3, 6, 4, 8, 10, 2, 6, 12};
};

TEST_P(SparseMatrices, MultiplyShiftAndSolve) {
  SUNMatrix A = sparse(2, small_);
  EXPECT_EQ(SUNMatrix_Lanewise_LaneEntries(A), 6);
  set(A, two_lanes_);
  N_Vector x = vector(3, {1, 2, 3, 1, 2, 3}), y = vector(3, Values(6));
#if SUNDIALS_VERSION_MAJOR * 100 + SUNDIALS_VERSION_MINOR >= 703
  ok(SUNMatHermitianTransposeVec(A, x, y));
  EXPECT_EQ(get(y, 3), (Values{13, 12, 20, 26, 24, 40}));
#endif
  ok(SUNMatScaleAddI(2, A));
  ok(SUNMatMatvec(A, x, y));
  EXPECT_EQ(get(y, 3), (Values{17, 28, 45, 33, 54, 87}));

  for (const lanewise_method method : {LANEWISE_METHOD_LU, LANEWISE_METHOD_QR}) {
    SUNLinearSolver S = solver(y, A);
    ok(SUNLinSol_Lanewise_SetMethod(S, method));
    ok(SUNLinSol_Lanewise_SetOrdering(S, LANEWISE_ORDERING_REVERSE_CUTHILL_MCKEE));
    N_VConst(0, x);
    ok(SUNLinSolSetup(S, A));
    ok(SUNLinSolSolve(S, A, x, y, 0));
    EXPECT_TRUE(near(get(x, 3), {1, 2, 3, 1, 2, 3}, 1e-14, 0));
  }
}

TEST_P(SparseMatrices, TakeEitherOrderInSundialsOwnIndices) {
  // The same arrays describe the small matrix by rows, and its transpose by columns.
  const std::vector<sunindextype> starts(small_.starts.begin(), small_.starts.end());
  const std::vector<sunindextype> indices(small_.columns.begin(), small_.columns.end());
  const auto make = [&](lanewise_order order) {
    return SUNMatrix_LanewiseSparseWithOrder(2, 3, order, starts.data(), indices.data(), layout(), handle(),
                                             context());
  };
  for (const auto& [order, product] : {std::pair{LANEWISE_ROW_MAJOR, Values{8, 13, 21, 16, 26, 42}},
                                       {LANEWISE_COLUMN_MAJOR, Values{13, 12, 20, 26, 24, 40}}}) {
    SUNMatrix A = keep(make(order));
    set(A, two_lanes_);
    N_Vector x = vector(3, {1, 2, 3, 1, 2, 3}), y = vector(3, Values(6));
    ok(SUNMatMatvec(A, x, y));
    EXPECT_EQ(get(y, 3), product);
    SUNLinearSolver S = solver(y, A);
    ok(SUNLinSolSetup(S, A));
    ok(SUNLinSolSolve(S, A, y, y, 0));
    EXPECT_TRUE(near(get(y, 3), get(x, 3), 1e-14, 0));
  }
  EXPECT_TRUE(refused(!make(static_cast<lanewise_order>(2)), "order is 2"));
}

TEST_P(SparseMatrices, ASumOutsideThePatternIsTakenAtOnce) {
  SUNMatrix A = sparse(2, small_), corner = sparse(2, {{0, 2, 2, 2}, {2, 0}});
  set(A, two_lanes_);
  set(corner, {10, 1, 20, 2});
  ok(SUNMatScaleAdd(2, A, corner));
  ok(SUNMatZero(corner));
  N_Vector x = vector(3, {1, 2, 3, 1, 2, 3}), y = vector(3, Values(6));
  ok(SUNMatMatvec(A, x, y));
  EXPECT_EQ(get(y, 3), (Values{47, 26, 42, 94, 52, 84}));
  EXPECT_TRUE(refused(SUNMatScaleAddI(2, A) != 0, "outside this matrix's pattern"));
  EXPECT_TRUE(refused(SUNMatCopy(A, sparse(2, small_)) != 0, "outside this matrix's pattern"));

  // One solver serves the sum and then the matrix alone.
  SUNLinearSolver S = solver(y, A);
  for (int turn = 0; turn < 2; ++turn) {
    ok(SUNMatMatvec(A, x, y));
    ok(SUNLinSolSetup(S, A));
    ok(SUNLinSolSolve(S, A, y, y, 0));
    EXPECT_TRUE(near(get(y, 3), get(x, 3), 1e-14, 0));
    set(A, two_lanes_);
  }
}

/// M y' = M f(y) for HIRES, where M is 1 + t/1000 times a constant matrix of its own pattern.
struct WithMass {
  static constexpr Index kN = 8;
  Batched batch;
  bool varies;
  double corner;  ///< M's entry (0, 6), for which the Jacobian has no room.

  [[nodiscard]] double scale(double t) const { return varies ? 1 + t / 1000 : 1; }

  static int rhs(double t, N_Vector y, N_Vector out, void* self) {
    const WithMass& model = *static_cast<WithMass*>(self);
    Values f = model.batch.f(model.batch.harness.get(y, kN));
    for (Index i = 0; i < std::ssize(f); ++i) {
      f[i] = model.scale(t) *
             (static_cast<double>(1 + i % 5) * f[i] + (i % kN == 0 ? model.corner * f[i + 6] : 0));
    }
    model.batch.harness.set(out, kN, f);
    return 0;
  }

  static int fill(double t, SUNMatrix M, void* self, N_Vector, N_Vector, N_Vector) {
    const WithMass& model = *static_cast<WithMass*>(self);
    Values values;
    for (Index i = 0; i < model.batch.lanes * kN; ++i) {
      values.push_back(model.scale(t) * static_cast<double>(1 + i % 5));
      if (i % kN == 0 && model.corner != 0) values.push_back(model.scale(t) * model.corner);
    }
    model.batch.harness.set(M, values);
    return 0;
  }
};

TEST_P(SparseMatrices, ArkodeTakesAMassMatrixOfItsOwnPattern) {
  const Pattern diagonal{{0, 1, 2, 3, 4, 5, 6, 7, 8}, {0, 1, 2, 3, 4, 5, 6, 7}};
  const Pattern cornered{{0, 2, 3, 4, 5, 6, 7, 8, 9}, {0, 6, 1, 2, 3, 4, 5, 6, 7}};
  const struct {
    bool dense, varies;
    double corner;
  } cases[] = {{false, false, 0}, {true, true, 0}, {false, true, 1e-3}};
  for (const auto [dense, varies, corner] : cases) {
    WithMass model{{*this, kHires, 2}, varies, corner};
    N_Vector y = vector(kHires.n, model.batch.start());
    SUNMatrix A = dense ? matrix(2, kHires.n) : sparse(2, Pattern::of(model.batch));
    SUNMatrix M = sparse(2, corner == 0 ? diagonal : cornered);
    const Integrator<LANEWISE_ARKODE(Free)> arkode(ARKStepCreate(nullptr, WithMass::rhs, 0, y, context()));
    ok(ARKStepSetTableNum(arkode, ARKODE_ESDIRK436L2SA_6_3_4, ARKODE_ERK_NONE));
    ok(LANEWISE_ARKODE(SetUserData)(arkode, &model));
    ok(LANEWISE_ARKODE(SStolerances)(arkode, 1e-5, 1e-9));
    ok(LANEWISE_ARKODE(SetMaxNumSteps)(arkode, 2000));
    ok(LANEWISE_ARKODE(SetLinearSolver)(arkode, solver(y, A), A));
    ok(ARKodeSetDQJacobian_Lanewise(arkode, A, WithMass::rhs));
    ok(LANEWISE_ARKODE(SetMassLinearSolver)(arkode, solver(y, M), M, varies));
    ok(LANEWISE_ARKODE(SetMassFn)(arkode, WithMass::fill));
    ok(LANEWISE_ARKODE(SetStopTime)(arkode, kHires.end_time));
    double t = 0;
    ok(LANEWISE_ARKODE(Evolve)(arkode, kHires.end_time, y, &t, ARK_NORMAL));
    EXPECT_TRUE(near(get(y, kHires.n), model.batch.published(), 1e-3, 0)) << dense << varies << corner;
  }
}

TEST_P(SparseMatrices, FactorAShiftThatThePatternHasNoRoomFor) {
  SUNMatrix A = sparse(1, {{0, 1, 2}, {1, 0}});
  set(A, {1, -4});
  N_Vector b = vector(2, {0, 4});
  SUNLinearSolver S = solver(b, A);
  ok(SUNMatScaleAddI(-0.5, A));
  EXPECT_TRUE(refused(SUNMatrix_Lanewise_Data(A) == nullptr, "lacks part of the diagonal"));
  ok(SUNLinSolSetup(S, A));
  ok(SUNLinSolSolve(S, A, b, b, 0));
  EXPECT_TRUE(near(get(b, 2), {1, 2}, 1e-14, 0));
  ok(SUNMatZero(A));
  EXPECT_EQ(get(A), (Values{0, 0}));
}

TEST_P(SparseMatrices, RefuseBadAndUnlikePatterns) {
  const auto fails = [&](const int* starts, const int* columns) {
    return SUNMatrix_LanewiseSparse(1, 2, starts, columns, handle(), context()) == nullptr;
  };
  const int starts[] = {0, 1, 2}, empty[] = {0, 0, 0}, outside[] = {0, 2};
  EXPECT_TRUE(refused(fails(starts, outside), "row 1 has column 2"));
  EXPECT_TRUE(refused(fails(nullptr, outside), "row_starts is NULL"));
  EXPECT_TRUE(refused(fails(empty, outside), "row_starts[n] is 0"));
  ok(SUNMatCopy(sparse(2, small_), sparse(2, small_)));
  EXPECT_TRUE(refused(SUNMatCopy(sparse(2, small_), matrix(2, 3)) != 0, "kind or pattern"));
  EXPECT_TRUE(refused(SUNMatCopy(matrix(2, 3), sparse(2, small_)) != 0, "kind or pattern"));
}

TEST_P(SparseMatrices, CvodeReachesPublishedSolutionsWithColouredQuotients) {
  for (const Problem* problem : {&kHires, &kPollu}) {
    Batched batch(*this, *problem, 9);
    N_Vector y = vector(problem->n, batch.start());
    SUNMatrix A = sparse(batch.lanes, Pattern::of(batch));
    const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
    ok(CVodeInit(cvode, Batched::rhs, 0, y));
    ok(CVodeSetUserData(cvode, &batch));
    ok(CVodeSStolerances(cvode, 1e-7, problem->atol));
    ok(CVodeSetMaxNumSteps(cvode, 1500));
    ok(CVodeSetLinearSolver(cvode, solver(y, A), A));
    ok(CVodeSetDQJacobian_Lanewise(cvode, A, Batched::rhs));
    double t = 0;
    ok(CVode(cvode, problem->end_time, y, &t, CV_NORMAL));
    EXPECT_TRUE(near(get(y, problem->n), batch.published(), 2e-5, 10 * problem->atol)) << problem->name;

    long slopes = 0, jacobians = 0;
    ok(CVodeGetNumRhsEvals(cvode, &slopes));
    ok(CVodeGetNumJacEvals(cvode, &jacobians));
    EXPECT_LT(SUNMatrix_Lanewise_NumColours(A), 0.7 * problem->n);
    EXPECT_EQ(batch.evaluations, slopes + SUNMatrix_Lanewise_NumColours(A) * jacobians);
  }
}

/// y0' = -y1 and 0 = y0 - y2 and 0 = y1 - y2: the second row has nothing on the diagonal, and y = exp(-t).
int constrained(double /*t*/, N_Vector state, N_Vector slope, N_Vector out, void* harness) {
  const Harness& test = *static_cast<Harness*>(harness);
  const Values y = test.get(state, 3), dy = test.get(slope, 3);
  Values r;
  for (std::size_t k = 0; k < y.size(); k += 3) {
    r.insert(r.end(), {dy[k] + y[k + 1], y[k] - y[k + 2], y[k + 1] - y[k + 2]});
  }
  test.set(out, 3, r);
  return 0;
}

TEST_P(SparseMatrices, IdaSolvesADaeWithAZeroOnTheDiagonal) {
  N_Vector y = vector(3, {1, 1, 1, 2, 2, 2}), slope = vector(3, {-1, -1, -1, -2, -2, -2});
  SUNMatrix A = sparse(2, {{0, 2, 4, 6}, {0, 1, 0, 2, 1, 2}});
  SUNLinearSolver S = solver(y, A);
  ok(SUNLinSol_Lanewise_SetBackend(S, "sparse"));
  const Integrator<IDAFree> ida(IDACreate(context()));
  ok(IDAInit(ida, constrained, 0, y, slope));
  ok(IDASetUserData(ida, static_cast<Harness*>(this)));
  ok(IDASStolerances(ida, 1e-8, 1e-10));
  ok(IDASetLinearSolver(ida, S, A));
  ok(IDASetDQJacobian_Lanewise(ida, A, constrained));
  double t = 0;
  ok(IDASolve(ida, std::log(2.0), &t, y, slope, IDA_NORMAL));
  EXPECT_TRUE(near(get(y, 3), {0.5, 0.5, 0.5, 1, 1, 1}, 1e-6, 0));
}

LANEWISE_IN_EVERY_PLACE(SparseMatrices);

}  // namespace
}  // namespace lanewise::sundials::testing

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#ifdef SUNDIALS_NVECTOR_OPENMP
#include <nvector/nvector_openmp.h>
#endif

#include <algorithm>
#include <cmath>

#include "problems.hpp"

namespace lanewise::sundials::testing {
namespace {

struct Integration {
  /// Without a Jacobian function, it takes difference quotients.
  Integration(Harness& test, N_Vector state, Index n, CVRhsFn f, CVLsJacFn jac, void* user_data)
      : y(state),
        A(test.matrix(N_VGetLength(y) / n, n)),
        S(test.solver(y, A)),
        cvode(CVodeCreate(CV_BDF, test.context())) {
    ok(CVodeInit(cvode, f, 0, y));
    ok(CVodeSetUserData(cvode, user_data));
    ok(CVodeSetMaxNumSteps(cvode, 5000));
    ok(CVodeSetLinearSolver(cvode, S, A));
    ok(jac ? CVodeSetJacFn(cvode, jac) : CVodeSetDQJacobian_Lanewise(cvode, A, f));
  }

  Integration(Batched& batch, CVLsJacFn jac, N_Vector state = nullptr)
      : Integration(batch.harness, state ? state : batch.harness.vector(batch.problem.n, batch.start()),
                    batch.problem.n, Batched::rhs, jac, &batch) {
    ok(CVodeSStolerances(cvode, 1e-7, batch.problem.atol));
  }

  int advance(double to) const {
    double t = 0;
    return CVode(cvode, to, y, &t, CV_NORMAL);
  }

  [[nodiscard]] long count(int (*counter)(void*, long*)) const {
    long value = 0;
    ok(counter(cvode, &value));
    return value;
  }

  N_Vector y;
  SUNMatrix A;
  SUNLinearSolver S;
  Integrator<CVodeFree> cvode;
};

class Cvode : public Harness {
 public:
  ::testing::AssertionResult reaches_published(const Integration& run, const Batched& batch) {
    ok(run.advance(batch.problem.end_time));
    return near(get(run.y, batch.problem.n), batch.published(), 2e-5, 10 * batch.problem.atol)
           << " in " << batch.problem.name;
  }
};

TEST_P(Cvode, ReachesPublishedSolutionsWithAndWithoutAJacobian) {
  for (const Problem* problem : {&kRober, &kHires, &kPollu}) {
    Batched exact(*this, *problem, 9);
    const Integration with(exact, Batched::jac);
    EXPECT_TRUE(reaches_published(with, exact));

    Batched batch(*this, *problem, 9);
    const Integration without(batch, nullptr);
    EXPECT_TRUE(reaches_published(without, batch));
    EXPECT_EQ(batch.evaluations,
              without.count(CVodeGetNumRhsEvals) + problem->n * without.count(CVodeGetNumJacEvals));
    EXPECT_LT(without.count(CVodeGetNumNonlinSolvIters), 1.25 * with.count(CVodeGetNumNonlinSolvIters));
  }
}

TEST_P(Cvode, TakesSundialsOwnVectors) {
  Batched batch(*this, kHires, 5);
  std::vector<N_Vector> states{keep(N_VNew_Serial(5 * kHires.n, context()))};
#ifdef SUNDIALS_NVECTOR_OPENMP
  states.push_back(keep(N_VNew_OpenMP(5 * kHires.n, 1, context())));
#endif
  for (N_Vector y : states) {
    if (device().is_gpu()) {
      EXPECT_TRUE(refused(!SUNLinSol_Lanewise(y, matrix(5, kHires.n), context()), "has no data on a GPU"));
      continue;
    }
    set(y, kHires.n, batch.start());
    EXPECT_TRUE(reaches_published({batch, nullptr, y}, batch));
  }
}

TEST_P(Cvode, KeepsOneMatrixBesideTheFactors) {
  for (const Precision factors : {Precision::working, Precision::single}) {
    Batched batch(*this, kPollu, 32);
    const std::size_t vector_bytes = batch.lanes * kPollu.n * sizeof(double);
    const Integration run(batch, Batched::jac);
    if (factors == Precision::single) ok(SUNLinSol_Lanewise_SetFactors(run.S, LANEWISE_FACTORS_SINGLE));
    const Description plan =
        make_solver<double>(device(), {.pivoting = Pivoting::diagonal_first, .factors = factors})
            ->describe(Sparsity::dense(kPollu.n), batch.lanes);
    // Room for the factors and a few vectors, but not for a second matrix, even in passing.
    const std::size_t limit =
        std::exchange(memory().limit, memory().held + plan.bytes + (kPollu.n - 1) * vector_bytes);
    EXPECT_TRUE(reaches_published(run, batch));
    EXPECT_GT(batch.jacobians, 3);
    memory().limit = limit;
  }
}

TEST_P(Cvode, TheProgramsOwnSavedJacobianIsARealCopy) {
  struct Saving : Batched {
    SUNMatrix saved = nullptr;
    Values jacobian{};
  };
  const auto newton_matrix = [](double t, N_Vector y, N_Vector f, SUNMatrix A, sunbooleantype reuse,
                                sunbooleantype* fresh, double gamma, void* self, N_Vector, N_Vector,
                                N_Vector) {
    auto& batch = static_cast<Saving&>(*static_cast<Batched*>(self));
    ok(SUNMatZero(A));
    *fresh = !reuse;
    if (!reuse) {
      Batched::jac(t, y, f, A, self, nullptr, nullptr, nullptr);
      batch.jacobian = batch.harness.get(A);
    }
    ok(reuse ? SUNMatCopy(batch.saved, A) : SUNMatCopy(A, batch.saved));
    ok(SUNMatScaleAddI(-gamma, A));
    EXPECT_EQ(batch.harness.get(batch.saved), batch.jacobian);
    return 0;
  };
  Saving batch{{*this, kHires, 3}};
  const Integration run(batch, Batched::jac);
  ok(CVodeSetLinSysFn(run.cvode, newton_matrix));
  batch.saved = keep(SUNMatClone(run.A));
  EXPECT_TRUE(reaches_published(run, batch));
  EXPECT_GT(run.count(CVodeGetNumLinSolvSetups), 2 * batch.jacobians);
}

TEST_P(Cvode, KeepsItsSavedJacobianIfTheProgramZeroesItsMatrix) {
  Batched batch(*this, kHires, 3);
  const Integration run(batch, Batched::jac);
  for (const double t : {0.01, 1.0, 100.0}) {
    ok(run.advance(t));
    ok(SUNMatZero(run.A));
  }
  EXPECT_TRUE(reaches_published(run, batch));
  lanewise_failure failure{};
  ok(SUNLinSol_Lanewise_LastFailure(run.S, &failure));
  EXPECT_EQ(failure.failed, 0);  // A lost Jacobian would be NaN.
}

TEST_P(Cvode, ItsSolverOutlivesIt) {
  Batched batch(*this, kRober, 1);
  SUNMatrix A = nullptr;
  SUNLinearSolver S = nullptr;
  {
    const Integration unused(batch, Batched::jac);
    A = unused.A;
    S = unused.S;
  }
  SUNMatrix copy = keep(SUNMatClone(A));
  ok(SUNLinSolInitialize(S));
  ok(SUNMatScaleAddI(1, A));
  ok(SUNMatCopy(A, copy));
  ok(SUNMatScaleAddI(1, A));
  ok(SUNLinSolSetup(S, A));
  ok(SUNMatZero(A));
  EXPECT_EQ(get(copy), (Values{1, 0, 0, 0, 1, 0, 0, 0, 1}));
}

TEST_P(Cvode, GivesItsMatrixBackWithNothingPutOff) {
  Batched batch(*this, kRober, 1);
  SUNMatrix A = nullptr;
  double* kept = nullptr;
  {
    const Integration run(batch, Batched::jac);
    kept = SUNMatrix_Lanewise_Data(A = run.A);
    ok(run.advance(1));
  }
  const Values values = random_values(9, 1);
  device().copy(kept, values.data(), 9 * sizeof(double));
  EXPECT_EQ(get(A), values);
}

TEST_P(Cvode, RecoversFromAFailedJacobianAndRestarts) {
  Batched batch(*this, kHires, 3);
  batch.failing_jacobian = 2;
  const Integration run(batch, Batched::jac);
  EXPECT_TRUE(reaches_published(run, batch));
  set(run.y, kHires.n, batch.start());
  ok(CVodeReInit(run.cvode, 0, run.y));
  EXPECT_TRUE(reaches_published(run, batch));
}

TEST_P(Cvode, RetriesAfterAFailedLaneAndCanNameIt) {
  const auto spoiled = [](double t, N_Vector y, N_Vector f, SUNMatrix J, void* self, N_Vector, N_Vector,
                          N_Vector) {
    Batched& batch = *static_cast<Batched*>(self);
    Batched::jac(t, y, f, J, self, nullptr, nullptr, nullptr);
    Values values = batch.harness.get(J);
    if (batch.jacobians == 3) values[2 * kHires.n * kHires.n] = std::nan("");
    batch.harness.set(J, values);
    return 0;
  };
  Batched batch(*this, kHires, 4);
  const Integration run(batch, spoiled);
  EXPECT_TRUE(reaches_published(run, batch));
  lanewise_failure failure;
  ok(SUNLinSol_Lanewise_LastFailure(run.S, &failure));
  EXPECT_EQ(failure.first_lane, 2);
  EXPECT_STREQ(failure.reason, "not finite");
}

/// Lane 0 is Robertson's problem, and the others barely move.
int one_hard_lane(double /*t*/, N_Vector state, N_Vector out, void* harness) {
  const Harness& test = *static_cast<Harness*>(harness);
  Values y = test.get(state, 3);
  const Number hard[] = {y[0], y[1], y[2]};
  Number slope[3];
  kRober.f(hard, slope);
  for (double& value : y) value *= -1e-4;
  for (int i = 0; i < 3; ++i) y[i] = slope[i].real();
  test.set(out, 3, y);
  return 0;
}

TEST_P(Cvode, AHardLaneAmongEasyOnesIsAsAccurateAsAlone) {
  const auto hard_lane = [&](Index lanes, double rtol, lanewise_norm norm) {
    Values start(3 * lanes, 1);
    start[1] = start[2] = 0;
    N_Vector y = vector(3, start);
    ok(N_VSetNorm_Lanewise(y, norm));
    const Integration run(*this, y, 3, one_hard_lane, nullptr, static_cast<Harness*>(this));
    ok(CVodeSStolerances(run.cvode, rtol, 1e-4 * rtol));
    Values path;
    for (const double t : {0.04, 0.4, 4.0, 40.0, 400.0}) {
      ok(run.advance(t));
      std::ranges::copy_n(get(y, 3).begin(), 3, std::back_inserter(path));
    }
    return path;
  };
  const Values truth = hard_lane(1, 1e-10, LANEWISE_NORM_WHOLE_BATCH);
  const auto error = [&](Index lanes, lanewise_norm norm) {
    const Values path = hard_lane(lanes, 1e-6, norm);
    double worst = 0;
    for (std::size_t i = 0; i < path.size(); ++i) {
      const double relative = std::abs(path[i] - truth[i]) / (truth[i] + 1e-4);
      if (std::isnan(relative)) return relative;  // std::max would drop it.
      worst = std::max(worst, relative);
    }
    return worst;
  };
  const double alone = error(1, LANEWISE_NORM_WHOLE_BATCH);
  EXPECT_LT(error(10'001, LANEWISE_NORM_WORST_LANE), 1.1 * alone);
  EXPECT_GT(error(10'001, LANEWISE_NORM_WHOLE_BATCH), 10 * alone);
}

TEST_P(Cvode, FindsARootInEachLane) {
  // y' = -y from 2, 8 and 4 reaches 1 at the logarithms of those.
  const auto decay = [](double, N_Vector y, N_Vector slope, void*) {
    N_VScale(-1, y, slope);
    return 0;
  };
  const auto above_one = [](double, N_Vector y, double* g, void*) {
    ok(N_VCopyFromDevice_Lanewise(y, g));
    for (int lane = 0; lane < 3; ++lane) g[lane] -= 1;
    return 0;
  };
  const Integration run(*this, vector(1, {2, 8, 4}), 1, decay, nullptr, nullptr);
  ok(CVodeSStolerances(run.cvode, 1e-8, 1e-10));
  ok(CVodeRootInit(run.cvode, 3, above_one));
  Values times(3);
  for (double t = 0; CVode(run.cvode, 3, run.y, &t, CV_NORMAL) == CV_ROOT_RETURN;) {
    int found[3];
    ok(CVodeGetRootInfo(run.cvode, found));
    for (int lane = 0; lane < 3; ++lane) times[lane] += found[lane] != 0 ? t : 0;
  }
  EXPECT_TRUE(near(times, {std::log(2), std::log(8), std::log(4)}, 1e-6, 0));
}

TEST_P(Cvode, QuotientsNeedTheIntegratorsMatrix) {
  Batched batch(*this, kRober, 2);
  const Integration run(batch, Batched::jac);
  EXPECT_TRUE(refused(CVodeSetDQJacobian_Lanewise(run.cvode, run.A, nullptr) != 0, "f is NULL"));
  ok(CVodeSetDQJacobian_Lanewise(run.cvode, matrix(2, 3), Batched::rhs));
  EXPECT_TRUE(refused(run.advance(1) == CV_LSETUP_FAIL, "another matrix"));
}

LANEWISE_IN_EVERY_PLACE(Cvode);

}  // namespace
}  // namespace lanewise::sundials::testing

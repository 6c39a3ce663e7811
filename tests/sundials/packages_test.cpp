// ARKODE, IDA and KINSOL, each with an exact Jacobian and with difference quotients.
#include <arkode/arkode_arkstep.h>
#include <ida/ida.h>
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>

#include <cmath>

#include "problems.hpp"

#define ARK LANEWISE_ARKODE

namespace lanewise::sundials::testing {
namespace {

class Packages : public Harness {};

/// The default method, and how well it keeps to its tolerance, changes between versions.
void choose_method(void* arkode) {
  ok(ARKStepSetTableNum(arkode, ARKODE_ESDIRK436L2SA_6_3_4, ARKODE_ERK_NONE));
}

/// M y' = M f(y), which has the solution of y' = f(y). M is full, unsymmetric, and differs between lanes.
struct WithMass {
  Batched batch;
  bool varies;

  [[nodiscard]] Values mass(double t) const {
    const Index n = batch.problem.n;
    Values values = random_values(batch.lanes * n * n, 3);
    for (Index i = 0; i < std::ssize(values); ++i) {
      values[i] = 0.05 * values[i] + (i % (n * n) % (n + 1) == 0 ? 1 + (varies ? t / 1000 : 0) : 0);
    }
    return values;
  }

  /// M times each lane's columns: one for a vector, and n for a matrix.
  [[nodiscard]] Values times_mass(double t, const Values& x) const {
    const Index n = batch.problem.n;
    const Index per_lane = std::ssize(x) / batch.lanes;
    const Values m = mass(t);
    Values y(x.size());
    for (Index k = 0; k < std::ssize(x); ++k) {
      for (Index i = 0; i < n; ++i) y[k / n * n + i] += m[(k / per_lane * n + k % n) * n + i] * x[k];
    }
    return y;
  }

  static int rhs(double t, N_Vector y, N_Vector out, void* self) {
    const auto& [batch, varies] = *static_cast<WithMass*>(self);
    const Values f = batch.f(batch.harness.get(y, batch.problem.n));
    batch.harness.set(out, batch.problem.n, static_cast<WithMass*>(self)->times_mass(t, f));
    return 0;
  }

  static int jac(double t, N_Vector y, N_Vector, SUNMatrix J, void* self, N_Vector, N_Vector, N_Vector) {
    auto& [batch, varies] = *static_cast<WithMass*>(self);
    if (batch.jacobians++ == batch.failing_jacobian) return 1;
    const Values values = batch.jacobian(batch.harness.get(y, batch.problem.n));
    batch.harness.set(J, static_cast<WithMass*>(self)->times_mass(t, values));
    return 0;
  }

  static int fill(double t, SUNMatrix M, void* self, N_Vector, N_Vector, N_Vector) {
    const WithMass& model = *static_cast<WithMass*>(self);
    model.batch.harness.set(M, model.mass(t));
    return 0;
  }
};

TEST_P(Packages, ArkodeSolvesPolluWithoutAJacobian) {
  Batched batch(*this, kPollu, 3);
  N_Vector y = vector(kPollu.n, batch.start());
  SUNMatrix A = matrix(batch.lanes, kPollu.n);
  const Integrator<ARK(Free)> arkode(ARKStepCreate(nullptr, Batched::rhs, 0, y, context()));
  ok(ARK(SetUserData)(arkode, &batch));
  ok(ARK(SStolerances)(arkode, 1e-7, kPollu.atol));
  ok(ARK(SetMaxNumSteps)(arkode, 5000));
  choose_method(arkode);
  ok(ARK(SetLinearSolver)(arkode, solver(y, A), A));
  ok(ARKodeSetDQJacobian_Lanewise(arkode, A, Batched::rhs));
  ok(ARK(SetStopTime)(arkode, kPollu.end_time));
  double t = 0;
  ok(ARK(Evolve)(arkode, kPollu.end_time, y, &t, ARK_NORMAL));
  const std::size_t held = memory().held;
  get(A);  // Only now does the saved Jacobian need an array of its own.
  EXPECT_EQ(memory().held - held, batch.lanes * kPollu.n * kPollu.n * sizeof(double));
  EXPECT_TRUE(near(get(y, kPollu.n), batch.published(), 1e-4, 1e-10));
}

TEST_P(Packages, ArkodeSolvesHiresWithAMassMatrix) {
  // The run with a fixed mass has an exact Jacobian, which fails once.
  for (const bool varies : {false, true}) {
    WithMass model{{*this, kHires, 3}, varies};
    model.batch.failing_jacobian = 2;
    N_Vector y = vector(kHires.n, model.batch.start());
    SUNMatrix A = matrix(3, kHires.n), M = matrix(3, kHires.n);
    const Integrator<ARK(Free)> arkode(ARKStepCreate(nullptr, WithMass::rhs, 0, y, context()));
    ok(ARK(SetUserData)(arkode, &model));
    ok(ARK(SStolerances)(arkode, 1e-5, 1e-9));
    ok(ARK(SetMaxNumSteps)(arkode, 5000));
    choose_method(arkode);
    ok(ARK(SetLinearSolver)(arkode, solver(y, A), A));
    ok(varies ? ARKodeSetDQJacobian_Lanewise(arkode, A, WithMass::rhs)
              : ARK(SetJacFn)(arkode, WithMass::jac));
    ok(ARK(SetMassLinearSolver)(arkode, solver(y, M), M, varies));
    ok(ARK(SetMassFn)(arkode, WithMass::fill));
    ok(ARK(SetStopTime)(arkode, kHires.end_time));
    double t = 0;
    ok(ARK(Evolve)(arkode, kHires.end_time, y, &t, ARK_NORMAL));
    EXPECT_TRUE(near(get(y, kHires.n), model.batch.published(), 1e-3, 0)) << "varies: " << varies;
  }
}

int residual(double /*t*/, N_Vector y, N_Vector slope, N_Vector out, void* self) {
  Batched& batch = *static_cast<Batched*>(self);
  const Index n = batch.problem.n;
  ++batch.evaluations;
  Values r = batch.f(batch.harness.get(y, n));
  const Values dy = batch.harness.get(slope, n);
  for (Index i = 0; i < std::ssize(r); ++i) r[i] -= i % n < batch.problem.differential ? dy[i] : 0;
  batch.harness.set(out, n, r);
  return 0;
}

int residual_jacobian(double /*t*/, double cj, N_Vector y, N_Vector, N_Vector, SUNMatrix J, void* self,
                      N_Vector, N_Vector, N_Vector) {
  const Batched& batch = *static_cast<Batched*>(self);
  const Index n = batch.problem.n;
  Values values = batch.jacobian(batch.harness.get(y, n));
  for (Index lane = 0; lane < batch.lanes; ++lane) {
    for (Index i = 0; i < batch.problem.differential; ++i) values[(lane * n + i) * n + i] -= cj;
  }
  batch.harness.set(J, values);
  return 0;
}

TEST_P(Packages, IdaSolvesAkzoNobelFromAnInconsistentStart) {
  constexpr Index kN = 6;
  for (const bool quotients : {false, true}) {
    Batched batch(*this, kAkzoNobel, 7);
    Values start = batch.start(), differential(start.size(), 1), positive(start.size());
    for (Index lane = 0; lane < batch.lanes; ++lane) {
      start[lane * kN + 5] *= 0.9;
      differential[lane * kN + 5] = 0;
      positive[lane * kN + 1] = 2;
    }
    N_Vector y = vector(kN, start), slope = vector(kN, Values(start.size()));
    SUNMatrix A = matrix(batch.lanes, kN);
    const Integrator<IDAFree> ida(IDACreate(context()));
    ok(IDAInit(ida, residual, 0, y, slope));
    ok(IDASetUserData(ida, &batch));
    ok(IDASStolerances(ida, 1e-7, kAkzoNobel.atol));
    ok(IDASetMaxNumSteps(ida, 5000));
    ok(IDASetId(ida, vector(kN, differential)));
    ok(IDASetSuppressAlg(ida, quotients));
    ok(IDASetConstraints(ida, vector(kN, positive)));
    ok(IDASetLinearSolver(ida, solver(y, A), A));
    ok(quotients ? IDASetDQJacobian_Lanewise(ida, A, residual) : IDASetJacFn(ida, residual_jacobian));

    ok(IDACalcIC(ida, IDA_YA_YDP_INIT, 1));
    ok(IDAGetConsistentIC(ida, y, slope));
    EXPECT_TRUE(near(get(y, kN), batch.start(), 1e-7, 0));
    double t = 0;
    ok(IDASolve(ida, kAkzoNobel.end_time, &t, y, slope, IDA_NORMAL));
    EXPECT_TRUE(near(get(y, kN), batch.published(), 1e-5, 0));

    long residuals = 0, jacobians = 0;
    ok(IDAGetNumResEvals(ida, &residuals));
    ok(IDAGetNumJacEvals(ida, &jacobians));
    EXPECT_EQ(batch.evaluations, residuals + (quotients ? kN * jacobians : 0));
  }
}

/// The implicit Euler step of HIRES that lands on its published solution.
struct EulerStep {
  static constexpr double kStep = 0.5;
  Batched batch;

  [[nodiscard]] Values origin_of(Values u) const {
    const Values f = batch.f(u);
    for (std::size_t i = 0; i < u.size(); ++i) u[i] -= kStep * f[i];
    return u;
  }

  static int system(N_Vector u, N_Vector out, void* self) {
    const EulerStep& step = *static_cast<EulerStep*>(self);
    const Values target = step.origin_of(step.batch.published());
    Values r = step.origin_of(step.batch.harness.get(u, kHires.n));
    for (std::size_t i = 0; i < r.size(); ++i) r[i] -= target[i];
    step.batch.harness.set(out, kHires.n, r);
    return 0;
  }

  static int jac(N_Vector u, N_Vector, SUNMatrix J, void* self, N_Vector, N_Vector) {
    const Batched& batch = static_cast<EulerStep*>(self)->batch;
    batch.harness.set(J, batch.jacobian(batch.harness.get(u, kHires.n)));
    return SUNMatScaleAddI(-kStep, J);
  }
};

TEST_P(Packages, KinsolFindsAKnownRoot) {
  for (const int strategy : {KIN_NONE, KIN_LINESEARCH}) {
    for (const int jacobian : {0, 1, 2}) {  // Exact, by quotients, and by quotients with a scale.
      EulerStep step{{*this, kHires, 11}};
      N_Vector u = vector(kHires.n, step.batch.start());
      N_Vector scale = vector(kHires.n, Values(11 * kHires.n, 100));
      SUNMatrix A = matrix(11, kHires.n);
      const Integrator<KINFree> kinsol(KINCreate(context()));
      ok(KINInit(kinsol, EulerStep::system, u));
      ok(KINSetUserData(kinsol, &step));
      ok(KINSetFuncNormTol(kinsol, 1e-11));
      ok(KINSetScaledStepTol(kinsol, 1e-14));
      ok(KINSetMaxSetupCalls(kinsol, 2));
      ok(KINSetLinearSolver(kinsol, solver(u, A), A));
      ok(jacobian == 0
             ? KINSetJacFn(kinsol, EulerStep::jac)
             : KINSetDQJacobian_Lanewise(kinsol, A, EulerStep::system, jacobian == 2 ? scale : nullptr));
      EXPECT_EQ(KINSol(kinsol, u, strategy, scale, scale), KIN_SUCCESS);
      EXPECT_TRUE(near(get(u, kHires.n), step.batch.published(), 1e-7, 0));
    }
  }
}

int cubic(N_Vector u, N_Vector out, void* /*user_data*/) {
  N_VProd(u, u, out);
  N_VAddConst(out, 1, out);
  N_VProd(u, out, out);
  N_VAddConst(out, -2, out);
  return 0;
}

TEST_P(Packages, KinsolTakesTheSameStepsInAnyNumberOfLanes) {
  for (const int strategy : {KIN_NONE, KIN_LINESEARCH}) {
    long alone = 0;
    for (const Index lanes : {1, 64, 10'000}) {
      N_Vector u = vector(2, Values(2 * lanes)), ones = vector(2, Values(2 * lanes, 1));
      SUNMatrix A = matrix(lanes, 2);
      const Integrator<KINFree> kinsol(KINCreate(context()));
      ok(KINInit(kinsol, cubic, u));
      ok(KINSetMaxSetupCalls(kinsol, 1));
      ok(KINSetLinearSolver(kinsol, solver(u, A), A));
      ok(KINSetDQJacobian_Lanewise(kinsol, A, cubic, nullptr));
      EXPECT_EQ(KINSol(kinsol, u, strategy, ones, ones), KIN_SUCCESS);
      EXPECT_TRUE(near(get(u, 2), Values(2 * lanes, 1), 1e-5, 0));
      long iterations = 0;
      ok(KINGetNumNonlinSolvIters(kinsol, &iterations));
      if (lanes == 1) alone = iterations;
      EXPECT_EQ(iterations, alone);
      EXPECT_DOUBLE_EQ(N_VWL2Norm(ones, ones), std::sqrt(2.0 * lanes));
    }
  }
}

// These two give our vector to SUNDIALS' own matrices, whose quotients work on the host's pointers.
class HostPointers : public Harness {
 protected:
  /// For the constructors of SUNDIALS 6's solvers, which refuse any custom vector but then work with one.
  N_Vector serial() { return keep(N_VNew_Serial(6, context())); }
};

TEST_P(HostPointers, KinsolsDenseQuotientsSwapThem) {
  N_Vector u = vector(2, Values(6, 0.9)), ones = vector(2, Values(6, 1));
  SUNMatrix A = keep(SUNDenseMatrix(6, 6, context()));
  const Integrator<KINFree> kinsol(KINCreate(context()));
  ok(KINInit(kinsol, cubic, u));
  ok(KINSetLinearSolver(kinsol, keep(SUNLinSol_Dense(serial(), A, context())), A));
  const std::size_t held = memory().held;
  EXPECT_EQ(KINSol(kinsol, u, KIN_NONE, ones, ones), KIN_SUCCESS);
  EXPECT_EQ(memory().held, held);
  EXPECT_TRUE(near(get(u, 2), Values(6, 1), 1e-5, 0));
}

TEST_P(HostPointers, IdasBandedQuotientsHoldThem) {
  const auto decay = [](double, N_Vector y, N_Vector slope, N_Vector out, void*) {
    N_VProd(y, y, out);
    N_VLinearSum(1, slope, 1000, out, out);
    return 0;
  };
  const auto integrate = [&](bool deferred) {
    N_Vector y = vector(2, Values(6, 1)), slope = vector(2, Values(6, -1000));
    ok(N_VEnableDeferredOps_Lanewise(y, deferred));
    SUNMatrix A = keep(SUNBandMatrix(6, 1, 1, context()));
    const Integrator<IDAFree> ida(IDACreate(context()));
    ok(IDAInit(ida, decay, 0, y, slope));
    ok(IDASStolerances(ida, 1e-7, 1e-12));
    ok(IDASetMaxNumSteps(ida, 5000));
    ok(IDASetLinearSolver(ida, keep(SUNLinSol_Band(serial(), A, context())), A));
    double t = 0;
    ok(IDASolve(ida, 1, &t, y, slope, IDA_NORMAL));
    return get(y, 2);
  };
  EXPECT_TRUE(near(integrate(true), Values(6, 1.0 / 1001), 1e-5, 0));
  EXPECT_EQ(integrate(true), integrate(false));
}

INSTANTIATE_TEST_SUITE_P(, HostPointers, ::testing::Values(kPlaces[0], kPlaces[1]),
                         ::testing::PrintToStringParamName());
LANEWISE_IN_EVERY_PLACE(Packages);

}  // namespace
}  // namespace lanewise::sundials::testing

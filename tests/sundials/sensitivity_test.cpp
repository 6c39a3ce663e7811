// CVODES and IDAS on Robertson's problem, where each lane has its own first rate constant. The judge is a
// central difference of two runs of one lane on SUNDIALS' own vector and dense solver.
#include <cvodes/cvodes.h>
#include <idas/idas.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <array>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

constexpr Index kLanes = 5;
constexpr double kEnd = 4;

using Triple = std::array<double, 3>;
using Parameters = std::array<double, 2>;  ///< Factors on the first two rate constants.

double first_rate(Index lane) { return 0.04 * static_cast<double>(1 + lane); }

Triple slope(Index lane, const Parameters& p, const double* y) {
  const double r1 = p[0] * first_rate(lane) * y[0], r2 = p[1] * 1e4 * y[1] * y[2], r3 = 3e7 * y[1] * y[1];
  return {r2 - r1, r1 - r2 - r3, r3};
}

/// The transposed Jacobian times v.
Triple pull_back(Index lane, const double* y, const double* v) {
  const double difference = v[0] - v[1];
  return {-first_rate(lane) * difference, 1e4 * y[2] * difference + 6e7 * y[1] * (v[2] - v[1]),
          1e4 * y[1] * difference};
}

/// The derivative of every lane's end state by one parameter.
Values finite_difference(SUNContext context, int parameter) {
  constexpr double kStep = 1e-3;
  struct Lane {
    Index number;
    Parameters p{1, 1};
  };
  const auto rhs = [](double, N_Vector y, N_Vector out, void* data) {
    const Lane& lane = *static_cast<Lane*>(data);
    std::ranges::copy(slope(lane.number, lane.p, N_VGetArrayPointer(y)), N_VGetArrayPointer(out));
    return 0;
  };
  Values derivatives(3 * kLanes);
  for (Index number = 0; number < kLanes; ++number) {
    for (const double sign : {-1, 1}) {
      Lane lane{number};
      lane.p[parameter] += sign * kStep;
      Triple state{1, 0, 0};
      const Owned<N_Vector> y(N_VMake_Serial(3, state.data(), context));
      const Owned<SUNMatrix> A(SUNDenseMatrix(3, 3, context));
      const Owned<SUNLinearSolver> S(SUNLinSol_Dense(y.get(), A.get(), context));
      const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context));
      ok(CVodeInit(cvode, rhs, 0, y.get()));
      ok(CVodeSetUserData(cvode, &lane));
      ok(CVodeSStolerances(cvode, 1e-12, 1e-18));
      ok(CVodeSetMaxNumSteps(cvode, 10000));
      ok(CVodeSetLinearSolver(cvode, S.get(), A.get()));
      double t = 0;
      ok(CVode(cvode, kEnd, y.get(), &t, CV_NORMAL));
      for (int i = 0; i < 3; ++i) derivatives[3 * number + i] += sign * state[i] / (2 * kStep);
    }
  }
  return derivatives;
}

class Sensitivities : public Harness {
 public:
  /// `triple(lane, offset)` gives a lane's three values.
  template <class Make>
  static Values each_lane(const Make& triple) {
    Values values;
    for (Index lane = 0; lane < kLanes; ++lane)
      std::ranges::copy(triple(lane, 3 * lane), std::back_inserter(values));
    return values;
  }

  N_Vector repeated(const Triple& triple) {
    return vector(3, each_lane([&](Index, Index) { return triple; }));
  }

  static Sensitivities& of(void* self) { return *static_cast<Sensitivities*>(self); }

  static int rhs(double /*t*/, N_Vector state, N_Vector out, void* self) {
    const Values y = of(self).get(state, 3);
    of(self).set(out, 3, each_lane([&](Index lane, Index at) { return slope(lane, of(self).p, &y[at]); }));
    return 0;
  }

  static int residual(double t, N_Vector y, N_Vector dy, N_Vector out, void* self) {
    rhs(t, y, out, self);
    N_VLinearSum(1, dy, -1, out, out);
    return 0;
  }

  static int adjoint_rhs(double /*t*/, N_Vector state, N_Vector adjoint, N_Vector out, void* self) {
    const Values y = of(self).get(state, 3), v = of(self).get(adjoint, 3);
    of(self).set(out, 3, each_lane([&](Index lane, Index at) { return pull_back(lane, &y[at], &v[at]); }));
    N_VScale(-1, out, out);
    return 0;
  }

  /// Fills in the transposed Jacobian.
  void transposed(N_Vector state, SUNMatrix J) const {
    const Values y = get(state, 3);
    Values values;
    for (Index column = 0; column < 3 * kLanes; ++column) {
      Triple unit{};
      unit[column % 3] = 1;
      std::ranges::copy(pull_back(column / 3, &y[column / 3 * 3], unit.data()), std::back_inserter(values));
    }
    set(J, values);
  }

  /// What the backward pass integrates to get the first parameter's gradient: one entry a lane.
  static int gradient_rhs(double /*t*/, N_Vector state, N_Vector adjoint, N_Vector out, void* self) {
    const Values y = of(self).get(state, 3), v = of(self).get(adjoint, 3);
    Values rates(kLanes);
    for (Index lane = 0; lane < kLanes; ++lane) {
      rates[lane] = first_rate(lane) * y[3 * lane] * (v[3 * lane] - v[3 * lane + 1]);
    }
    of(self).set(out, 1, rates);
    return 0;
  }

  void start_cvodes(void* cvode, N_Vector y) {
    SUNMatrix A = matrix(kLanes, 3);
    ok(CVodeInit(cvode, rhs, 0, y));
    ok(CVodeSetUserData(cvode, this));
    ok(CVodeSStolerances(cvode, 1e-7, 1e-12));
    ok(CVodeSetLinearSolver(cvode, solver(y, A), A));
    ok(CVodeSetDQJacobian_Lanewise(cvode, A, rhs));
  }

  void start_idas(void* ida, N_Vector y, N_Vector dy) {
    SUNMatrix A = matrix(kLanes, 3);
    rhs(0, y, dy, this);
    ok(IDAInit(ida, residual, 0, y, dy));
    ok(IDASetUserData(ida, this));
    ok(IDASStolerances(ida, 1e-7, 1e-12));
    ok(IDASetMaxNumSteps(ida, 5000));
    ok(IDASetLinearSolver(ida, solver(y, A), A));
    ok(IDASetDQJacobian_Lanewise(ida, A, residual));
  }

  void expect_derivatives(N_Vector* sensitivities) const {
    for (const int parameter : {0, 1}) {
      EXPECT_TRUE(
          near(get(sensitivities[parameter], 3), finite_difference(context(), parameter), 1e-4, 1e-10));
    }
  }

  /// Of the last species at the end time.
  void expect_gradient(N_Vector gradient) const {
    const Values derivatives = finite_difference(context(), 0);
    Values expected;
    for (Index lane = 0; lane < kLanes; ++lane) expected.push_back(derivatives[3 * lane + 2]);
    EXPECT_TRUE(near(get(gradient, 1), expected, 1e-4, 0));
  }

  void run_cvodes_adjoint(bool quotients);
  void run_idas_adjoint(bool quotients);

  Parameters p{1, 1};
};

TEST_P(Sensitivities, CvodesForward) {
  for (const int method : {CV_SIMULTANEOUS, CV_STAGGERED, CV_STAGGERED1}) {
    N_Vector y = repeated({1, 0, 0});
    N_Vector sensitivities[] = {repeated({}), repeated({})};
    const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
    start_cvodes(cvode, y);
    ok(CVodeSensInit1(cvode, 2, method, nullptr, sensitivities));
    ok(CVodeSetSensParams(cvode, p.data(), nullptr, nullptr));
    ok(CVodeSensEEtolerances(cvode));
    ok(CVodeSetSensErrCon(cvode, SUNTRUE));
    double t = 0;
    ok(CVode(cvode, kEnd, y, &t, CV_NORMAL));
    ok(CVodeGetSens(cvode, &t, sensitivities));
    expect_derivatives(sensitivities);
  }
}

void Sensitivities::run_cvodes_adjoint(bool quotients) {
  N_Vector y = repeated({1, 0, 0}), adjoint = repeated({0, 0, 1}), gradient = vector(1, Values(kLanes));
  SUNMatrix B = matrix(kLanes, 3);
  const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
  start_cvodes(cvode, y);
  ok(CVodeAdjInit(cvode, 40, CV_HERMITE));
  double t = 0;
  int checkpoints = 0, back = 0;
  ok(CVodeF(cvode, kEnd, y, &t, CV_NORMAL, &checkpoints));
  EXPECT_GT(checkpoints, 1);

  ok(CVodeCreateB(cvode, CV_BDF, &back));
  ok(CVodeInitB(cvode, back, adjoint_rhs, kEnd, adjoint));
  ok(CVodeSetUserDataB(cvode, back, this));
  ok(CVodeSStolerancesB(cvode, back, 1e-7, 1e-9));
  EXPECT_TRUE(refused(CVodeSetDQJacobianB_Lanewise(cvode, back, B, adjoint_rhs) != 0, "attach a solver"));
  ok(CVodeSetLinearSolverB(cvode, back, solver(adjoint, B), B));
  const auto jacobian = [](double, N_Vector state, N_Vector, N_Vector, SUNMatrix J, void* self, N_Vector,
                           N_Vector, N_Vector) {
    of(self).transposed(state, J);
    return SUNMatScaleAdd(-2, J, J);
  };
  ok(quotients ? CVodeSetDQJacobianB_Lanewise(cvode, back, B, adjoint_rhs)
               : CVodeSetJacFnB(cvode, back, jacobian));
  ok(CVodeQuadInitB(cvode, back, gradient_rhs, gradient));
  ok(CVodeQuadSStolerancesB(cvode, back, 1e-7, 1e-9));
  ok(CVodeSetQuadErrConB(cvode, back, SUNTRUE));
  ok(CVodeB(cvode, 0, CV_NORMAL));
  ok(CVodeGetQuadB(cvode, back, &t, gradient));
  expect_gradient(gradient);
}

TEST_P(Sensitivities, CvodesAdjoint) { run_cvodes_adjoint(false); }
TEST_P(Sensitivities, CvodesAdjointWithQuotients) { run_cvodes_adjoint(true); }

TEST_P(Sensitivities, IdasForward) {
  for (const int method : {IDA_SIMULTANEOUS, IDA_STAGGERED}) {
    N_Vector y = repeated({1, 0, 0}), dy = repeated({});
    const Integrator<IDAFree> ida(IDACreate(context()));
    start_idas(ida, y, dy);
    // At the start only the first reaction runs, so its factor scales the whole slope.
    N_Vector sensitivities[] = {repeated({}), repeated({})};
    N_Vector slopes[] = {dy, repeated({})};
    ok(IDASensInit(ida, 2, method, nullptr, sensitivities, slopes));
    ok(IDASetSensParams(ida, p.data(), nullptr, nullptr));
    ok(IDASensEEtolerances(ida));
    ok(IDASetSensErrCon(ida, SUNTRUE));
    double t = 0;
    ok(IDASolve(ida, kEnd, &t, y, dy, IDA_NORMAL));
    ok(IDAGetSens(ida, &t, sensitivities));
    expect_derivatives(sensitivities);
  }
}

void Sensitivities::run_idas_adjoint(bool quotients) {
  N_Vector y = repeated({1, 0, 0}), dy = repeated({}), gradient = vector(1, Values(kLanes));
  N_Vector adjoint = repeated({0, 0, 1}), adjoint_slope = repeated({});
  SUNMatrix B = matrix(kLanes, 3);
  const Integrator<IDAFree> ida(IDACreate(context()));
  start_idas(ida, y, dy);
  ok(IDAAdjInit(ida, 100, IDA_HERMITE));
  double t = 0;
  int checkpoints = 0, back = 0;
  ok(IDASolveF(ida, kEnd, &t, y, dy, IDA_NORMAL, &checkpoints));
  EXPECT_GT(checkpoints, 0);

  const auto adjoint_residual = [](double time, N_Vector state, N_Vector, N_Vector v, N_Vector dv,
                                   N_Vector out, void* self) {
    adjoint_rhs(time, state, v, out, self);
    N_VLinearSum(1, dv, -1, out, out);
    return 0;
  };
  const auto adjoint_jacobian = [](double, double cj, N_Vector state, N_Vector, N_Vector, N_Vector, N_Vector,
                                   SUNMatrix J, void* self, N_Vector, N_Vector, N_Vector) {
    of(self).transposed(state, J);
    ok(SUNMatScaleAddI(1 / cj, J));
    return SUNMatScaleAdd(cj - 1, J, J);
  };
  const auto quadrature = [](double time, N_Vector state, N_Vector, N_Vector v, N_Vector, N_Vector out,
                             void* self) { return gradient_rhs(time, state, v, out, self); };
  adjoint_rhs(kEnd, y, adjoint, adjoint_slope, this);
  ok(IDACreateB(ida, &back));
  ok(IDAInitB(ida, back, adjoint_residual, kEnd, adjoint, adjoint_slope));
  ok(IDASetUserDataB(ida, back, this));
  ok(IDASStolerancesB(ida, back, 1e-7, 1e-9));
  ok(IDASetLinearSolverB(ida, back, solver(adjoint, B), B));
  ok(quotients ? IDASetDQJacobianB_Lanewise(ida, back, B, adjoint_residual)
               : IDASetJacFnB(ida, back, adjoint_jacobian));
  ok(IDAQuadInitB(ida, back, quadrature, gradient));
  ok(IDAQuadSStolerancesB(ida, back, 1e-7, 1e-9));
  ok(IDASetQuadErrConB(ida, back, SUNTRUE));
  ok(IDASolveB(ida, 0, IDA_NORMAL));
  ok(IDAGetQuadB(ida, back, &t, gradient));
  expect_gradient(gradient);
}

TEST_P(Sensitivities, IdasAdjoint) { run_idas_adjoint(false); }
TEST_P(Sensitivities, IdasAdjointWithQuotients) { run_idas_adjoint(true); }

LANEWISE_IN_EVERY_PLACE(Sensitivities);

}  // namespace
}  // namespace lanewise::sundials::testing

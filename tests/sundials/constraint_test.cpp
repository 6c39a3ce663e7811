// Difference quotients at a component that is zero, and may not become positive.
#include <arkode/arkode_arkstep.h>
#include <cvode/cvode.h>
#include <ida/ida.h>
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>

#include <cmath>
#include <functional>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

/// y' = 2(-y)^1.5 with y <= 0, whose solution from -c^2 is -(c/(1 + ct))^2. A second lane is the mirror
/// image.
struct Model {
  Harness& test;
  Values signs{-1, -1, -1, 1, 1, 1};
  int verdict = 0;  ///< What the function returns outside its domain.
  int trespasses = 0;

  [[nodiscard]] Values with_signs(const Values& lane) const {
    Values values = signs;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= lane[i % 3];
    return values;
  }

  static int rhs(double /*t*/, N_Vector y, N_Vector slope, void* self) {
    Model& model = *static_cast<Model*>(self);
    Values values = model.test.get(y, 3);
    bool outside = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
      outside = outside || values[i] * model.signs[i] < 0;
      values[i] = -2 * model.signs[i] * std::pow(values[i] * model.signs[i], 1.5);
    }
    model.trespasses += outside;
    model.test.set(slope, 3, values);
    return outside ? model.verdict : 0;
  }

  static int residual(double t, N_Vector y, N_Vector slope, N_Vector out, void* self) {
    const int status = rhs(t, y, out, self);
    N_VLinearSum(1, slope, -1, out, out);
    return status;
  }

  /// u - f(u) = (3, 0, 20), with the signs, has the root (1, 0, 4).
  static int system(N_Vector u, N_Vector out, void* self) {
    const Model& model = *static_cast<Model*>(self);
    const int status = residual(0, u, u, out, self);
    Values values = model.test.get(out, 3);
    const Values target = model.with_signs({3, 0, 20});
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= target[i];
    model.test.set(out, 3, values);
    return status;
  }
};

// These call the exported functions through pointers, as another language would.
class Constraints : public Harness {
 public:
  using Solve = void (Constraints::*)(Model&, N_Vector, N_Vector, SUNMatrix);

  /// Our vector shows the constraints, so the function is never called outside them.
  /// With SUNDIALS' own it answers NaN there, or reports a recoverable failure.
  void expect_solution(Solve solve, const Values& start, const Values& end) {
    Model ours{.test = *this, .verdict = -1};
    run(solve, ours, vector(3, Values(6)), start, end);
    EXPECT_EQ(ours.trespasses, 0);
    if (device().is_gpu()) return;
    for (Model model : {Model{*this}, Model{*this, Values(6, -1), 1}}) {
      run(solve, model, keep(N_VNew_Serial(6, context())), start, end);
    }
  }

  void cvode(Model& model, N_Vector y, N_Vector signs, SUNMatrix A) {
    const Integrator<CVodeFree> memory(CVodeCreate(CV_BDF, context()));
    ok(CVodeInit(memory, Model::rhs, 0, y));
    ok(CVodeSetUserData(memory, &model));
    ok(CVodeSStolerances(memory, 1e-8, 1e-10));
    ok(CVodeSetConstraints(memory, signs));
    ok(CVodeSetLinearSolver(memory, solver(y, A), A));
    ok(std::invoke(CVodeSetDQJacobian_Lanewise, memory, A, Model::rhs));
    double t = 0;
    ok(CVode(memory, 1, y, &t, CV_NORMAL));
  }

  void arkode(Model& model, N_Vector y, N_Vector signs, SUNMatrix A) {
    const Integrator<LANEWISE_ARKODE(Free)> memory(ARKStepCreate(nullptr, Model::rhs, 0, y, context()));
    ok(LANEWISE_ARKODE(SetUserData)(memory, &model));
    ok(LANEWISE_ARKODE(SStolerances)(memory, 1e-8, 1e-10));
    ok(LANEWISE_ARKODE(SetConstraints)(memory, signs));
    ok(LANEWISE_ARKODE(SetLinearSolver)(memory, solver(y, A), A));
    ok(std::invoke(ARKodeSetDQJacobian_Lanewise, memory, A, Model::rhs));
    ok(LANEWISE_ARKODE(SetStopTime)(memory, 1));
    double t = 0;
    ok(LANEWISE_ARKODE(Evolve)(memory, 1, y, &t, ARK_NORMAL));
  }

  void ida(Model& model, N_Vector y, N_Vector signs, SUNMatrix A) {
    N_Vector slope = keep(N_VClone(y));
    Model::rhs(0, y, slope, &model);
    const Integrator<IDAFree> memory(IDACreate(context()));
    ok(IDAInit(memory, Model::residual, 0, y, slope));
    ok(IDASetUserData(memory, &model));
    ok(IDASStolerances(memory, 1e-8, 1e-10));
    ok(IDASetConstraints(memory, signs));
    ok(IDASetLinearSolver(memory, solver(y, A), A));
    ok(std::invoke(IDASetDQJacobian_Lanewise, memory, A, Model::residual));
    double t = 0;
    ok(IDASolve(memory, 1, &t, y, slope, IDA_NORMAL));
  }

  void kinsol(Model& model, N_Vector u, N_Vector signs, SUNMatrix A) {
    N_Vector ones = keep(N_VClone(u));
    N_VConst(1, ones);
    const Integrator<KINFree> memory(KINCreate(context()));
    ok(KINInit(memory, Model::system, u));
    ok(KINSetUserData(memory, &model));
    ok(KINSetConstraints(memory, signs));
    ok(KINSetLinearSolver(memory, solver(u, A), A));
    ok(std::invoke(KINSetDQJacobian_Lanewise, memory, A, Model::system, nullptr));
    ok(KINSol(memory, u, KIN_NONE, ones, ones));
  }

 private:
  void run(Solve solve, Model& model, N_Vector y, const Values& start, const Values& end) {
    N_Vector signs = keep(N_VClone(y));
    set(signs, 3, model.signs);
    const int starts[] = {0, 1, 2, 3};
    for (SUNMatrix A : {matrix(2, 3), keep(SUNMatrix_LanewiseSparseWithLayout(2, 3, starts, starts, layout(),
                                                                              handle(), context()))}) {
      set(y, 3, model.with_signs(start));
      (this->*solve)(model, y, signs, A);
      EXPECT_TRUE(near(get(y, 3), model.with_signs(end), 1e-5, 0));
    }
  }
};

const Values kStart{1, 0, 4};
const Values kEnd{1.0 / 4, 0, 4.0 / 9};

TEST_P(Constraints, HoldInCvode) { expect_solution(&Constraints::cvode, kStart, kEnd); }
TEST_P(Constraints, HoldInArkode) { expect_solution(&Constraints::arkode, kStart, kEnd); }
TEST_P(Constraints, HoldInIda) { expect_solution(&Constraints::ida, kStart, kEnd); }
TEST_P(Constraints, HoldInKinsol) { expect_solution(&Constraints::kinsol, {1.5, 0, 5}, kStart); }

LANEWISE_IN_EVERY_PLACE(Constraints);

}  // namespace
}  // namespace lanewise::sundials::testing

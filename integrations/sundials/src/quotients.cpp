// Jacobians by difference quotients. Lanes are independent, so one evaluation gives a colour of every lane.
#include <any>
#include <initializer_list>
#include <limits>
#include <new>
#include <utility>

#include "any_vector.hpp"
#include "boundary.hpp"
#include "compute/compute.hpp"
#include "sunmatrix.hpp"
#include "vector.hpp"

namespace lanewise::sundials {
namespace {

constexpr const char* kCall = "the difference-quotient Jacobian";

/// An argument of the function, and the copy of it that moves by `scale` times each increment.
struct Argument {
  N_Vector base;
  N_Vector moved;
  double scale = 1;
};

/// The vectors of one Jacobian. The first argument is the state.
struct Operands {
  std::initializer_list<Argument> arguments;
  N_Vector increments;
  N_Vector f;
  N_Vector f_moved;

  [[nodiscard]] const Argument& state() const { return *arguments.begin(); }
};

/// One evaluation of a Jacobian.
class Columns {
 public:
  explicit Columns(SUNMatrix J) : matrix_(matrix_of(J)), quotients_(content_of(J).quotients) {}

  template <class Function>
  [[nodiscard]] Function function() const {
    const Function* const attached = std::any_cast<Function>(&quotients_.function);
    if (!attached) refuse("it was attached with another matrix than the integrator's");
    return *attached;
  }

  // In these three, `evaluate` writes the function of the moved arguments to `f_moved`.

  template <class Evaluate>
  int of_ode(N_Vector y, N_Vector f, N_Vector y_moved, N_Vector f_moved, N_Vector increments,
             const Evaluate& evaluate) {
    const double step = step_and_weights(increments);
    for_each_lane(device(), matrix_.shape().lanes, OdeIncrements{view(y), view(f), step, view(increments)});
    return fill_within_constraints({{{y, y_moved}}, increments, f, f_moved}, evaluate);
  }

  template <class Evaluate>
  int of_dae(double cj, N_Vector y, N_Vector slope, N_Vector f, N_Vector y_moved, N_Vector slope_moved,
             N_Vector f_moved, const Evaluate& evaluate) {
    N_Vector increments = spare_like(y);
    const double step = step_and_weights(increments);
    for_each(device(), lanes_of(view(y)), DaeIncrements{view(y), view(slope), step, view(increments)});
    return fill_within_constraints({{{y, y_moved}, {slope, slope_moved, cj}}, increments, f, f_moved},
                                   evaluate);
  }

  template <class Evaluate>
  int of_system(N_Vector u, N_Vector f, N_Vector u_moved, N_Vector f_moved, const Evaluate& evaluate) {
    N_Vector increments = spare_like(u);
    if (quotients_.u_scale) {
      N_VScale(1, quotients_.u_scale, increments);
    } else {
      N_VConst(1, increments);
    }
    for_each(device(), lanes_of(view(u)), SystemIncrements{view(u), view(increments)});
    return fill_within_constraints({{{u, u_moved}}, increments, f, f_moved}, evaluate);
  }

 private:
  [[nodiscard]] const Device& device() const { return matrix_.shape().device; }
  [[nodiscard]] Output view(N_Vector v) const { return view_of("the state", v, matrix_.shape()); }

  N_Vector spare_like(N_Vector v) {
    if (!quotients_.spare) quotients_.spare.reset(N_VClone(v));
    if (!quotients_.spare) throw std::bad_alloc();
    return quotients_.spare.get();
  }

  /// Fetches the error weights, and returns the step size.
  double step_and_weights(N_Vector weights) const {
    double step = 0;
    if (quotients_.get_weights(quotients_.integrator, weights) != 0 ||
        quotients_.get_step(quotients_.integrator, &step) != 0) {
      refuse("the integrator did not give its weights and step size");
    }
    return step;
  }

  /// Returns the first failure of `evaluate`.
  template <class Evaluate>
  int fill(const Operands& v, const Evaluate& evaluate) {
    const Output values = matrix_.overwrite();
    for (const Argument& argument : v.arguments) N_VScale(1, argument.base, argument.moved);
    const Structure& structure = matrix_.structure();
    for (Index colour = 0; colour < structure.colours(); ++colour) {
      for (const auto& [base, moved, scale] : v.arguments) {
        for_each_lane(device(), matrix_.shape().lanes,
                      Perturb{view(base), view(v.increments), scale, structure.colour(colour), view(moved)});
      }
      if (const int status = evaluate(); status != 0) return status;
      structure.store_colour(device(), colour, {view(v.f), view(v.f_moved), view(v.increments)}, values);
    }
    return 0;
  }

  template <class Evaluate>
  int fill_within_constraints(const Operands& v, const Evaluate& evaluate) {
    if (as_ours(local_part("the state", v.f))) {
      if (const auto constraints = find_constraints(v)) {
        const Input y = view(v.state().base);
        for_each(device(), lanes_of(y), ObeyConstraints{y, constraints->view(), view(v.increments)});
      }
      return fill(v, evaluate);
    }

    // Another kind of vector does not show us the constraints. Increments lead away from zero, so only a
    // component that is zero can have gone the wrong way, and the function itself must tell.
    int refusal = 0;
    const int status = fill(v, [&] {
      const int result = evaluate();
      if (result <= 0) return result;
      refusal = result;
      N_VConst(std::numeric_limits<double>::quiet_NaN(), v.f_moved);
      return 0;
    });
    if (status != 0) return status;
    return turn_back_failed_zeros(v) ? fill(v, evaluate) : refusal;
  }

  /// No package has a getter for them. But before its first Jacobian each has checked its start against
  /// them, with one of these vectors of its own.
  [[nodiscard]] std::shared_ptr<Vector> find_constraints(const Operands& v) const {
    N_Vector predicted = matrix_.attachment().predicted_state(quotients_.integrator);
    for (N_Vector candidate : {predicted, v.state().moved, std::prev(v.arguments.end())->moved, v.f}) {
      if (!candidate) continue;
      if (auto constraints = vector_of(local_part("the state", candidate)).constraints()) return constraints;
    }
    return nullptr;
  }

  /// Reverses the increments of the zeros whose columns are not finite. Says if any rank had one.
  bool turn_back_failed_zeros(const Operands& v) {
    N_Vector y = v.state().base;
    N_Vector ones = v.state().moved;
    N_Vector sums = v.f_moved;
    N_VAbs(y, sums);
    if (N_VMin(sums) > 0) return false;
    N_VConst(1, ones);
    matrix_.multiply(true, view(ones), view(sums));
    for_each(device(), lanes_of(view(y)), TurnBack{view(y), view(sums), view(v.increments)});
    return N_VMaxNorm(sums) > 0;
  }

  Matrix& matrix_;
  Quotients& quotients_;
};

int ode_jacobian(double t, N_Vector y, N_Vector f, SUNMatrix J, void* user_data, N_Vector y_moved,
                 N_Vector f_moved, N_Vector scratch) {
  return guarded(kCall, kFatal, [&] {
    Columns columns(J);
    const auto ode = columns.function<lanewise_ode_fn>();
    return columns.of_ode(y, f, y_moved, f_moved, scratch,
                          [&] { return ode(t, y_moved, f_moved, user_data); });
  });
}

int backward_ode_jacobian(double t, N_Vector forward, N_Vector y, N_Vector f, SUNMatrix J, void* user_data,
                          N_Vector y_moved, N_Vector f_moved, N_Vector scratch) {
  return guarded(kCall, kFatal, [&] {
    Columns columns(J);
    const auto ode = columns.function<lanewise_backward_ode_fn>();
    return columns.of_ode(y, f, y_moved, f_moved, scratch,
                          [&] { return ode(t, forward, y_moved, f_moved, user_data); });
  });
}

int dae_jacobian(double t, double cj, N_Vector y, N_Vector slope, N_Vector f, SUNMatrix J, void* user_data,
                 N_Vector y_moved, N_Vector slope_moved, N_Vector f_moved) {
  return guarded(kCall, kFatal, [&] {
    Columns columns(J);
    const auto dae = columns.function<lanewise_dae_fn>();
    return columns.of_dae(cj, y, slope, f, y_moved, slope_moved, f_moved,
                          [&] { return dae(t, y_moved, slope_moved, f_moved, user_data); });
  });
}

int backward_dae_jacobian(double t, double cj, N_Vector forward, N_Vector forward_slope, N_Vector y,
                          N_Vector slope, N_Vector f, SUNMatrix J, void* user_data, N_Vector y_moved,
                          N_Vector slope_moved, N_Vector f_moved) {
  return guarded(kCall, kFatal, [&] {
    Columns columns(J);
    const auto dae = columns.function<lanewise_backward_dae_fn>();
    return columns.of_dae(cj, y, slope, f, y_moved, slope_moved, f_moved, [&] {
      return dae(t, forward, forward_slope, y_moved, slope_moved, f_moved, user_data);
    });
  });
}

int system_jacobian(N_Vector u, N_Vector f, SUNMatrix J, void* user_data, N_Vector u_moved,
                    N_Vector f_moved) {
  return guarded(kCall, kFatal, [&] {
    Columns columns(J);
    const auto system = columns.function<lanewise_system_fn>();
    return columns.of_system(u, f, u_moved, f_moved, [&] { return system(u_moved, f_moved, user_data); });
  });
}

/// `where` are the arguments of the package's SetJacFn that come before the Jacobian.
template <class Jacobian, class SetJacobian, class... Where>
void attach(SUNMatrix A, Quotients quotients, Jacobian jacobian, SetJacobian set_jacobian, Where... where) {
  MatrixContent& content = content_of(A);
  not_null("the integrator", quotients.integrator);
  if (set_jacobian(where..., jacobian) != 0) {
    refuse("the integrator refused a Jacobian: attach the linear solver first");
  }
  content.quotients = std::move(quotients);
}

template <class Function>
Function* required(const char* name, Function* found) {
  if (!found) {
    refuse("cannot find ", name, ": link its package, and attach a solver made with this matrix first");
  }
  return found;
}

#define LANEWISE_FROM_PACKAGE(A, function) \
  required(LANEWISE_TEXT(function), LANEWISE_FIND(matrix_of(A).attachment(), function))

/// A backward problem is an integrator of its own, which `get` finds in the forward one.
void* backward_integrator(void* forward, int which, SUNMatrix B, void* (*get)(void*, int)) {
  if (which < 0) refuse("which is ", which, ", expected 0 or more");
  void* const backward = get(not_null("the integrator", forward), which);
  if (!matrix_of(B).attachment().is_to(backward)) {
    refuse("attach a solver made with this matrix to backward problem ", which, " first");
  }
  return backward;
}

}  // namespace
}  // namespace lanewise::sundials

using namespace lanewise::sundials;

int lanewise_attach_ode_quotients(void* integrator, SUNMatrix A, lanewise_ode_fn f,
                                  int (*set_jacobian)(void*, lanewise_ode_jacobian_fn),
                                  int (*get_weights)(void*, N_Vector), int (*get_step)(void*, sunrealtype*)) {
  return status_of(kCall, [&] {
    attach(A, {integrator, not_null("f", f), get_weights, get_step}, ode_jacobian, set_jacobian, integrator);
  });
}

int lanewise_attach_dae_quotients(void* integrator, SUNMatrix A, lanewise_dae_fn f,
                                  int (*set_jacobian)(void*, lanewise_dae_jacobian_fn),
                                  int (*get_weights)(void*, N_Vector), int (*get_step)(void*, sunrealtype*)) {
  return status_of(kCall, [&] {
    attach(A, {integrator, not_null("residual", f), get_weights, get_step}, dae_jacobian, set_jacobian,
           integrator);
  });
}

int lanewise_attach_system_quotients(void* kinsol, SUNMatrix A, lanewise_system_fn f, N_Vector u_scale,
                                     int (*set_jacobian)(void*, lanewise_system_jacobian_fn)) {
  return status_of(kCall, [&] {
    if (u_scale) view_of("u_scale", u_scale, matrix_of(A).shape());
    attach(A, {.integrator = kinsol, .function = not_null("f", f), .u_scale = u_scale}, system_jacobian,
           set_jacobian, kinsol);
  });
}

// The brackets keep the macros of the same names away.

int(CVodeSetDQJacobian_Lanewise)(void* cvode, SUNMatrix A, lanewise_ode_fn f) {
  return guarded(kCall, kFatal, [&] {
    return lanewise_attach_ode_quotients(cvode, A, f, LANEWISE_FROM_PACKAGE(A, CVodeSetJacFn),
                                         LANEWISE_FROM_PACKAGE(A, CVodeGetErrWeights),
                                         LANEWISE_FROM_PACKAGE(A, CVodeGetCurrentStep));
  });
}

int(ARKodeSetDQJacobian_Lanewise)(void* arkode, SUNMatrix A, lanewise_ode_fn fi) {
  return guarded(kCall, kFatal, [&] {
    return lanewise_attach_ode_quotients(arkode, A, fi, LANEWISE_FROM_PACKAGE(A, LANEWISE_ARKODE(SetJacFn)),
                                         LANEWISE_FROM_PACKAGE(A, LANEWISE_ARKODE(GetErrWeights)),
                                         LANEWISE_FROM_PACKAGE(A, LANEWISE_ARKODE(GetCurrentStep)));
  });
}

int(IDASetDQJacobian_Lanewise)(void* ida, SUNMatrix A, lanewise_dae_fn residual) {
  return guarded(kCall, kFatal, [&] {
    return lanewise_attach_dae_quotients(ida, A, residual, LANEWISE_FROM_PACKAGE(A, IDASetJacFn),
                                         LANEWISE_FROM_PACKAGE(A, IDAGetErrWeights),
                                         LANEWISE_FROM_PACKAGE(A, IDAGetCurrentStep));
  });
}

int(KINSetDQJacobian_Lanewise)(void* kinsol, SUNMatrix A, lanewise_system_fn f, N_Vector u_scale) {
  return guarded(kCall, kFatal, [&] {
    return lanewise_attach_system_quotients(kinsol, A, f, u_scale, LANEWISE_FROM_PACKAGE(A, KINSetJacFn));
  });
}

int CVodeSetDQJacobianB_Lanewise(void* cvodes, int which, SUNMatrix B, lanewise_backward_ode_fn fB) {
  return status_of(kCall, [&] {
    attach(B,
           {backward_integrator(cvodes, which, B, LANEWISE_FROM_PACKAGE(B, CVodeGetAdjCVodeBmem)),
            not_null("fB", fB), LANEWISE_FROM_PACKAGE(B, CVodeGetErrWeights),
            LANEWISE_FROM_PACKAGE(B, CVodeGetCurrentStep)},
           backward_ode_jacobian, LANEWISE_FROM_PACKAGE(B, CVodeSetJacFnB), cvodes, which);
  });
}

int IDASetDQJacobianB_Lanewise(void* idas, int which, SUNMatrix B, lanewise_backward_dae_fn residualB) {
  return status_of(kCall, [&] {
    attach(B,
           {backward_integrator(idas, which, B, LANEWISE_FROM_PACKAGE(B, IDAGetAdjIDABmem)),
            not_null("residualB", residualB), LANEWISE_FROM_PACKAGE(B, IDAGetErrWeights),
            LANEWISE_FROM_PACKAGE(B, IDAGetCurrentStep)},
           backward_dae_jacobian, LANEWISE_FROM_PACKAGE(B, IDASetJacFnB), idas, which);
  });
}

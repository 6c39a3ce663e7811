// A LinearSolver as a SUNLinearSolver.
#include <lanewise/sundials.hpp>

#include <new>
#include <optional>
#include <string>
#include <utility>

#include "any_vector.hpp"
#include "boundary.hpp"
#include "sunmatrix.hpp"

namespace lanewise::sundials {
namespace {

class Adapter {
 public:
  /// Without a solver, it makes its own.
  Adapter(N_Vector y, Matrix& matrix, std::unique_ptr<LinearSolver<double>> solver)
      : shape_(matrix.shape()),
        pattern_(matrix.structure().sparsity()),
        first_matrix_(matrix.weak_from_this()),
        solver_(std::move(solver)) {
    view_of("y", y, shape_);
    if (spans_ranks(y)) {
      ranks_.reset(N_VCloneEmpty(y));
      if (!ranks_) throw std::bad_alloc();
    }
    if (!solver_) {
      options_ = {.pivoting = Pivoting::diagonal_first};
      solver_ = make_solver<double>(shape_.device, *options_);
    }
  }

  [[nodiscard]] Options options() const {
    if (!options_) refuse("options do not apply to the caller's own LinearSolver");
    return *options_;
  }

  /// Memory waits for the first setup, so that choosing options costs none.
  void use(const Options& options) {
    auto solver = make_solver<double>(shape_.device, options);
    backend_ = planned_backend(*solver);
    options_ = options;
    solver_ = std::move(solver);
    shaped_for_.reset();
  }

  void attach(const Attachment& attachment) {
    attachment_ = attachment;
    if (const auto matrix = first_matrix_.lock()) matrix->attach(attachment);
  }

  void initialise() {
    first_solve_ = true;
    last_flag_ = 0;
  }

  int set_up(SUNMatrix A) {
    last_flag_ = 0;
    const int status = guarded("SUNLinSolSetup", kFatal, [&] { return factor(matrix_of(A)); });
    if (status == kFatal) last_flag_ = kFatal;
    setup_status_ = ranks_ ? worst_of_ranks(status) : status;
    return setup_status_;
  }

  int solve(N_Vector x, N_Vector b) {
    if (!shaped_for_ || setup_status_ == kFatal) refuse("there are no factors: SUNLinSolSetup comes first");
    if (x != b) copy(b, x);
    solver_->solve_in_place(view_of("x", x, shape_));
    // KINSOL caps the length of its step x, and gives up after five such steps. Over the whole batch that
    // length would grow with the lanes. Its other norms must stay sums, to agree with its dot products.
    if (std::exchange(first_solve_, false) && attachment_.in_kinsol_step()) measure_length_by_lane(x);
    return setup_status_;
  }

  const char* backend() {
    if (shaped_for_ || !options_) backend_ = solver_->backend();
    if (backend_.empty() && options_) backend_ = planned_backend(*solver_);
    return backend_.c_str();
  }

  [[nodiscard]] sunindextype last_flag() const { return last_flag_; }
  [[nodiscard]] const Report& last_failure() const { return last_failure_; }

 private:
  /// Throws if the solver's options do not suit these lanes.
  [[nodiscard]] std::string planned_backend(const LinearSolver<double>& solver) const {
    return solver.describe(pattern_, shape_.lanes).backend;
  }

  int factor(Matrix& matrix) {
    matrix.require_like(shape_);
    if (!same_pattern(matrix.structure().sparsity(), pattern_)) {
      refuse("the matrices differ in kind or pattern");
    }
    if (const Sparsity& pattern = matrix.pattern_to_factor();
        !shaped_for_ || !same_pattern(*shaped_for_, pattern)) {
      solver_->set_sparsity(pattern, shape_.lanes);
      shaped_for_ = pattern;
    }
    matrix.factor_in(*solver_);
    const Report report = solver_->check();
    if (report.ok()) return 0;
    last_failure_ = report;
    last_flag_ = static_cast<sunindextype>(report.first_lane + 1);
    const std::string text = "lane " + std::to_string(report.first_lane) + " is " +
                             std::string(to_string(report.reason)) + " at column " +
                             std::to_string(report.position);
    record_error("SUNLinSolSetup", text.c_str());
    return SUNLS_LUFACT_FAIL;
  }

  /// Ranks share their steps, so all must retry or stop when one does.
  int worst_of_ranks(int status) {
    double counts[] = {status == kFatal ? 1.0 : 0.0, status == 0 ? 0.0 : 1.0};
    if (N_VDotProdMultiAllReduce(2, ranks_.get(), counts) != 0 || counts[0] > 0) return kFatal;
    return counts[1] > 0 ? SUNLS_LUFACT_FAIL : 0;
  }

  void copy(N_Vector b, N_Vector x) {
    if (not_null("b", b)->ops->nvscale != not_null("x", x)->ops->nvscale ||
        local_part("b", b)->ops->nvscale != local_part("x", x)->ops->nvscale) {
      refuse("x and b are different kinds of vector");
    }
    if (layout_of("b", b, shape_) != layout_of("x", x, shape_)) refuse("x and b differ in layout");
    N_VScale(1, b, x);
  }

  Shape shape_;
  Sparsity pattern_;
  std::weak_ptr<Matrix> first_matrix_;  ///< Setups may bring another, such as its clone.
  std::unique_ptr<LinearSolver<double>> solver_;
  std::optional<Options> options_;  ///< Empty for the caller's own solver.
  Owned<N_Vector> ranks_;           ///< An empty MPIPlusX vector, kept for its communicator.
  std::string backend_;
  std::optional<Sparsity> shaped_for_;  ///< Empty until the solver has its memory.
  Attachment attachment_;
  bool first_solve_ = true;  ///< Since the latest initialisation.
  int setup_status_ = 0;
  sunindextype last_flag_ = 0;
  Report last_failure_;
};

SUNLinearSolver_ID solver_id(SUNLinearSolver /*S*/) { return SUNLINEARSOLVER_CUSTOM; }

Adapter& adapter_of(SUNLinearSolver S) {
  if (not_null("S", S)->ops->getid != solver_id) refuse("S is not a Lanewise solver");
  return *static_cast<Adapter*>(S->content);
}

Owned<SUNLinearSolver> wrap(N_Vector y, SUNMatrix A, std::unique_ptr<LinearSolver<double>> solver,
                            SUNContext context) {
  require_context(context);
  auto adapter = std::make_unique<Adapter>(y, matrix_of(A), std::move(solver));
  SUNLinearSolver made = SUNLinSolNewEmpty(context);
  if (!made) throw std::bad_alloc();
  made->content = adapter.release();

  SUNLinearSolver_Ops ops = made->ops;
  ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  ops->getid = solver_id;
  // A direct solver has no use for the product, but this is how it learns who has taken it on.
  ops->setatimes = [](SUNLinearSolver S, void* integrator, SUNATimesFn product) {
    return status_of("SUNLinSolSetATimes", [&] { adapter_of(S).attach({integrator, product}); });
  };
  ops->initialize = [](SUNLinearSolver S) {
    return status_of("SUNLinSolInitialize", [&] { adapter_of(S).initialise(); });
  };
  ops->setup = [](SUNLinearSolver S, SUNMatrix matrix) {
    return guarded("SUNLinSolSetup", kFatal, [&] { return adapter_of(S).set_up(matrix); });
  };
  ops->solve = [](SUNLinearSolver S, SUNMatrix, N_Vector x, N_Vector b, double /*tolerance*/) {
    return guarded("SUNLinSolSolve", kFatal, [&] { return adapter_of(S).solve(x, b); });
  };
  ops->lastflag = [](SUNLinearSolver S) {
    return guarded<sunindextype>("SUNLinSolLastFlag", kFatal, [&] { return adapter_of(S).last_flag(); });
  };
  ops->free = [](SUNLinearSolver S) {
    delete static_cast<Adapter*>(S->content);
    SUNLinSolFreeEmpty(S);
    return 0;
  };
  return Owned<SUNLinearSolver>(made);
}

template <class Change>
int change_options(const char* call, SUNLinearSolver S, const Change& change) {
  return status_of(call, [&] {
    Adapter& adapter = adapter_of(S);
    Options options = adapter.options();
    change(options);
    adapter.use(options);
  });
}

}  // namespace

Owned<SUNLinearSolver> make_linear_solver(N_Vector y, SUNMatrix A,
                                          std::unique_ptr<LinearSolver<sunrealtype>> solver,
                                          SUNContext context) {
  not_null("solver", solver.get());
  return wrap(y, A, std::move(solver), context);
}

}  // namespace lanewise::sundials

using namespace lanewise;
using namespace lanewise::sundials;

SUNLinearSolver SUNLinSol_Lanewise(N_Vector y, SUNMatrix A, SUNContext context) {
  return guarded(__func__, SUNLinearSolver{}, [&] { return wrap(y, A, nullptr, context).release(); });
}

int SUNLinSol_Lanewise_SetBackend(SUNLinearSolver S, const char* backend) {
  return change_options(__func__, S,
                        [&](Options& options) { options.backend = not_null("backend", backend); });
}

int SUNLinSol_Lanewise_SetMethod(SUNLinearSolver S, lanewise_method method) {
  return change_options(__func__, S, [&](Options& options) { options.method = from_c(method); });
}

int SUNLinSol_Lanewise_SetPivoting(SUNLinearSolver S, lanewise_pivoting pivoting) {
  return change_options(__func__, S, [&](Options& options) { options.pivoting = from_c(pivoting); });
}

int SUNLinSol_Lanewise_SetFactors(SUNLinearSolver S, lanewise_factors factors) {
  return change_options(__func__, S, [&](Options& options) { options.factors = from_c(factors); });
}

int SUNLinSol_Lanewise_SetOrdering(SUNLinearSolver S, lanewise_ordering ordering) {
  return change_options(__func__, S, [&](Options& options) { options.ordering = from_c(ordering); });
}

int SUNLinSol_Lanewise_SetSingularityTolerance(SUNLinearSolver S, sunrealtype tolerance) {
  return change_options(__func__, S, [&](Options& options) { options.singularity_tolerance = tolerance; });
}

const char* SUNLinSol_Lanewise_Backend(SUNLinearSolver S) {
  return guarded<const char*>(__func__, nullptr, [&] { return adapter_of(S).backend(); });
}

int SUNLinSol_Lanewise_LastFailure(SUNLinearSolver S, lanewise_failure* failure) {
  return status_of(__func__, [&] {
    const Report& report = adapter_of(S).last_failure();
    *not_null("failure", failure) = {static_cast<sunindextype>(report.failed),
                                     static_cast<sunindextype>(report.first_lane),
                                     static_cast<sunindextype>(report.position),
                                     lanewise_reason_text(static_cast<lanewise_reason>(report.reason))};
  });
}

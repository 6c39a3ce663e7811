// lanewise::LinearSolver for C.
#include <cstddef>
#include <memory>
#include <utility>
#include <variant>

#include "api/c/boundary.hpp"

using namespace lanewise;
using namespace lanewise::detail;

static_assert(sizeof(lanewise_lane_status) == sizeof(LaneStatus) &&
              offsetof(lanewise_lane_status, fell_back) == offsetof(LaneStatus, fell_back) &&
              offsetof(lanewise_lane_status, position) == offsetof(LaneStatus, position));
static_assert(LANEWISE_REASON_UNSTABLE == static_cast<int>(Reason::unstable) &&
              LANEWISE_REASON_NOT_FACTORED == static_cast<int>(Reason::not_factored));

namespace {

using AnySolver = std::variant<std::unique_ptr<LinearSolver<double>>, std::unique_ptr<LinearSolver<float>>>;

}  // namespace

struct lanewise_solver_s {
  Device device;
  lanewise_scalar scalar;
  Options options{};
  AnySolver solver{};
  bool shaped = false;
  Description description{};  ///< Keeps the texts that were handed out.

  void use(Options next) {
    if (scalar == LANEWISE_DOUBLE) {
      solver = make_solver<double>(device, next);
    } else if constexpr (LANEWISE_ALL_SCALARS) {
      solver = make_solver<float>(device, next);
    } else {
      throw UsageError("scalar is LANEWISE_FLOAT, but this build has LANEWISE_ALL_SCALARS off");
    }
    options = std::move(next);
  }
};

namespace {

/// Calls `action` with the LinearSolver of whichever scalar.
template <class Action>
int with_solver(const char* call, lanewise_solver handle, const Action& action) {
  return status_of(call, [&] {
    std::visit([&](const auto& solver) { action(*solver); }, not_null("solver", handle)->solver);
  });
}

template <class Change>
int change_options(const char* call, lanewise_solver handle, const Change& change) {
  return status_of(call, [&] {
    if (not_null("solver", handle)->shaped) throw UsageError("options come before the shape is set");
    Options options = handle->options;
    change(options);
    handle->use(options);
  });
}

template <class MakeSparsity>
int set_shape(const char* call, lanewise_solver handle, Index lanes, lanewise_order order,
              const MakeSparsity& make) {
  return with_solver(call, handle, [&](auto& solver) {
    solver.set_sparsity(make(enumerator("order", order, Order::row_major)), lanes);
    handle->shaped = true;
  });
}

template <class Integer>
Sparsity compressed(Index n, Order order, Index entries, const Integer* starts, const Integer* indices) {
  if (entries < 0) throw UsageError(message("entries is ", entries, ", expected 0 or more"));
  const std::span all_starts(not_null("starts", starts), Sparsity::dense(n).n() + 1);
  // Before `indices` is read, since a wrong count may be longer than it is.
  if (all_starts.back() != entries) {
    throw UsageError(message(order == Order::row_major ? "row " : "column ", n - 1, " ends at ",
                             all_starts.back(), ", but indices has ", entries, " elements"));
  }
  const std::span all_indices(entries > 0 ? not_null("indices", indices) : indices, entries);
  return order == Order::row_major ? Sparsity::csr(n, all_starts, all_indices)
                                   : Sparsity::csc(n, all_starts, all_indices);
}

template <class T>
MatrixBatch<const T> matrices_of(const lanewise_matrices* view) {
  if (!view) return {};
  return {static_cast<const T*>(view->data),
          view->lanes,
          view->rows,
          view->cols,
          view->lane_stride,
          view->row_stride,
          view->column_stride};
}

}  // namespace

int lanewise_solver_create(lanewise_device device, lanewise_scalar scalar, lanewise_solver* solver) {
  return status_of(__func__, [&] {
    *not_null("solver", solver) = nullptr;
    auto made = std::make_unique<lanewise_solver_s>(
        lanewise_solver_s{device_of(device), enumerator("scalar", scalar, LANEWISE_FLOAT)});
    made->use({});
    *solver = made.release();
  });
}

void lanewise_solver_free(lanewise_solver solver) { delete solver; }

int lanewise_solver_set_backend(lanewise_solver solver, const char* backend) {
  return change_options(__func__, solver,
                        [&](Options& options) { options.backend = not_null("backend", backend); });
}

int lanewise_solver_set_method(lanewise_solver solver, lanewise_method method) {
  return change_options(__func__, solver, [&](Options& options) { options.method = from_c(method); });
}

int lanewise_solver_set_pivoting(lanewise_solver solver, lanewise_pivoting pivoting) {
  return change_options(__func__, solver, [&](Options& options) { options.pivoting = from_c(pivoting); });
}

int lanewise_solver_set_factors(lanewise_solver solver, lanewise_factors factors) {
  return change_options(__func__, solver, [&](Options& options) { options.factors = from_c(factors); });
}

int lanewise_solver_set_ordering(lanewise_solver solver, lanewise_ordering ordering) {
  return change_options(__func__, solver, [&](Options& options) { options.ordering = from_c(ordering); });
}

int lanewise_solver_set_singularity_tolerance(lanewise_solver solver, double tolerance) {
  return change_options(__func__, solver,
                        [&](Options& options) { options.singularity_tolerance = tolerance; });
}

int lanewise_solver_set_dense(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order) {
  return set_shape(__func__, solver, lanes, order, [&](Order valid) { return Sparsity::dense(n, valid); });
}

int lanewise_solver_set_sparse(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order,
                               int64_t entries, const int* starts, const int* indices) {
  return set_shape(__func__, solver, lanes, order,
                   [&](Order valid) { return compressed(n, valid, entries, starts, indices); });
}

int lanewise_solver_set_sparse64(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order,
                                 int64_t entries, const int64_t* starts, const int64_t* indices) {
  return set_shape(__func__, solver, lanes, order,
                   [&](Order valid) { return compressed(n, valid, entries, starts, indices); });
}

int lanewise_solver_set_active_lanes(lanewise_solver solver, int64_t lanes) {
  return with_solver(__func__, solver, [&](auto& typed) { typed.set_active_lanes(lanes); });
}

int lanewise_solver_set_stream(lanewise_solver solver, void* stream) {
  return with_solver(__func__, solver, [&](auto& typed) {
    typed.set_stream(static_cast<CUstream_st*>(stream));
    solver->device = solver->device.with_stream(static_cast<CUstream_st*>(stream));
  });
}

int lanewise_solver_reanalyse(lanewise_solver solver) {
  return with_solver(__func__, solver, [](auto& typed) { typed.reanalyse(); });
}

int lanewise_solver_factor(lanewise_solver solver, const lanewise_input* a) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.set_linearisation(batch_of<const T>(not_null("a", a)));
  });
}

int lanewise_solver_factor_shifted(lanewise_solver solver, const lanewise_input* jacobian, double gamma,
                                   const lanewise_input* lane_gamma, const lanewise_input* mass) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.set_linearisation(Shifted<T>{batch_of<const T>(not_null("jacobian", jacobian)),
                                       static_cast<T>(gamma), batch_of<const T>(lane_gamma),
                                       batch_of<const T>(mass)});
  });
}

int lanewise_solver_factor_matrices(lanewise_solver solver, const lanewise_matrices* a) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.factor(matrices_of<T>(not_null("a", a)));
  });
}

int lanewise_solver_factor_shifted_matrices(lanewise_solver solver, const lanewise_matrices* jacobian,
                                            double gamma, const lanewise_input* lane_gamma,
                                            const lanewise_matrices* mass) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.factor(ShiftedMatrices<T>{matrices_of<T>(not_null("jacobian", jacobian)), static_cast<T>(gamma),
                                    batch_of<const T>(lane_gamma), matrices_of<T>(mass)});
  });
}

int lanewise_solver_solve(lanewise_solver solver, const lanewise_output* b) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.solve_in_place(batch_of<T>(not_null("b", b)));
  });
}

int lanewise_solver_solve_transposed(lanewise_solver solver, const lanewise_output* b) {
  return with_solver(__func__, solver, [&]<class T>(LinearSolver<T>& typed) {
    typed.solve_transposed_in_place(batch_of<T>(not_null("b", b)));
  });
}

int lanewise_solver_check(lanewise_solver solver, lanewise_report* report) {
  return with_solver(__func__, solver, [&](auto& typed) {
    const Report found = typed.check();
    *not_null("report", report) = {found.failed, found.first_lane, found.position, found.fell_back,
                                   static_cast<lanewise_reason>(found.reason)};
  });
}

int lanewise_solver_lane_status(lanewise_solver solver, const lanewise_lane_status** status) {
  return with_solver(__func__, solver, [&](auto& typed) {
    *not_null("status", status) = reinterpret_cast<const lanewise_lane_status*>(typed.lane_status().data);
  });
}

int lanewise_solver_describe(lanewise_solver solver, const char** backend, const char** reason,
                             size_t* bytes) {
  return with_solver(__func__, solver, [&](auto& typed) {
    solver->description = typed.description();
    if (backend) *backend = solver->description.backend.c_str();
    if (reason) *reason = solver->description.reason.c_str();
    if (bytes) *bytes = solver->description.bytes;
  });
}

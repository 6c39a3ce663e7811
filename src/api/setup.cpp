#include "api/setup.hpp"

#include <utility>

#include "api/validate.hpp"
#include "core/message.hpp"
#include "dense/cholesky/backend.hpp"
#include "dense/lu/choose.hpp"
#include "dense/lu/table.hpp"
#include "dense/qr/backend.hpp"
#include "sparse/backends.hpp"

namespace lanewise::detail {

template <class T>
void validate_options(const Options& options, const Hardware& hardware) {
  sparse::require_available(options.ordering);
  validate_tolerance("options.singularity_tolerance", options.singularity_tolerance);
  if (options.backend == "auto" || options.backend == sparse::kName) return;
  find_backend<T>(options.backend, hardware.gpu);
  if (options.method != Method::lu) {
    throw UsageError(message("options.backend is \"", options.backend, "\", which has only Method::lu"));
  }
}

template <class T>
Setup<T>::Setup(const Device& device, const Hardware& hardware, const Options& options, const Sparsity& shape,
                Index lanes)
    : sparsity(shape),
      problem(Problem::of<T>(shape.n(), lanes)),
      statuses(device, 0),
      active_lanes(lanes),
      device_(device),
      factor_memory_(device, 0) {
  validate_lanes(lanes, problem.n, static_cast<double>(shape.entries()));
  const double tolerance = options.singularity_tolerance.value_or(default_tolerance<T>(problem.n));
  if (!shape.is_dense() || options.backend == sparse::kName) {
    choose_sparse(hardware, options, tolerance);
  } else if (options.method == Method::lu) {
    choose_lu(hardware, options);
  } else {
    name = options.method == Method::qr ? "householder" : "cholesky";
    reason_ = "it is the dense backend of this method";
    const auto make = options.method == Method::qr ? dense::make_qr<T> : dense::make_cholesky<T>;
    if (lanes > 0) backend = make(device, problem, tolerance);
  }
}

template <class T>
void Setup<T>::choose_sparse(const Hardware& hardware, const Options& options, double tolerance) {
  if constexpr (kIsComplex<T>) {
    throw UsageError("complex lanes must be dense, and cannot use the sparse backend");
  } else {
    const sparse::AnalysisPtr analysis = analyser.emplace(sparsity, options, tolerance).analysis();
    if (analysis->goes_dense()) {
      choose_lu(hardware, options);
      if (backend)
        backend = sparse::make_expanding(device_, analysis->pattern, problem.lanes, std::move(backend));
      return;
    }
    validate_lanes(problem.lanes, problem.n, analysis->layout.slots);
    name = sparse::kName;
    if (problem.lanes > 0) backend = sparse::make_backend<T>(device_, analysis, problem.lanes);
  }
}

template <class T>
void Setup<T>::choose_lu(const Hardware& hardware, const Options& options) {
  const Index n = problem.n;
  validate_lanes(problem.lanes, n, static_cast<double>(n * n));
  problem.pivoting = options.pivoting;
  problem.factors = std::is_same_v<T, double> ? options.factors : Precision::working;

  const bool forced = options.backend != "auto";
  const BackendRow<T>& row =
      find_backend<T>(forced ? options.backend : choose(problem, hardware), hardware.gpu);
  if (n > row.largest_n(hardware)) {
    throw UsageError(
        message("n is ", n, ", but backend \"", row.name, "\" stops at ", row.largest_n(hardware)));
  }
  name = row.name;
  reason_ =
      forced ? "the options name it"
      : analyser
          ? "the pattern fills in almost completely, and this is the fastest dense backend for its shape"
          : "it is the fastest for this n and lane count";
  if (!row.has_diagonal_first) problem.pivoting = Pivoting::partial;
  if (!row.has_single) problem.factors = Precision::working;
  if (problem.lanes > 0) backend = row.make(device_, problem);
}

template <class T>
Description Setup<T>::describe() {
  const std::size_t held = factor_memory_.size();
  const std::size_t bytes =
      (backend && held == 0 ? bytes_for(*backend) : held) + Statuses::bytes(problem.lanes);
  const bool is_sparse = analyser && !analyser->analysis()->goes_dense();
  const Index entries = is_sparse ? analyser->analysis()->layout.entries : problem.n * problem.n;
  const std::string reason = is_sparse ? message("the factors have ", entries, " entries a lane") : reason_;
  return {std::string(name), problem.pivoting, problem.factors, bytes, reason, entries};
}

template <class T>
void Setup<T>::allocate() {
  if (!backend) return;
  factor_memory_ = memory_for(*backend, device_);
  statuses = Statuses(device_, problem.lanes);
}

template <class T>
void Setup<T>::set_stream(CUstream_st* stream) {
  device_ = device_.with_stream(stream);
  factor_memory_.set_stream(stream);
  statuses.set_stream(stream);
}

template <class T>
void Setup<T>::prepare_for(const Matrices<T>& a) {
  if constexpr (!kIsComplex<T>) {
    if (!analyser) return;
    analyser->prepare_for(device_, a, [this](const sparse::AnalysisPtr& analysis) {
      BackendPtr<T> replacement = sparse::make_backend<T>(device_, analysis, problem.lanes);
      factor_memory_ = memory_for(*replacement, device_);
      backend = std::move(replacement);
    });
  }
}

#define LANEWISE_INSTANTIATE(T) \
  template struct Setup<T>;     \
  template void validate_options<T>(const Options&, const Hardware&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail

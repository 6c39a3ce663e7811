// The LinearSolver that make_solver returns: it validates, and hands the work to a backend.
#include <lanewise/solver.hpp>

#include <bit>
#include <utility>

#include "api/setup.hpp"
#include "api/validate.hpp"
#include "core/message.hpp"
#include "dense/lu/choose.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise {
namespace detail {
namespace {

bool given(const AnyView& optional) {
  return optional.data != nullptr || optional.axes[0].count != 0 || optional.axes[1].count != 0;
}

template <class T>
class Solver final : public LinearSolver<T> {
  using Scalar = Inner<T>;

 public:
  Solver(Device device, Options options)
      : device_(std::move(device)), options_(std::move(options)), hardware_(hardware_of(device_)) {
    validate_options<Scalar>(options_, hardware_);
  }

  /// The handles of cuBLAS and cuSOLVER must be freed on their own GPU.
  ~Solver() override {
    const cuda::UseGpu use(device_);
    setup_.reset();
  }

  void set_sparsity(const Sparsity& sparsity, Index lanes) override {
    const cuda::Call call(device_, "lanewise set_sparsity");
    auto next = std::make_unique<Setup<Scalar>>(device_, hardware_, options_, sparsity, lanes);
    next->allocate();
    setup_ = std::move(next);
  }

  void set_linearisation(Batch<const T> a) override {
    run_factor({.lanes = a.lanes, .values = view_of("a", a)});
  }
  void set_linearisation(const Shifted<T>& a) override { run_factor(shifted(a)); }

  void solve_in_place(Batch<T> b) override { run_solve("solve_in_place", b, false); }
  void solve_transposed_in_place(Batch<T> b) override { run_solve("solve_transposed_in_place", b, true); }

  Report check() override {
    Setup<Scalar>& setup = factored("check");
    return setup.statuses.summarise(setup.active_lanes);
  }

  [[nodiscard]] Batch<const LaneStatus> lane_status() const override {
    Setup<Scalar>& setup = shaped("lane_status");
    return setup.statuses.view(setup.active_lanes, setup.factored);
  }

  [[nodiscard]] std::string_view backend() const override { return setup_ ? setup_->name : options_.backend; }

  [[nodiscard]] Description describe(const Sparsity& sparsity, Index lanes) const override {
    const cuda::UseGpu use(device_);
    return Setup<Scalar>(device_, hardware_, options_, sparsity, lanes).describe();
  }

  [[nodiscard]] Description description() const override { return shaped("description").describe(); }

 private:
  void set_real_linearisation(const Shifted<T, Real<T>>& a) override { run_factor(shifted(a)); }

  void do_factor_matrices(MatrixBatch<const T> a) override {
    run_factor({.lanes = a.lanes, .values = view_of("a", a)});
  }
  void do_factor_shifted_matrices(const ShiftedMatrices<T>& a) override { run_factor(shifted(a)); }
  void do_factor_shifted_real_matrices(const ShiftedMatrices<T, Real<T>>& a) override {
    run_factor(shifted(a));
  }

  void do_set_stream(CUstream_st* stream) override {
    if (stream == device_.stream()) return;
    Device next = device_.with_stream(stream);
    cuda::order_streams(device_, stream);
    device_ = std::move(next);
    if (setup_) setup_->set_stream(stream);
  }

  void do_set_active_lanes(Index lanes) override {
    Setup<Scalar>& setup = shaped("set_active_lanes");
    if (lanes < 0 || lanes > setup.problem.lanes) {
      throw UsageError(
          message("lanes is ", lanes, ", expected 0 to the ", setup.problem.lanes, " of set_sparsity"));
    }
    if (std::exchange(setup.active_lanes, lanes) != lanes) setup.factored = false;
  }

  void do_reanalyse() override { shaped("reanalyse").reanalyse(); }

  [[nodiscard]] Setup<Scalar>& shaped(std::string_view call) const {
    if (!setup_) throw UsageError(message(call, " was called before set_sparsity"));
    return *setup_;
  }

  [[nodiscard]] Setup<Scalar>& factored(std::string_view call) const {
    Setup<Scalar>& setup = shaped(call);
    if (!setup.factored) throw UsageError(message(call, " was called before set_linearisation"));
    return setup;
  }

  template <class Entry>
  [[nodiscard]] MatrixView<Scalar> view_of(std::string_view name, Batch<const Entry> batch) const {
    const Setup<Scalar>& setup = shaped("set_linearisation");
    validate_input(name, batch, setup.active_lanes, setup.sparsity.entries(), device_);
    if (setup.analyser) return matrix_view<Scalar>(as_matrices(batch, batch.entries, 1));
    return matrix_view<Scalar>(as_matrices(batch, setup.problem.n, setup.problem.n, setup.sparsity.order()));
  }

  template <class Entry>
  [[nodiscard]] MatrixView<Scalar> view_of(std::string_view name,
                                           const MatrixBatch<const Entry>& matrices) const {
    const Setup<Scalar>& setup = shaped("factor");
    if (setup.analyser)
      throw UsageError(message(name, " is a MatrixBatch, but sparse lanes need a Batch of their entries"));
    validate_input(name, matrices, setup.active_lanes, setup.problem.n, setup.problem.n, device_);
    return matrix_view<Scalar>(matrices);
  }

  /// From a Shifted or a ShiftedMatrices.
  [[nodiscard]] Matrices<Scalar> shifted(const auto& a) const {
    Matrices<Scalar> matrices{.lanes = a.jacobian.lanes,
                              .values = view_of("jacobian", a.jacobian),
                              .gamma = std::bit_cast<Scalar>(a.gamma)};
    if (given(a.mass)) {
      matrices.mass = view_of("mass", a.mass);
    } else {
      matrices.diagonal = 1;
    }
    if (given(a.lane_gamma)) {
      validate_input("lane_gamma", a.lane_gamma, a.jacobian.lanes, 1, device_);
      matrices.lane_gamma = view_as<const Scalar>(a.lane_gamma).data;
      matrices.lane_gamma_stride = a.lane_gamma.lane_stride;
    }
    return matrices;
  }

  void run_factor(const Matrices<Scalar>& matrices) {
    const cuda::Call call(device_, "lanewise factor");
    setup_->prepare_for(matrices);
    setup_->factored = false;  // A device error part-way must not leave half-written factors in use.
    if (matrices.lanes > 0) setup_->backend->factor(device_, matrices, setup_->statuses.data());
    setup_->factored = true;
  }

  void run_solve(std::string_view name, Batch<T> b, bool transposed) {
    const Setup<Scalar>& setup = factored(name);
    const Index per_lane = validate_broadcast("b", b.lanes, setup.active_lanes);
    validate_output("b", b, b.lanes, setup.problem.n, device_);
    const cuda::Call call(device_, "lanewise solve");
    if (b.lanes > 0) setup.backend->solve(device_, {view_as<Scalar>(b), per_lane, transposed});
  }

  Device device_;
  Options options_;
  Hardware hardware_;
  std::unique_ptr<Setup<Scalar>> setup_;
};

}  // namespace
}  // namespace detail

template <class T>
std::unique_ptr<LinearSolver<T>> make_solver(Device device, Options options) {
  return std::make_unique<detail::Solver<T>>(std::move(device), std::move(options));
}

#define LANEWISE_INSTANTIATE(T) template std::unique_ptr<LinearSolver<T>> make_solver(Device, Options);
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise

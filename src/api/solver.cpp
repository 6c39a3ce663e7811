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

template <class T>
bool given(const Batch<T>& optional) {
  return optional.data != nullptr || optional.lanes != 0 || optional.entries != 0;
}

template <class T>
class Solver final : public LinearSolver<T> {
  using Scalar = Inner<T>;

 public:
  Solver(Device device, Options options)
      : device_(std::move(device)), options_(std::move(options)), hardware_(hardware_of(device_)) {
    validate_options<Scalar>(options_, hardware_);
  }

  void set_sparsity(const Sparsity& sparsity, Index lanes) override {
    const cuda::Call call(device_, "lanewise set_sparsity");
    auto next = std::make_unique<Setup<Scalar>>(device_, hardware_, options_, sparsity, lanes);
    next->allocate();
    setup_ = std::move(next);
  }

  void set_linearisation(Batch<const T> a) override { factor({.values = view_of("a", a)}); }
  void set_linearisation(const Shifted<T>& a) override { factor(shifted(a)); }

  void solve_in_place(Batch<T> b) override { solve("solve_in_place", b, false); }
  void solve_transposed_in_place(Batch<T> b) override { solve("solve_transposed_in_place", b, true); }

  Report check() override { return factored("check").statuses.summarise(); }

  [[nodiscard]] Batch<const LaneStatus> lane_status() const override {
    Setup<Scalar>& setup = shaped("lane_status");
    return contiguous(setup.statuses.data(), setup.problem.lanes, 1);
  }

  [[nodiscard]] std::string_view backend() const override { return setup_ ? setup_->name : options_.backend; }

  [[nodiscard]] Description describe(const Sparsity& sparsity, Index lanes) const override {
    const cuda::UseGpu use(device_);
    return Setup<Scalar>(device_, hardware_, options_, sparsity, lanes).describe();
  }

  [[nodiscard]] Description description() const override { return shaped("description").describe(); }

 private:
  void set_real_linearisation(const Shifted<T, Real<T>>& a) override { factor(shifted(a)); }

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
    validate_input(name, batch, setup.problem.lanes, setup.sparsity.entries(), device_);
    if (setup.plan) return matrix_view<Scalar>(batch, 0, Order::column_major);
    return matrix_view<Scalar>(batch, setup.problem.n, setup.sparsity.order());
  }

  template <class Entry>
  [[nodiscard]] Matrices<Scalar> shifted(const Shifted<T, Entry>& a) const {
    Matrices<Scalar> matrices{.values = view_of("jacobian", a.jacobian),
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

  void factor(const Matrices<Scalar>& matrices) {
    const cuda::Call call(device_, "lanewise factor");
    setup_->prepare_for(matrices);
    setup_->factored = false;  // A device error part-way must not leave half-written factors in use.
    if (setup_->backend) setup_->backend->factor(matrices, setup_->statuses.data());
    setup_->factored = true;
  }

  void solve(std::string_view name, Batch<T> b, bool transposed) {
    const Setup<Scalar>& setup = factored(name);
    const Index per_lane = validate_broadcast("b", b.lanes, setup.problem.lanes);
    validate_output("b", b, b.lanes, setup.problem.n, device_);
    const cuda::Call call(device_, "lanewise solve");
    if (setup.backend) setup.backend->solve({view_as<Scalar>(b), per_lane, transposed});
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

#include "api/plans/state.hpp"
#include "dense/qr/householder.hpp"

namespace lanewise {
namespace detail {
namespace {

template <class T>
struct QrState final : PlanState {
  QrState(const Device& on, Index row_count, Index column_count, Index lane_count,
          std::optional<double> tolerance)
      : PlanState(on, row_count, column_count, lane_count),
        qr(on, shape<T>(), tolerance.value_or(default_tolerance<T>(rows)), /*balances_rows=*/false) {
    validate_tolerance("rank_tolerance", tolerance);
  }

  void reserve(Arena& arena) override { qr.reserve(arena); }

  void apply(std::string_view name, Batch<T> vectors, bool adjoint) {
    require_computed(name);
    const Index per_lane = validate_broadcast("vectors", vectors.lanes, lanes);
    validate_output("vectors", vectors, vectors.lanes, rows, device);
    const cuda::Call call(device, "lanewise apply Q");
    qr.apply_q(device, {vectors, per_lane, adjoint});
  }

  dense::Householder<T> qr;
};

template <class T>
QrState<Inner<T>>& as_qr(PlanState& state) {
  return static_cast<QrState<Inner<T>>&>(state);
}

}  // namespace
}  // namespace detail

using namespace detail;

template <class T>
Qr<T>::Qr(const Device& device, Index rows, Index cols, Index lanes, std::optional<double> rank_tolerance)
    : Plan(allocated<QrState<Inner<T>>>(device, rows, cols, lanes, rank_tolerance)) {}

template <class T>
std::size_t Qr<T>::bytes_needed(const Device& device, Index rows, Index cols, Index lanes) {
  return measured<QrState<Inner<T>>>(device, rows, cols, lanes, std::nullopt);
}

template <class T>
void Qr<T>::factor(Batch<const T> a) {
  factor_matrices(state().columns_of("a", a, state().rows, state().cols));
}

template <class T>
void Qr<T>::factor_matrices(MatrixBatch<const T> a) {
  auto& plan = as_qr<T>(state());
  const auto matrices = plan.matrices(a);
  plan.compute("lanewise QR",
               [&] { plan.qr.factor(plan.device, matrices, Reason::rank_deficient, plan.statuses.data()); });
}

template <class T>
void Qr<T>::solve(Batch<const T> b, Batch<T> x) {
  auto& plan = as_qr<T>(state());
  plan.require_computed("solve");
  const Index per_lane = validate_broadcast("b", b.lanes, plan.lanes);
  validate_input("b", b, b.lanes, plan.rows, plan.device);
  validate_output("x", x, b.lanes, plan.cols, plan.device);
  validate_apart("b", b, "x", x);
  const cuda::Call call(plan.device, "lanewise least squares");
  plan.qr.solve(plan.device, plan.statuses.data(), view_as<const Inner<T>>(b),
                {view_as<Inner<T>>(x), per_lane});
}

template <class T>
void Qr<T>::apply_q(Batch<T> vectors) {
  as_qr<T>(state()).apply("apply_q", view_as<Inner<T>>(vectors), false);
}

template <class T>
void Qr<T>::apply_q_adjoint(Batch<T> vectors) {
  as_qr<T>(state()).apply("apply_q_adjoint", view_as<Inner<T>>(vectors), true);
}

template <class T>
void Qr<T>::form_q(Batch<T> q) {
  const PlanState& plan = state();
  plan.require_computed("form_q");
  const Index rows = plan.rows;
  form_q_matrices(plan.columns_of("q", q, rows, q.entries == rows * rows ? rows : plan.cols));
}

template <class T>
void Qr<T>::form_q_matrices(MatrixBatch<T> q) {
  auto& plan = as_qr<T>(state());
  plan.require_computed("form_q");
  validate_output("q", q, plan.lanes, plan.rows, q.cols == plan.rows ? plan.rows : plan.cols, plan.device);
  const cuda::Call call(plan.device, "lanewise form Q");
  plan.qr.form_q(plan.device, view_as<Inner<T>>(q));
}

template <class T>
void Qr<T>::form_r(Batch<T> r) {
  state().require_computed("form_r");
  form_r_matrices(state().columns_of("r", r, state().cols, state().cols));
}

template <class T>
void Qr<T>::form_r_matrices(MatrixBatch<T> r) {
  auto& plan = as_qr<T>(state());
  plan.require_computed("form_r");
  validate_output("r", r, plan.lanes, plan.cols, plan.cols, plan.device);
  const cuda::Call call(plan.device, "lanewise form R");
  plan.qr.form_r(plan.device, view_as<Inner<T>>(r));
}

template <class T>
Batch<const T> Qr<T>::packed() const {
  const auto& lanes = as_qr<T>(state()).qr.reflectors().packed;
  return view_as<const T>(contiguous(lanes.data, lanes.count, lanes.entries()));
}

template <class T>
Batch<const T> Qr<T>::tau() const {
  const auto& reflectors = as_qr<T>(state()).qr.reflectors();
  return view_as<const T>(contiguous(reflectors.tau, reflectors.packed.count, reflectors.packed.cols));
}

#define LANEWISE_INSTANTIATE(T) template class Qr<T>;
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise

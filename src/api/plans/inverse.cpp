#include "api/plans/state.hpp"
#include "dense/inverse/cuda/gauss_jordan.hpp"
#include "dense/inverse/tasks.hpp"
#include "dense/lu/choose.hpp"
#include "dense/lu/table.hpp"
#include "dense/tasks/run.hpp"

namespace lanewise {
namespace detail {
namespace {

/// Small lanes on a GPU have a kernel of their own. Others solve for the columns of the identity, with
/// whichever LU backend suits the shape.
template <class T>
class InverseState final : public PlanState {
 public:
  InverseState(const Device& on, Index n, Index lane_count) : PlanState(on, n, n, lane_count) {
    if (lanes == 0 || (device.is_gpu() && n <= cuda::kLargestGaussJordanN<T>)) return;
    const Hardware hardware = hardware_of(device);
    const Problem problem = Problem::of<T>(n, lanes);
    lu_ = find_backend<T>(choose(problem, hardware), hardware.gpu).make(device, problem);
  }

  void reserve(Arena& arena) override {
    if (lu_) lu_->reserve(arena);
  }

  void invert(const Matrices<T>& a, const MatrixBatch<T>& inverse) {
#if LANEWISE_WITH_CUDA
    if (!lu_) return cuda::enqueue_gauss_jordan(device.stream(), a, inverse, statuses.data());
#endif
    const Index n = rows;
    lu_->factor(device, a, statuses.data());
    dense::run(device, {lanes, n * n}, dense::WriteIdentity<T>{inverse});
    if (inverse.lane_stride == n * inverse.column_stride || lanes == 1) {
      lu_->solve(device, {{inverse.data, lanes * n, n, inverse.column_stride, inverse.row_stride}, n});
    } else {  // The columns of all lanes are not evenly spaced, so they are no single batch of vectors.
      for (Index j = 0; j < n; ++j)
        lu_->solve(device, {{&inverse(0, 0, j), lanes, n, inverse.lane_stride, inverse.row_stride}});
    }
    dense::run(device, {lanes, n * n}, dense::JudgeInverse<T>{inverse, statuses.data()});
  }

 private:
  BackendPtr<T> lu_;
};

}  // namespace
}  // namespace detail

using namespace detail;

template <class T>
Inverse<T>::Inverse(const Device& device, Index n, Index lanes)
    : Plan(allocated<InverseState<Inner<T>>>(device, n, lanes)) {}

template <class T>
std::size_t Inverse<T>::bytes_needed(const Device& device, Index n, Index lanes) {
  return measured<InverseState<Inner<T>>>(device, n, lanes);
}

template <class T>
void Inverse<T>::compute(Batch<const T> a, Batch<T> inverse) {
  const PlanState& plan = state();
  const auto matrices = plan.columns_of("a", a, plan.rows, plan.cols);
  compute_matrices(matrices, plan.columns_of("inverse", inverse, plan.rows, plan.cols));
}

template <class T>
void Inverse<T>::compute_matrices(MatrixBatch<const T> a, MatrixBatch<T> inverse) {
  auto& plan = static_cast<InverseState<Inner<T>>&>(state());
  const auto matrices = plan.matrices(a);
  validate_output("inverse", inverse, a.lanes, a.rows, a.cols, plan.device);
  validate_same_or_apart("a", a, "inverse", inverse);
  plan.compute("lanewise inverse", [&] { plan.invert(matrices, view_as<Inner<T>>(inverse)); });
}

#define LANEWISE_INSTANTIATE(T) template class Inverse<T>;
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise

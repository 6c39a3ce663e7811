#include "dense/cholesky/backend.hpp"

#include "dense/cholesky/cuda/packed.hpp"
#include "dense/cholesky/tasks.hpp"
#include "dense/lapack/routines.hpp"
#include "dense/tasks/run.hpp"

namespace lanewise::detail::dense {
namespace {

template <class T>
class CholeskyBackend final : public Backend<T> {
 public:
  CholeskyBackend(const Device& device, const Lanes<T>& shape, double tolerance)
      : device_(device),
        arguments_{shape},
        tolerance_(static_cast<RealOf<T>>(tolerance)),
        routine_(make_routine<T>(device, RoutineName::potrf)) {}

  void reserve(Arena& arena) override {
    Lanes<T>& l = arguments_.a;
    l.data = arena.take<T>(l.count * l.entries());
    arguments_.info = arena.take<int>(l.count);
    vectors_.reserve(arena, device_, l.rows * Index{sizeof(T)});
    routine_->reserve(arena, device_, arguments_);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    const Lanes<T>& l = arguments_.a;
    arguments_.a.count = a.lanes;
    status_ = status;
    run(device, {l.count, l.entries()}, LoadLower<T>{a, l, status});
    routine_->run(device, arguments_);
    run(device, {l.count, l.cols}, JudgeCholesky<T>{a, l, arguments_.info, tolerance_, status});
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    const Lanes<T>& l = arguments_.a;
    run(device, {b.vectors.lanes, l.rows, vectors_, l.cols}, SolveCholesky<T>{l, status_, b});
  }

 private:
  Device device_;  ///< For reserve().
  Arguments<T> arguments_;
  RealOf<T> tolerance_;
  TeamVectors vectors_;
  RoutinePtr<T> routine_;
  const LaneStatus* status_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_cholesky(const Device& device, const Problem& problem, double tolerance) {
#if LANEWISE_WITH_CUDA
  if (device.is_gpu() && problem.n <= cuda::kLargestPackedCholesky)
    return cuda::make_packed_cholesky<T>(problem, tolerance);
#endif
  const Lanes<T> shape{static_cast<int>(problem.n), static_cast<int>(problem.n), problem.lanes};
  return std::make_unique<CholeskyBackend<T>>(device, shape, tolerance);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_cholesky(const Device&, const Problem&, double);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense

#include "dense/backends.hpp"

#include "dense/cholesky_tasks.hpp"
#include "dense/householder.hpp"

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
    routine_->reserve(arena, arguments_);
  }

  void factor(const Matrices<T>& a, LaneStatus* status) override {
    const Lanes<T>& l = arguments_.a;
    status_ = status;
    run(device_, {l.count, l.entries()}, LoadLower<T>{a, l, status});
    routine_->run(arguments_);
    run(device_, {l.count, l.cols}, JudgeCholesky<T>{a, l, arguments_.info, tolerance_, status});
  }

  void solve(const RightHandSides<T>& b) override {
    const Lanes<T>& l = arguments_.a;
    run(device_, {b.vectors.lanes, l.rows, vectors_, l.cols}, SolveCholesky<T>{l, status_, b});
  }

 private:
  Device device_;
  Arguments<T> arguments_;
  RealOf<T> tolerance_;
  TeamVectors vectors_;
  RoutinePtr<T> routine_;
  const LaneStatus* status_ = nullptr;
};

template <class T>
class QrBackend final : public Backend<T> {
 public:
  QrBackend(const Device& device, const Lanes<T>& shape, double tolerance)
      : qr_(device, shape, tolerance, /*balances_rows=*/true) {}

  void reserve(Arena& arena) override { qr_.reserve(arena); }

  void factor(const Matrices<T>& a, LaneStatus* status) override {
    status_ = status;
    qr_.factor(a, Reason::singular, status);
  }

  void solve(const RightHandSides<T>& b) override { qr_.solve(status_, b.vectors, b); }

 private:
  Householder<T> qr_;
  const LaneStatus* status_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_backend(const Device& device, const Problem& problem, Method method, double tolerance) {
  const Lanes<T> shape{static_cast<int>(problem.n), static_cast<int>(problem.n), problem.lanes};
  if (method == Method::qr) return std::make_unique<QrBackend<T>>(device, shape, tolerance);
  return std::make_unique<CholeskyBackend<T>>(device, shape, tolerance);
}

#define LANEWISE_INSTANTIATE(T) \
  template BackendPtr<T> make_backend(const Device&, const Problem&, Method, double);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense

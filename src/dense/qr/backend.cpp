#include "dense/qr/backend.hpp"

#include "dense/qr/householder.hpp"

namespace lanewise::detail::dense {
namespace {

template <class T>
class QrBackend final : public Backend<T> {
 public:
  QrBackend(const Device& device, const Lanes<T>& shape, double tolerance)
      : qr_(device, shape, tolerance, /*balances_rows=*/true) {}

  void reserve(Arena& arena) override { qr_.reserve(arena); }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    status_ = status;
    qr_.factor(device, a, Reason::singular, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    qr_.solve(device, status_, b.vectors, b);
  }

 private:
  Householder<T> qr_;
  const LaneStatus* status_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_qr(const Device& device, const Problem& problem, double tolerance) {
  const Lanes<T> shape{static_cast<int>(problem.n), static_cast<int>(problem.n), problem.lanes};
  return std::make_unique<QrBackend<T>>(device, shape, tolerance);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_qr(const Device&, const Problem&, double);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense

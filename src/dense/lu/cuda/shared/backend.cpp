// Lanes that fit in a block's shared memory: one kernel factors them on chip, and one streams the solve.
#include <lanewise/detail/short_double.hpp>

#include "dense/lu/cuda/backends.hpp"
#include "dense/lu/cuda/shared/factors.hpp"

namespace lanewise::detail::cuda {
namespace {

template <class T>
class SharedLu final : public Backend<T> {
 public:
  explicit SharedLu(const Problem& problem)
      : diagonal_first_(problem.pivoting == Pivoting::diagonal_first),
        factors_{static_cast<int>(problem.n), problem.lanes, problem.factors == Precision::single} {}

  void reserve(Arena& arena) override {
    const Index rows = factors_.lanes * factors_.n;
    const Index entry_bytes = factors_.single ? sizeof(Short<T>) : sizeof(T);
    factors_.values = arena.take<std::byte>(rows * factors_.n * entry_bytes);
    factors_.permutation = arena.take<std::uint8_t>(rows);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    factors_.lanes = a.lanes;
    shared::enqueue_factor(device.stream(), a, diagonal_first_, factors_, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    shared::enqueue_solve(device.stream(), factors_, b);
  }

 private:
  bool diagonal_first_;
  shared::Factors factors_;
};

}  // namespace

template <class T>
BackendPtr<T> make_shared_lu(const Device& /*device*/, const Problem& problem) {
  return std::make_unique<SharedLu<T>>(problem);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_shared_lu(const Device&, const Problem&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

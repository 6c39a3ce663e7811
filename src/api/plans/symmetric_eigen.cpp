#include "api/plans/state.hpp"
#include "dense/spectrum/tasks.hpp"
#include "dense/tasks/run.hpp"

namespace lanewise {
namespace detail {
namespace {

template <class T>
class SpectrumState final : public PlanState {
 public:
  SpectrumState(const Device& on, Index n, Index lane_count, Triangle triangle)
      : PlanState(on, n, n, lane_count),
        triangle_(triangle),
        arguments_{shape<T>()},
        routine_(dense::make_routine<T>(on, dense::RoutineName::heev)) {}

  void reserve(Arena& arena) override {
    arguments_.a.data = arena.take<T>(lanes * arguments_.a.entries());
    arguments_.values = arena.take<RealOf<T>>(lanes * rows);
    arguments_.info = arena.take<int>(lanes);
    units_ = arena.take<RealOf<T>>(lanes);
    routine_->reserve(arena, arguments_);
  }

  /// Without `vectors`, finds only the values.
  void decompose(Batch<const T> a, Batch<RealOf<T>> values, std::optional<Batch<T>> vectors) {
    validate_input("a", a, lanes, arguments_.a.entries(), device);
    validate_output("values", values, lanes, rows, device);
    if (vectors) {
      validate_output("vectors", *vectors, lanes, a.entries, device);
      validate_apart("values", values, "vectors", *vectors);
    }
    compute("lanewise eigendecomposition", [&] {
      arguments_.with_vectors = vectors.has_value();
      dense::run(
          device, {lanes, a.entries},
          dense::LoadHermitian<T>{a, triangle_ == Triangle::upper, arguments_.a, units_, statuses.data()});
      routine_->run(arguments_);
      dense::run(
          device, {lanes, vectors ? a.entries : rows},
          dense::StoreSpectrum<T>{arguments_, units_, statuses.data(), values, vectors.value_or(Batch<T>{})});
    });
  }

 private:
  Triangle triangle_;
  dense::Arguments<T> arguments_;
  RealOf<T>* units_ = nullptr;
  dense::RoutinePtr<T> routine_;
};

}  // namespace
}  // namespace detail

using namespace detail;

template <class T>
SymmetricEigen<T>::SymmetricEigen(const Device& device, Index n, Index lanes, Triangle triangle)
    : Plan(allocated<SpectrumState<Inner<T>>>(device, n, lanes, triangle)) {}

template <class T>
std::size_t SymmetricEigen<T>::bytes_needed(const Device& device, Index n, Index lanes) {
  return measured<SpectrumState<Inner<T>>>(device, n, lanes, Triangle::lower);
}

template <class T>
void SymmetricEigen<T>::compute(Batch<const T> a, Batch<Real<T>> values, Batch<T> vectors) {
  static_cast<SpectrumState<Inner<T>>&>(state()).decompose(view_as<const Inner<T>>(a), values,
                                                           view_as<Inner<T>>(vectors));
}

template <class T>
void SymmetricEigen<T>::compute(Batch<const T> a, Batch<Real<T>> values) {
  static_cast<SpectrumState<Inner<T>>&>(state()).decompose(view_as<const Inner<T>>(a), values, std::nullopt);
}

#define LANEWISE_INSTANTIATE(T) template class SymmetricEigen<T>;
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise

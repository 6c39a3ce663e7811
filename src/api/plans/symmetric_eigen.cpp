#include "api/plans/state.hpp"
#include "dense/spectrum/cuda/on_chip.hpp"
#include "dense/spectrum/tasks.hpp"
#include "dense/tasks/run.hpp"

namespace lanewise {
namespace detail {
namespace {

template <class T>
class SpectrumState final : public PlanState {
 public:
  SpectrumState(const Device& on, Index n, Index lane_count, Triangle triangle)
      : PlanState(on, n, n, lane_count), triangle_(triangle), arguments_{shape<T>()} {
#if LANEWISE_WITH_CUDA
    if (on.is_gpu() && cuda::spectrum_fits_on_chip<T>(n, cuda::hardware(on).shared_per_block)) return;
#endif
    routine_ = dense::make_routine<T>(on, dense::RoutineName::heev);
  }

  void reserve(Arena& arena) override {
    if (!routine_) return;
    arguments_.a.data = arena.take<T>(lanes * arguments_.a.entries());
    arguments_.values = arena.take<RealOf<T>>(lanes * rows);
    arguments_.info = arena.take<int>(lanes);
    units_ = arena.take<RealOf<T>>(lanes);
    vectors_.reserve(arena, device, rows * Index{sizeof(T)});
    routine_->reserve(arena, device, arguments_);
  }

  /// Without `vectors`, finds only the values.
  void decompose(MatrixBatch<const T> a, Batch<RealOf<T>> values, std::optional<MatrixBatch<T>> vectors) {
    validate_input("a", a, lanes, rows, cols, device);
    validate_output("values", values, lanes, rows, device);
    validate_apart("a", a, "values", values);
    if (vectors) {
      validate_output("vectors", *vectors, lanes, rows, cols, device);
      validate_apart("values", values, "vectors", *vectors);
      validate_same_or_apart("a", a, "vectors", *vectors);
    }
    const dense::Hermitian<T> whole{a, triangle_ == Triangle::upper};
    const MatrixBatch<T> wanted = vectors.value_or(MatrixBatch<T>{});
    compute("lanewise eigendecomposition", [&] {
#if LANEWISE_WITH_CUDA
      if (!routine_) return cuda::decompose_on_chip<T>(device, {whole, values, wanted, statuses.data()});
#endif
      call_library(whole, values, wanted);
    });
  }

 private:
  void call_library(const dense::Hermitian<T>& a, Batch<RealOf<T>> values, const MatrixBatch<T>& vectors) {
    const Index entries = arguments_.a.entries();
    arguments_.with_vectors = vectors.cols > 0;
    dense::run(device, {lanes, entries}, dense::LoadHermitian<T>{a, arguments_.a, units_, statuses.data()});
    routine_->run(device, arguments_);
    dense::run(device, {lanes, 2 * Index{rows}, vectors_, rows},
               dense::CheckSpectrum<T>{a, arguments_, units_});
    dense::run(device, {lanes, 2 * Index{rows}, {}, rows},
               dense::RedoSpectrum<T>{a, arguments_, units_, statuses.data()});
    dense::run(device, {lanes, arguments_.with_vectors ? entries : rows},
               dense::StoreSpectrum<T>{arguments_, units_, statuses.data(), values, vectors});
  }

  Triangle triangle_;
  dense::Arguments<T> arguments_;
  RealOf<T>* units_ = nullptr;
  dense::TeamVectors vectors_;
  dense::RoutinePtr<T> routine_;  ///< Null if the lanes are decomposed on chip.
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
  const PlanState& plan = state();
  const auto matrices = plan.columns_of("a", a, plan.rows, plan.cols);
  compute_matrices(matrices, values, plan.columns_of("vectors", vectors, plan.rows, plan.cols));
}

template <class T>
void SymmetricEigen<T>::compute(Batch<const T> a, Batch<Real<T>> values) {
  compute_matrices(state().columns_of("a", a, state().rows, state().cols), values, std::nullopt);
}

template <class T>
void SymmetricEigen<T>::compute_matrices(MatrixBatch<const T> a, Batch<Real<T>> values,
                                         std::optional<MatrixBatch<T>> vectors) {
  static_cast<SpectrumState<Inner<T>>&>(state()).decompose(
      view_as<const Inner<T>>(a), values,
      vectors ? std::optional(view_as<Inner<T>>(*vectors)) : std::nullopt);
}

#define LANEWISE_INSTANTIATE(T) template class SymmetricEigen<T>;
LANEWISE_FOR_EACH_PUBLIC_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise

#pragma once

#include <lanewise/kernel/detail/threads.cuh>
#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/newton_matrices.hpp>

namespace lanewise::ode::detail {

/// Where a thread keeps its factors and its stages. Shared memory takes as much as leaves room for three
/// warps on an H100, and the workspace the rest. Each is interleaved across the warp.
struct Placement {
  int matrix_entries = 0;
  int n = 0;  ///< 0 if all is in registers.
  bool shares_matrix = false;
  bool shares_stages = false;

  /// A tabled LU waits so long for each index that it gains more from further warps than from near stages.
  __host__ __device__ static constexpr Placement of(int entries, int states, int scalar_bytes, bool tabled) {
    constexpr int kMostBytes = 2000;
    return {entries, states, entries * scalar_bytes <= kMostBytes,
            !tabled && (entries + (kMostStages - 1) * states) * scalar_bytes <= kMostBytes};
  }

  [[nodiscard]] __host__ __device__ constexpr int in_shared(int stored_stages) const {
    return (shares_matrix ? matrix_entries : 0) + (shares_stages ? stored_stages * n : 0);
  }
  [[nodiscard]] __host__ __device__ constexpr int in_workspace() const {
    return matrix_entries + (kMostStages - 1) * n - in_shared(kMostStages - 1);
  }
};

template <class Model, class T>
using ThreadTabledMatrix = TabledMatrix<Model, T, kWarp, kMostThreadEntries<Model::states>>;

/// What the kernel is given beside its Job.
template <class Model, class T>
struct ThreadPlan {
  const typename ThreadTabledMatrix<Model, T>::Tables* tables = nullptr;
  Placement placement;
  T* workspace = nullptr;
};

template <class Model, bool StagesInRegisters>
struct ThreadShape : ShapeOf<Model> {
  static constexpr bool kInRegisters = Model::states <= 32;
  static constexpr bool kUnrollStages = StagesInRegisters;
  static constexpr int kStageStride = StagesInRegisters ? 1 : kWarp;
};

// Mapping: a thread per lane, in blocks of one warp. A thread that finishes takes the next lane from the
// queue. Layout:  the state and the vectors of one stage are in registers. For the smallest models everything
// is. For the
//          others, the stages and the factors are interleaved across the warp, in shared memory if they fit.
// Limit:   arithmetic for the smallest models. Then latency, since few warps fit beside their shared memory,
// and
//          for the largest the bandwidth of memory.
template <class Model, class T>
__global__ void __launch_bounds__(kWarp)
    integrate_by_threads(const __grid_constant__ Job<T> job, const ThreadPlan<Model, T> plan) {
  constexpr int kN = Model::states;
  constexpr Elimination kElimination = kEliminationFor<Model>;
  constexpr bool kSmall = kN <= kLargestPivoted && kElimination != Elimination::tabled;
  const auto run = [&](T* stages, auto&& matrix) LANEWISE_INLINED {
    integrate_alone<Model, ThreadShape<Model, kSmall>>(job, stages, matrix, [] {});
  };
  const auto run_placed = [&](const Placement& placed, const auto& make_matrix) LANEWISE_INLINED {
    T* const shared = cuda::dynamic_shared<T>() + threadIdx.x;
    T* const global = plan.workspace + Index{blockIdx.x} * kWarp * placed.in_workspace() + threadIdx.x;
    T* const stages = placed.shares_stages ? shared + placed.matrix_entries * kWarp : global;
    run(stages, make_matrix(placed.shares_matrix ? shared : global + (kMostStages - 1) * kN * kWarp));
  };

  if constexpr (kSmall) {
    T stages[(kMostStages - 1) * kN] = {};
    if constexpr (kElimination == Elimination::pivoted) {
      run(stages, PivotedMatrix<Model, T>());
    } else {
      run(stages, UnrolledMatrix<Model, T>());
    }
  } else if constexpr (kElimination == Elimination::unrolled) {
    using Factors = kernel::Strided<T, kWarp>;
    using Matrix = UnrolledMatrix<Model, T, Factors>;
    constexpr Placement kPlaced = Placement::of(Matrix::kFactorEntries, kN, sizeof(T), false);
    run_placed(kPlaced, [](T* memory) { return Matrix(Factors{memory}); });
  } else {
    using Matrix = ThreadTabledMatrix<Model, T>;
    __shared__ typename Matrix::Rows rows;
    if (threadIdx.x == 0) rows = plan.tables->rows;
    __syncwarp();
    Placement placed = plan.placement;
    placed.shares_stages = false;  // So that the compiler knows where they are.
    run_placed(placed, [&](T* memory) { return Matrix(*plan.tables, rows, job.mass.matrix, memory); });
  }
}

}  // namespace lanewise::ode::detail

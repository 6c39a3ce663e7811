#pragma once

#include <lanewise/kernel/detail/threads.cuh>
#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/newton_matrices.hpp>

namespace lanewise::ode::detail {

template <class Model, class T>
using ThreadTabledMatrix = TabledMatrix<Model, T, kWarp, kMostThreadEntries<Model::states>>;

template <class Model, bool StagesInRegisters>
struct ThreadShape : ShapeOf<Model> {
  static constexpr bool kInRegisters = Model::states <= 32;
  static constexpr bool kUnrollStages = StagesInRegisters;
  /// In one loop the vectors would spill. A built-in model spills anyway, and is slow to compile.
  static constexpr bool kSplitPasses = StagesInRegisters || (kInRegisters && !IsBuiltIn<Model>);
  static constexpr int kStageStride = StagesInRegisters ? 1 : kWarp;
};

/// For a model whose LU is not tabled.
template <class Model, class T>
__host__ __device__ constexpr Placement constant_placement() {
  if constexpr (kEliminationFor<Model> == Elimination::unrolled && Model::states > kLargestPivoted) {
    return Placement::of(UnrolledMatrix<Model, T>::kFactorEntries, Model::states, sizeof(T),
                         IsBuiltIn<Model>);
  } else {
    return {};
  }
}

// Mapping: a thread per lane, in blocks of one warp. A thread that finishes takes the next lane.
// Layout:  the state and the vectors of one stage are in registers, and for the smallest models everything
//          is. Otherwise the stages and the factors are interleaved across the warp, as Placement says.
// Limit:   arithmetic for the smallest models. Then latency, since few warps fit beside their shared
//          memory, and for the largest the bandwidth of memory.
template <class Model, class T>
__device__ __forceinline__ void integrate_by_threads(const Job<T>& job, const ThreadPlan<T>& plan) {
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
    constexpr Placement kPlaced = constant_placement<Model, T>();
    run_placed(kPlaced, [](T* memory) { return Matrix(Factors{memory}); });
  } else {
    using Matrix = ThreadTabledMatrix<Model, T>;
    const auto& tables = *static_cast<const typename Matrix::Tables*>(plan.tables);
    __shared__ typename Matrix::Rows rows;
    if (threadIdx.x == 0) rows = tables.rows;
    __syncwarp();
    Placement placed = plan.placement;
    placed.shares_stages = false;  // So that the compiler knows where they are.
    run_placed(placed, [&](T* memory) { return Matrix(tables, rows, job.mass.matrix, memory); });
  }
}

}  // namespace lanewise::ode::detail

// A fused model's code for the CPU: a lane in each element of a vector.
#pragma once

#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/newton_matrices.hpp>

#include <memory>

namespace lanewise::ode::detail {

/// The ordering of a model's pattern, however much it fills in.
template <int N>
auto order_at_run_time(const kernel::Pattern<N>& pattern) {
  return std::make_unique<unrolled_lu::Ordering<N>>(pattern, N * N * N);
}

template <class Model>
struct CpuShape : ShapeOf<Model> {
  /// In one loop, GCC makes a differentiated slope up to three times as slow.
  static constexpr bool kSplitPasses = !IsBuiltIn<Model>;
};

/// A `Traced` model takes its pattern from its slope.
template <class Model, class T, bool Traced>
class FusedCpu {
  static constexpr int kN = Model::states;
  static constexpr Elimination kElimination = kEliminationFor<Model>;

 public:
  /// For the widest vectors that this processor has.
  static CpuProgram<T> widest() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
      return program(64, with_avx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return program(32, with_avx2);
    // Older processors are too rare to compile a large model once more for them.
    if constexpr (kElimination != Elimination::pivoted) {
      return program(0, nullptr);
    } else
#endif
    {
      return program(16, as_compiled<16>);
    }
  }

  /// For the vectors that the compiler was told of, which halves the time to compile.
  static CpuProgram<T> native() {
#if defined(__AVX512DQ__) && defined(__AVX512VL__)
    return program(64, as_compiled<64>);
#elif defined(__AVX2__)
    return program(32, as_compiled<32>);
#else
    return program(16, as_compiled<16>);
#endif
  }

 private:
  static CpuProgram<T> program(int vector_bytes, void (*run)(const Worker<T>&)) {
    CpuProgram<T> made{.elimination = kElimination,
                       .pack_lanes = vector_bytes / static_cast<int>(sizeof(T)),
                       .in_packs = run};
    if constexpr (kElimination != Elimination::pivoted) made.alone = alone;
    if constexpr (kElimination == Elimination::tabled) {
      const auto ordering = order_at_run_time(pattern_of<Model, Traced>());
      if (!ordering->has_matching || vector_bytes == 0) return {.elimination = kElimination, .alone = alone};
      made.table_bytes = sizeof(FactorTables<kN>);
      made.storage_bytes = Index{TabledMatrix<Model, T>::storage_entries(ordering->entries)} * vector_bytes;
      made.write_tables = [](void* tables) {
        const auto pattern = pattern_of<Model, Traced>();
        new (tables) FactorTables<kN>(pattern, *order_at_run_time(pattern));
      };
    }
    return made;
  }

  template <class V, class Matrix>
  static void integrate_with(const Worker<T>& worker, Matrix& matrix) {
    V stages[(kMostStages - 1) * kN] = {};
    integrate_alone<Model, CpuShape<Model>>(worker.job, stages, matrix, [&] {
      if (worker.poll) worker.poll(worker.host);
    });
  }

  static void alone(const Worker<T>& worker) {
    integrate_with<T>(worker, *std::make_unique<PivotedMatrix<Model, T>>());
  }

  template <int Bytes>
  static void in_packs([[maybe_unused]] const Worker<T>& worker) {
#ifndef __CUDA_ARCH__
    using V = kernel::Pack<T, Bytes / sizeof(T)>;
    if constexpr (kElimination == Elimination::pivoted) {
      PivotedMatrix<Model, V> matrix;
      integrate_with<V>(worker, matrix);
    } else if constexpr (kElimination == Elimination::unrolled) {
      UnrolledMatrix<Model, V> matrix;
      integrate_with<V>(worker, matrix);
    } else {
      const auto& tables = *static_cast<const FactorTables<kN>*>(worker.tables);
      TabledMatrix<Model, V> matrix(tables, tables.rows, worker.job.mass.matrix,
                                    static_cast<V*>(worker.storage));
      integrate_with<V>(worker, matrix);
    }
#endif
  }

  // `flatten` compiles the model and the stepper into each of these, with its instruction set.
  template <int Bytes>
  __attribute__((flatten)) static void as_compiled(const Worker<T>& worker) {
    in_packs<Bytes>(worker);
  }
#ifdef __x86_64__
  __attribute__((target("avx512f,avx512dq,avx512vl,fma"),
                 flatten)) static void with_avx512(const Worker<T>& worker) {
    in_packs<64>(worker);
  }
  __attribute__((target("avx2,fma"), flatten)) static void with_avx2(const Worker<T>& worker) {
    in_packs<32>(worker);
  }
#endif
};

}  // namespace lanewise::ode::detail

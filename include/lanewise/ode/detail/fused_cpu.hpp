// The fused driver on the CPU: a lane in each element of a vector, and a queue that all threads share.
#pragma once

#include <lanewise/ode/detail/engine.hpp>
#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/newton_matrices.hpp>

#include <algorithm>
#include <memory>

namespace lanewise::ode::detail {

/// The ordering of a model's pattern, however much it fills in.
template <int N>
auto order_at_run_time(const kernel::Pattern<N>& pattern) {
  return std::make_unique<unrolled_lu::Ordering<N>>(pattern, N * N * N);
}

template <class Model, class T>
class FusedCpu final : public Engine<T> {
  static constexpr int kN = Model::states;
  static constexpr Elimination kElimination = kEliminationFor<Model>;
  static constexpr int kWidestBytes = 64;

 public:
  FusedCpu(Arrays& arrays, const Job<T>& job, const Structure<kN>& structure) {
    threads_ = static_cast<int>(std::clamp<Index>(job.lanes, 1, arrays.device().threads()));
    if (vector_bytes() == 0) return;
    if constexpr (kElimination == Elimination::tabled) {
      const auto ordering = order_at_run_time(structure.pattern);
      in_packs_ = ordering->has_matching;
      if (!in_packs_) return;
      tables_ = std::make_unique<FactorTables<kN>>(structure.pattern, *ordering);
      bytes_each_ = Index{TabledMatrix<Model, T>::storage_entries(ordering->entries)} * kWidestBytes;
      storage_ = arrays.allocate<std::byte>(threads_ * bytes_each_);
    }
  }

  void run(const Job<T>& given, const Device& /*device*/, Host& host) override {
    Job<T> job = given;
    job.may_hand_over = kElimination != Elimination::pivoted && in_packs_;
    if (in_packs_) {
      const Index packs = ceil_div<Index>(job.lanes, vector_bytes() / sizeof(T));
      host.on_threads(static_cast<int>(std::min<Index>(threads_, packs)),
                      [&](int thread) { in_widest_packs({job, host, thread}); });
      if (job.counters->handed_over == 0) return;
      job.is_second_run = true;
      job.may_hand_over = false;
    }
    if constexpr (kElimination != Elimination::pivoted) {
      host.on_threads(threads_, [&](int thread) {
        const auto matrix = std::make_unique<PivotedMatrix<Model, T>>();
        integrate_with<T>({job, host, thread}, *matrix);
      });
    }
  }

  [[nodiscard]] std::string mapping() const override {
    if (!in_packs_) return "one lane at a time, with partial pivoting";
    const char* const lu = kElimination == Elimination::pivoted    ? "partial pivoting"
                           : kElimination == Elimination::unrolled ? "an unrolled sparse LU"
                                                                   : "a sparse LU along tables";
    return "packs of " + std::to_string(vector_bytes() / sizeof(T)) + " lanes, with " + lu;
  }

 private:
  struct Worker {
    const Job<T>& job;
    Host& host;
    int thread;
  };

  template <class V, class Matrix>
  static void integrate_with(const Worker& worker, Matrix& matrix) {
    V stages[(kMostStages - 1) * kN] = {};
    const bool polls = worker.job.is_watched && worker.thread == 0;
    integrate_alone<Model, ShapeOf<Model>>(worker.job, stages, matrix, [&] {
      if (polls) worker.host.poll();
    });
  }

  template <int Bytes>
  void in_packs([[maybe_unused]] const Worker& worker) const {
#ifndef __CUDA_ARCH__
    using V = kernel::Pack<T, Bytes / sizeof(T)>;
    if constexpr (kElimination == Elimination::pivoted) {
      PivotedMatrix<Model, V> matrix;
      integrate_with<V>(worker, matrix);
    } else if constexpr (kElimination == Elimination::unrolled) {
      UnrolledMatrix<Model, V> matrix;
      integrate_with<V>(worker, matrix);
    } else {
      auto* const storage = reinterpret_cast<V*>(storage_ + worker.thread * bytes_each_);
      TabledMatrix<Model, V> matrix(*tables_, tables_->rows, worker.job.mass.matrix, storage);
      integrate_with<V>(worker, matrix);
    }
#endif
  }

  // `flatten` compiles the model and the stepper into each of these, with its instruction set.
#ifdef __x86_64__
  static int vector_bytes() {
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    // Older processors are too rare to compile a large model once more for them.
    return has_avx512 ? 64 : has_avx2 ? 32 : kElimination == Elimination::pivoted ? 16 : 0;
  }
  __attribute__((target("avx512f,avx512dq,avx512vl,fma"), flatten)) void with_avx512(
      const Worker& worker) const {
    in_packs<64>(worker);
  }
  __attribute__((target("avx2,fma"), flatten)) void with_avx2(const Worker& worker) const {
    in_packs<32>(worker);
  }
  void in_widest_packs(const Worker& worker) const {
    if (vector_bytes() == 64) return with_avx512(worker);
    if (vector_bytes() == 32) return with_avx2(worker);
    if constexpr (kElimination == Elimination::pivoted) in_packs<16>(worker);
  }
#else
  static int vector_bytes() { return 16; }
  __attribute__((flatten)) void in_widest_packs(const Worker& worker) const { in_packs<16>(worker); }
#endif

  int threads_;
  bool in_packs_ = vector_bytes() > 0;
  std::unique_ptr<FactorTables<kN>> tables_;
  std::byte* storage_ = nullptr;
  Index bytes_each_ = 0;
};

}  // namespace lanewise::ode::detail

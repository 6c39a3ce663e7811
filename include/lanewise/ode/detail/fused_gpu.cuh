// The fused driver on a GPU: which kernels a model gets, and their launches.
#pragma once

#include <lanewise/error.hpp>
#include <lanewise/ode/detail/fused_cpu.hpp>
#include <lanewise/ode/detail/team_kernel.cuh>
#include <lanewise/ode/detail/thread_kernel.cuh>

#include <cuda_runtime.h>

#include <string>

namespace lanewise::ode::detail {

inline void require(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw DeviceError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result));
}

/// How many blocks of a kernel the GPU holds at once, which is 0 if their shared memory does not fit.
template <class Kernel>
Index resident_blocks(Kernel kernel, int gpu, int threads, std::size_t shared_bytes) {
  int most_bytes = 0;
  int multiprocessors = 0;
  int each = 0;
  require(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu),
          "reading limits");
  require(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu), "reading limits");
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, kernel),
          "loading a model's kernel, which must be compiled for this GPU");
  most_bytes -= static_cast<int>(attributes.sharedSizeBytes);
  if (shared_bytes > static_cast<std::size_t>(most_bytes)) return 0;
  require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes),
          "raising limits");
  require(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes),
          "sizing a grid");
  return Index{each} * multiprocessors;
}

template <class Model, class T>
class FusedGpu final : public Engine<T> {
  static constexpr int kN = Model::states;
  static constexpr Elimination kElimination = kEliminationFor<Model>;
  static constexpr bool kHasTeams = kElimination != Elimination::pivoted;
  /// A pattern that the compiler knows, and did not unroll, is too full for a thread.
  static constexpr bool kHasThreads = kElimination != Elimination::tabled || !HasConstantPattern<Model>;

 public:
  FusedGpu(Arrays& arrays, const Job<T>& job, const Structure<kN>& structure)
      : depends_on_time_(structure.depends_on_time) {
    if constexpr (kHasThreads) plan_threads(arrays, job, structure);
    if constexpr (kHasTeams) plan_teams(arrays, job);
  }

  void run(const Job<T>& given, const Device& device, Host& /*host*/) override {
    Job<T> job = given;
    if constexpr (kHasThreads) {
      if (thread_blocks_ > 0) {
        job.may_hand_over = team_blocks_ > 0;
        const auto blocks =
            static_cast<unsigned>(std::min(thread_blocks_, ceil_div<Index>(job.lanes, kWarp)));
        integrate_by_threads<Model, T>
            <<<blocks, kWarp, thread_shared_bytes(job.stored_stages()), device.stream()>>>(job, plan_);
        job.may_hand_over = false;
        job.is_second_run = true;
      }
    }
    if constexpr (kHasTeams) {
      using Storage = TeamStorage<Model, T>;
      if (team_blocks_ > 0) {
        integrate_by_teams<Model, T><<<static_cast<unsigned>(team_blocks_), Storage::Kind::kBlockThreads,
                                       Storage::kTeamsPerBlock * sizeof(Storage), device.stream()>>>(
            job, jacobians_, depends_on_time_);
      }
    }
    require(cudaGetLastError(), "launching a model's kernel");
  }

  [[nodiscard]] std::string mapping() const override {
    if (thread_blocks_ == 0)
      return kN <= kWarp ? "a warp's team a lane, with partial pivoting"
                         : "a block a lane, with partial pivoting";
    return kElimination == Elimination::pivoted    ? "a thread a lane, with partial pivoting"
           : kElimination == Elimination::unrolled ? "a thread a lane, with an unrolled sparse LU"
                                                   : "a thread a lane, with a sparse LU along tables";
  }

 private:
  [[nodiscard]] std::size_t thread_shared_bytes(int stored_stages) const {
    return sizeof(T) * kWarp * plan_.placement.in_shared(stored_stages);
  }

  void plan_threads(Arrays& arrays, const Job<T>& job, const Structure<kN>& structure) {
    if constexpr (kElimination == Elimination::tabled) {
      const auto ordering = order_at_run_time(structure.pattern);
      if (!suits_a_thread(*ordering)) return;
      using Matrix = ThreadTabledMatrix<Model, T>;
      plan_.tables =
          arrays.upload(std::make_unique<typename Matrix::Tables>(structure.pattern, *ordering).get(), 1);
      plan_.placement = Placement::of(Matrix::storage_entries(ordering->entries), kN, sizeof(T), true);
    } else if constexpr (kN > kLargestPivoted) {
      plan_.placement = Placement::of(UnrolledMatrix<Model, T>::kFactorEntries, kN, sizeof(T), false);
    }
    // Sized for a run without saves. Blocks that then do not fit merely start late, and find the queue empty.
    thread_blocks_ = std::min(resident_blocks(integrate_by_threads<Model, T>, arrays.device().gpu(), kWarp,
                                              thread_shared_bytes(job.stored_stages())),
                              ceil_div<Index>(std::max<Index>(job.lanes, 1), kWarp));
    plan_.workspace = arrays.allocate<T>(thread_blocks_ * kWarp * plan_.placement.in_workspace());
  }

  void plan_teams(Arrays& arrays, const Job<T>& job) {
    using Storage = TeamStorage<Model, T>;
    const std::size_t bytes = Storage::kTeamsPerBlock * sizeof(Storage);
    team_blocks_ = std::min(resident_blocks(integrate_by_teams<Model, T>, arrays.device().gpu(),
                                            Storage::Kind::kBlockThreads, bytes),
                            ceil_div<Index>(std::max<Index>(job.lanes, 1), Storage::kTeamsPerBlock));
    if (team_blocks_ == 0 && thread_blocks_ == 0) {
      throw UsageError("a dense model of " + std::to_string(kN) + " states needs " + std::to_string(bytes) +
                       " bytes of shared memory, which this GPU lacks: use StagedIntegrator");
    }
    jacobians_ = arrays.allocate<T>(team_blocks_ * Storage::kTeamsPerBlock * kN * kN);
  }

  bool depends_on_time_;
  ThreadPlan<Model, T> plan_;
  Index thread_blocks_ = 0;
  Index team_blocks_ = 0;
  T* jacobians_ = nullptr;
};

}  // namespace lanewise::ode::detail

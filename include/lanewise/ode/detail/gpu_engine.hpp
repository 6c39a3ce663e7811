// Launches a fused model's kernels. It is a header because a kernel is known only to the copy of the CUDA
// runtime that its own code was linked with.
#pragma once

#include <lanewise/detail/call_cuda.hpp>
#include <lanewise/ode/detail/engine.hpp>
#include <lanewise/ode/detail/program.hpp>

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

namespace lanewise::ode::detail {

struct GpuProgram {
  GpuLayout layout;
  const void* by_threads = nullptr;
  const void* by_teams = nullptr;
  const void* tables = nullptr;   ///< On the device.
  std::shared_ptr<void> owner{};  ///< Of kernels that were loaded.
};

template <class T>
class GpuEngine final : public Engine<T> {
 public:
  GpuEngine(Arrays& arrays, const Job<T>& job, GpuProgram program) : program_(std::move(program)), n_(job.n) {
    if (program_.layout.has_threads) plan_threads(arrays, job);
    if (program_.layout.has_teams) plan_teams(arrays, job);
  }

  void run(const Job<T>& given, const Device& device, Host& /*host*/) override {
    Job<T> job = given;
    if (thread_blocks_ > 0) {
      job.may_hand_over = team_blocks_ > 0;
      launch(device, program_.by_threads, std::min(thread_blocks_, ceil_div<Index>(job.lanes, kWarp)), kWarp,
             thread_shared_bytes(job), {&job, &thread_plan_});
      job.may_hand_over = false;
      job.is_second_run = true;
    }
    if (team_blocks_ > 0) {
      launch(device, program_.by_teams, team_blocks_, program_.layout.block_threads, team_shared_bytes(),
             {&job, &team_plan_});
    }
  }

  [[nodiscard]] std::string mapping() const override {
    if (thread_blocks_ > 0)
      return std::string("a thread a lane, with ") + in_words(program_.layout.elimination);
    return std::string(n_ <= kWarp ? "a warp's team" : "a block") + " a lane, with partial pivoting";
  }

 private:
  [[nodiscard]] std::size_t thread_shared_bytes(const Job<T>& job) const {
    return sizeof(T) * kWarp * program_.layout.placement.in_shared(job.stored_stages());
  }

  [[nodiscard]] std::size_t team_shared_bytes() const {
    return static_cast<std::size_t>(program_.layout.teams_in_block) * program_.layout.team_shared_bytes;
  }

  static void launch(const Device& device, const void* kernel, Index blocks, int threads,
                     std::size_t shared_bytes, std::array<void*, 2> arguments) {
    call_cuda(device, "launching a model's kernel", [&] {
      return cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads), arguments.data(),
                              shared_bytes, device.stream());
    });
  }

  /// How many blocks of a kernel the GPU holds at once, which is 0 if their shared memory does not fit.
  static Index resident_blocks(const Device& device, const void* kernel, int threads,
                               std::size_t shared_bytes) {
    const auto limit = [&](cudaDeviceAttr attribute) {
      int value = 0;
      call_cuda(device, "reading limits",
                [&] { return cudaDeviceGetAttribute(&value, attribute, device.gpu()); });
      return value;
    };
    cudaFuncAttributes attributes{};
    call_cuda(device, "loading a model's kernel, which must be compiled for this GPU",
              [&] { return cudaFuncGetAttributes(&attributes, kernel); });
    const int most_bytes =
        limit(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_cast<int>(attributes.sharedSizeBytes);
    if (shared_bytes > static_cast<std::size_t>(most_bytes)) return 0;
    call_cuda(device, "raising limits", [&] {
      return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
    });
    int each = 0;
    call_cuda(device, "sizing a grid", [&] {
      return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes);
    });
    return Index{each} * limit(cudaDevAttrMultiProcessorCount);
  }

  void plan_threads(Arrays& arrays, const Job<T>& job) {
    // Sized for a run without saves. Blocks that then do not fit merely start late, and find the queue empty.
    thread_blocks_ =
        std::min(resident_blocks(arrays.device(), program_.by_threads, kWarp, thread_shared_bytes(job)),
                 ceil_div<Index>(std::max<Index>(job.lanes, 1), kWarp));
    const Placement& placement = program_.layout.placement;
    thread_plan_ = {program_.tables, placement,
                    arrays.allocate<T>(thread_blocks_ * kWarp * placement.in_workspace())};
  }

  void plan_teams(Arrays& arrays, const Job<T>& job) {
    const GpuLayout& layout = program_.layout;
    team_blocks_ = std::min(
        resident_blocks(arrays.device(), program_.by_teams, layout.block_threads, team_shared_bytes()),
        ceil_div<Index>(std::max<Index>(job.lanes, 1), layout.teams_in_block));
    if (team_blocks_ == 0 && thread_blocks_ == 0) {
      throw UsageError("a dense model of " + std::to_string(n_) + " states needs " +
                       std::to_string(team_shared_bytes()) +
                       " bytes of shared memory, which this GPU lacks: use StagedIntegrator");
    }
    team_plan_ = {arrays.allocate<T>(team_blocks_ * layout.teams_in_block * layout.team_workspace),
                  layout.depends_on_time};
  }

  GpuProgram program_;
  int n_;
  ThreadPlan<T> thread_plan_;
  TeamPlan<T> team_plan_;
  Index thread_blocks_ = 0;
  Index team_blocks_ = 0;
};

}  // namespace lanewise::ode::detail

#include <lanewise/kernel/detail/warp.cuh>

#include <bit>

#include "core/scalars.hpp"
#include "ode/staged/driver.hpp"
#include "runtime/cuda/launch.cuh"

namespace lanewise::ode::detail {

/// As SubwarpTeam, with a size that is known only at run time.
class PartOfWarp {
 public:
  __device__ __forceinline__ explicit PartOfWarp(int threads)
      : size_(threads), mask_(cuda::kWholeWarp >> (kWarp - threads) << (cuda::thread_in_warp() & -threads)) {}

  [[nodiscard]] __device__ __forceinline__ int rank() const { return cuda::thread_in_block() & (size_ - 1); }
  [[nodiscard]] __device__ __forceinline__ int size() const { return size_; }
  __device__ __forceinline__ void sync() const { __syncwarp(mask_); }

  template <class T, class Combine>
  [[nodiscard]] __device__ __forceinline__ T reduce(T value, Combine combine) const {
    return cuda::warp_reduce(value, combine, size_, mask_);
  }

 private:
  int size_;
  unsigned mask_;
};

namespace {

// Mapping: part of a warp per place. Its size depends only on n, and so do the bits of its sums.
// Layout:  a Workspace. Neighbouring threads take neighbouring rows.
// Limit:   memory.
template <class T, class Phase>
__global__ void phase_kernel(Index first_block, const __grid_constant__ Job<T> job,
                             const __grid_constant__ Workspace<T> workspace, Index live, int team_bits,
                             Phase phase) {
  const Index place = cuda::thread_number(first_block) >> team_bits;
  if (place < live) Place<T, PartOfWarp>(workspace, job, place, PartOfWarp(1 << team_bits)).run(phase);
}

// Mapping: a thread per place.
// Layout:  reads a field or two of each Control.
// Limit:   launch latency.
template <class T, class Test>
__global__ void test_kernel(Index first_block, const Control<T>* controls, Index live, Test test,
                            int* answer) {
  const Index place = cuda::thread_number(first_block);
  if (place < live && test(controls[place])) *answer = 1;
}

template <class T>
struct GpuPasses {
  const Stage<T>& stage;
  const Job<T>& job;
  const Device& device;

  template <class Phase>
  void run(Index live, const Phase& phase) const {
    constexpr unsigned kRowsPerThread = 4;
    const int team_bits = std::min<int>(std::bit_width((job.n - 1U) / kRowsPerThread), 5);
    cuda::launch(phase_kernel<T, Phase>, cuda::a_thread_each(live << team_bits), device.stream(), job,
                 stage.workspace, live, team_bits, phase);
  }

  template <class Test>
  [[nodiscard]] bool any(Index live, const Test& test) const {
    int answer = 0;
    clear(device, stage.answer, sizeof answer);
    cuda::launch(test_kernel<T, Test>, cuda::a_thread_each(live), device.stream(), stage.workspace.controls,
                 live, test, stage.answer);
    device.copy(&answer, stage.answer, sizeof answer);
    return answer != 0;
  }
};

}  // namespace

template <class T>
void run_staged_on_gpu(const Stage<T>& stage, const Job<T>& job, const Device& device, Host& host) {
  StagedDriver<T, GpuPasses<T>>(stage, job, device).integrate_all(host);
}

#define LANEWISE_INSTANTIATE(T) \
  template void run_staged_on_gpu(const Stage<T>&, const Job<T>&, const Device&, Host&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail

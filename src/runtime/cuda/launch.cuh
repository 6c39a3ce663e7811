#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/detail/portable.hpp>
#include <lanewise/kernel/detail/threads.cuh>

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <limits>

#include "runtime/cuda/check.hpp"

namespace lanewise::detail::cuda {

struct Grid {
  Index blocks;
  int threads;
  std::size_t shared_bytes = 0;
  std::size_t static_shared_bytes =
      0;  ///< A kernel that has both kinds must say so, since they share a limit.
};

inline Grid a_thread_each(Index items) {
  constexpr int kThreads = 256;
  return {(items + kThreads - 1) / kThreads, kThreads};
}

inline constexpr std::size_t kDefaultSharedBytes = 48 << 10;

/// Always the device's maximum, so that solvers on other threads cannot lower the limit under each other.
template <class Kernel>
void allow_all_shared_memory(Kernel kernel) {
  int gpu = 0;
  int bytes = 0;
  cudaFuncAttributes attributes{};
  check(cudaGetDevice(&gpu), "finding the GPU");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu), "reading its limits");
  check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             bytes - static_cast<int>(attributes.sharedSizeBytes)),
        "raising a kernel's shared-memory limit");
}

/// Launches and checks. A kernel's first parameter is the number of its first block, from which
/// block_number() continues: that lets a grid pass CUDA's limit of 2^31 - 1 blocks.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Index, Parameters...), const Grid& grid, cudaStream_t stream,
            const Arguments&... arguments) {
  constexpr Index kMostBlocks = std::numeric_limits<int>::max();
  if (grid.shared_bytes + grid.static_shared_bytes > kDefaultSharedBytes) allow_all_shared_memory(kernel);
  for (Index first = 0; first < grid.blocks; first += kMostBlocks) {
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(std::min(grid.blocks - first, kMostBlocks)));
    config.blockDim = dim3(static_cast<unsigned>(grid.threads));
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = stream;
    check(cudaLaunchKernelEx(&config, kernel, first, arguments...), "launching a kernel");
  }
}

__device__ __forceinline__ Index block_number(Index first_block) { return first_block + blockIdx.x; }

__device__ __forceinline__ Index thread_number(Index first_block) {
  return block_number(first_block) * block_threads() + thread_in_block();
}

}  // namespace lanewise::detail::cuda

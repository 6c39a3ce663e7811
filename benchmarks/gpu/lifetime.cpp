// The host's time to create a solver, use it once and destroy it, with memory from CUDA's pool.
#include <lanewise/solver.hpp>

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <cstdint>

#include "runtime/cuda/check.hpp"
#include "workload.hpp"

namespace lanewise::bench {
namespace {

using detail::cuda::check;

class PoolAllocator final : public Allocator {
 public:
  PoolAllocator() {
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool, Device::cuda().gpu()), "finding the pool");
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all), "setting up the pool");
  }

  void* allocate(std::size_t bytes, CUstream_st* stream) override {
    void* memory = nullptr;
    return cudaMallocAsync(&memory, bytes, stream) == cudaSuccess ? memory : nullptr;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, CUstream_st* stream) override {
    cudaFreeAsync(memory, stream);
  }
};

void lifetime(benchmark::State& state) {
  const Index n = state.range(0);
  const Index lanes = state.range(1);
  const Workload workload("random", n, lanes);
  const Device gpu = Device::cuda().with_allocator(std::make_shared<PoolAllocator>());
  Buffer<double> storage(gpu, lanes * n);
  const Batch<double> b = contiguous(storage.data(), lanes, n);
  const auto live_once = [&] {
    const auto solver = make_solver<double>(gpu);
    solver->set_sparsity(Sparsity::dense(n), lanes);
    solver->set_linearisation(contiguous(workload.matrices(), lanes, n * n));
    solver->solve_in_place(b);
  };

  workload.fill(b, 1);
  live_once();
  if (workload.error(b, 1) > 1e-10) state.SkipWithError("wrong answer");
  while (state.KeepRunning()) live_once();
  gpu.synchronize();
}

// Few enough rounds that the stream's queue never fills, which would make the host wait for the GPU.
BENCHMARK(lifetime)->ArgsProduct({{22, 54, 89}, {8192}})->Iterations(100)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace lanewise::bench

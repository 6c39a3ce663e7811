#include "staged.hpp"

#include <lanewise/python/callback.hpp>

#include <algorithm>
#include <array>

#include "gpu.hpp"

#if LANEWISE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace lanewise::python {
namespace {

template <class T>
void call_on_cpu(void* function, const Call<T>& all, Index scratch, int most_threads) {
  const auto run = reinterpret_cast<void (*)(Call<T>)>(function);
  const auto threads = static_cast<int>(std::min<Index>(most_threads, all.count));
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (int thread = 0; thread < threads; ++thread) {
    const Index first = all.count * thread / threads;
    const Index count = all.count * (thread + 1) / threads - first;
    run({count, all.lanes + first, all.t + first, all.y.slice(first, count), all.parameters,
         all.out.slice(first, count), all.scratch + first * scratch});
  }
}

template <class T>
struct Callback {
  Device device;
  void* function;
  Launch launch;
  Batch<const T> parameters;
  std::shared_ptr<Buffer<T>> scratch;

  void operator()(const ode::Points<T>& points, Batch<T> out) const {
    if (points.count == 0) return;
    if (scratch->size() < points.count * launch.scratch)
      *scratch = Buffer<T>(device, points.count * launch.scratch);
    Call<T> call{points.count, points.lanes, points.t, points.y, parameters, out, scratch->data()};
    if (!device.is_gpu()) return call_on_cpu(function, call, launch.scratch, device.threads());
#if LANEWISE_WITH_CUDA
    std::array<void*, 1> arguments{&call};
    const dim3 blocks(static_cast<unsigned>((points.count - 1) / launch.points_in_block + 1), launch.parts);
    require(cudaLaunchKernel(function, blocks, dim3(launch.threads), arguments.data(), 0, points.stream),
            "launching a model's kernel");
#endif
  }
};

}  // namespace

template <class T>
ode::StagedModel<T> staged_model(const Device& device, const ode::Module& module,
                                 const StagedModule& contents, Batch<const T> parameters) {
  const auto scratch = std::make_shared<Buffer<T>>(device, 0);
  const auto callback = [&](const std::string& name) -> typename ode::StagedModel<T>::Callback {
    const auto found = contents.callbacks.find(name);
    if (found == contents.callbacks.end()) return {};
    return Callback<T>{device, module.function("lanewise_" + name), found->second, parameters, scratch};
  };
  return {.sparsity = contents.sparsity,
          .slope = callback("slope"),
          .jacobian = callback("jacobian"),
          .time_derivative = callback("time_derivative"),
          .autonomous = !contents.callbacks.contains("time_derivative"),
          .mass = {contents.mass.begin(), contents.mass.end()},
          .events = contents.events,
          .event_values = callback("event_values")};
}

template ode::StagedModel<float> staged_model(const Device&, const ode::Module&, const StagedModule&,
                                              Batch<const float>);
template ode::StagedModel<double> staged_model(const Device&, const ode::Module&, const StagedModule&,
                                               Batch<const double>);

}  // namespace lanewise::python

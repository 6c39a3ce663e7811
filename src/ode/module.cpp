#include <lanewise/ode/detail/description.hpp>
#include <lanewise/ode/module.hpp>

#include <dlfcn.h>

#include <cstddef>
#include <filesystem>

#include "core/message.hpp"
#include "core/scalars.hpp"
#include "runtime/cuda/modules.hpp"
#include "runtime/cuda/runtime.hpp"

#if LANEWISE_WITH_CUDA
#include <lanewise/ode/detail/gpu_engine.hpp>
#endif

namespace lanewise::ode {

using namespace detail;

Module::Module(const Device& device, const std::string& path)
    : device_(device.with_stream(nullptr)), path_(path) {
  if (!std::filesystem::is_regular_file(path)) throw UsageError(message("the module ", path, " is no file"));
  if (device.is_gpu()) {
    const cuda::UseGpu use(device);
    handle_ = cuda::load_library(path);
    return;
  }
  // An engine keeps only the addresses of its functions, so the code stays mapped.
  void* const handle = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!handle) throw UsageError(message("the module cannot be loaded: ", dlerror()));
  handle_ = {handle, dlclose};
}

void* Module::function(const std::string& name) const {
  const cuda::UseGpu use(device_);
  void* const found =
      device_.is_gpu() ? cuda::find_kernel(handle_.get(), name.c_str()) : dlsym(handle_.get(), name.c_str());
  if (!found) throw UsageError(message("the module ", path_, " has no function ", name));
  return found;
}

void Module::read(const char* name, void* to, std::size_t bytes) const {
  const cuda::UseGpu use(device_);
  const void* const found =
      device_.is_gpu() ? cuda::find_variable(handle_.get(), name) : dlsym(handle_.get(), name);
  if (!found) throw UsageError(message("the module ", path_, " exports no model: use LANEWISE_EXPORT_MODEL"));
  const auto stream = device_.is_gpu() ? cuda::make_side_stream() : nullptr;  // It waits for no one's work.
  device_.with_stream(stream.get()).copy(to, found, bytes);
}

template <class T>
ModuleIntegrator<T>::ModuleIntegrator(const Device& device, Index lanes, const Module& module,
                                      const Options& options)
    : IntegratorBase<T>(device, lanes, facts_of(device, module), options,
                        [&](Arrays& arrays, const Job<T>& job) { return engine_of(module, arrays, job); }) {}

template <class T>
Facts ModuleIntegrator<T>::facts_of(const Device& device, const Module& module) {
  if (device.is_gpu() != module.device_.is_gpu()) {
    throw UsageError(device.is_gpu() ? "the device is a GPU, but the module was loaded for the CPU"
                                     : "the device is the CPU, but the module was loaded for a GPU");
  }
  const detail::Description ours;
  detail::Description its;
  module.read("lanewise_description", &its, offsetof(detail::Description, scalar_bytes));
  if (its.version != ours.version || its.job_bytes != ours.job_bytes)
    throw UsageError(
        message("the module ", module.path_, " is of another version of Lanewise: compile it again"));
  module.read("lanewise_description", &its, sizeof its);
  if (its.scalar_bytes != sizeof(T)) {
    throw UsageError(message("the module's numbers have ", its.scalar_bytes,
                             " bytes, but the integrator's have ", sizeof(T)));
  }

  Facts facts{.states = its.states,
              .parameters = its.parameters,
              .events = std::vector<Event>(its.events),
              .has_mass = its.has_mass};
  if (its.events > 0)
    module.read("lanewise_events", facts.events.data(), facts.events.size() * sizeof(Event));
  if (!its.has_mass) return facts;
  std::vector<double> mass(facts.states * facts.states);
  module.read("lanewise_mass", mass.data(), mass.size() * sizeof(double));
  for (int k = 0; k < std::ssize(mass); ++k)
    facts.mass.push_back({k / its.states, k % its.states, static_cast<T>(mass[k])});
  return facts;
}

template <class T>
std::unique_ptr<Engine<T>> ModuleIntegrator<T>::engine_of(const Module& module, Arrays& arrays,
                                                          const Job<T>& job) {
#if LANEWISE_WITH_CUDA
  if (arrays.device().is_gpu()) {
    detail::Description description;
    module.read("lanewise_description", &description, sizeof description);
    return std::make_unique<GpuEngine<T>>(arrays, job,
                                          GpuProgram{.layout = description.layout,
                                                     .by_threads = module.function("lanewise_by_threads"),
                                                     .by_teams = module.function("lanewise_by_teams"),
                                                     .owner = module.handle_});
  }
#endif
  CpuProgram<T> program;
  reinterpret_cast<void (*)(CpuProgram<T>*)>(module.function("lanewise_program"))(&program);
  return make_cpu_engine(arrays, job, program);
}

#define LANEWISE_INSTANTIATE(T) template class ModuleIntegrator<T>;
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode

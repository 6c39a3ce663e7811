#pragma once

#include <lanewise/ode/integrator_base.hpp>

#include <memory>
#include <string>

namespace lanewise::ode {

template <class T>
class ModuleIntegrator;

/// Code that was compiled apart from the program: a shared library for the CPU, or a cubin for a GPU. It is
/// a cheap, copyable handle.
class LANEWISE_API Module {
 public:
  /// The file is run as code, so it must be one that you trust. A GPU needs CUDA 12.8 or later.
  Module(const Device& device, const std::string& path);

  /// The address of an `extern "C"` function, or on a GPU a kernel for cudaLaunchKernel. It is valid while a
  /// copy of the module lives. Throws UsageError if there is none of this name.
  [[nodiscard]] void* function(const std::string& name) const;

 private:
  template <class T>
  friend class ModuleIntegrator;

  void read(const char* name, void* to, std::size_t bytes) const;

  Device device_;
  std::string path_;
  std::shared_ptr<void> handle_;
};

/// An Integrator for the model that a module exports with LANEWISE_EXPORT_MODEL, in the same T.
template <class T>
class LANEWISE_API ModuleIntegrator : public IntegratorBase<T> {
 public:
  /// Takes all the memory that advance needs.
  ModuleIntegrator(const Device& device, Index lanes, const Module& module, const Options& options = {});

  /// As Integrator::advance. `parameters` is empty if the model has none.
  void advance(Batch<T> y, Batch<const T> parameters, const Time<T>& from, const Time<T>& to) {
    this->run(y, parameters, from, to);
  }

 private:
  static detail::Facts facts_of(const Device& device, const Module& module);
  static std::unique_ptr<detail::Engine<T>> engine_of(const Module& module, detail::Arrays& arrays,
                                                      const detail::Job<T>& job);
};

}  // namespace lanewise::ode

// The extension lanewise._core. lanewise/_core.pyi declares it.
#include <lanewise/version.h>

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <omp.h>

#include <cstdint>
#include <numeric>

#include "arrays.hpp"
#include "gpu.hpp"

namespace lanewise::python {

Device make_device(int gpu, CUstream_st* stream, int threads) {
  if (gpu < 0) return Device::cpu(threads);
  Device device = Device::cuda_on(gpu, stream);
  if constexpr (LANEWISE_WITH_CUDA) device = device.with_allocator(pool_of(gpu));
  return device;
}

namespace {

/// An array on a GPU, for callers whose own library cannot give one to write to.
nb::ndarray<nb::array_api> empty_on_gpu(int gpu, const std::vector<std::size_t>& shape, const Input& like) {
  const auto bytes = std::accumulate(shape.begin(), shape.end(), like.itemsize(), std::multiplies());
  // Not from the pool: its release would not wait for the streams that read it.
  auto buffer = std::make_unique<Buffer<std::byte>>(Device::cuda_on(gpu), std::max<std::size_t>(bytes, 1));
  std::byte* const data = buffer->data();
  const nb::capsule owner(buffer.release(),
                          [](void* held) noexcept { delete static_cast<Buffer<std::byte>*>(held); });
  return {data, shape.size(), shape.data(), owner, nullptr, like.dtype(), nb::device::cuda::value, gpu};
}

/// The compiler's flags for the widest vectors that the integrator uses on this processor.
std::vector<std::string> vector_flags() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return {"-mavx512f", "-mavx512dq", "-mavx512vl", "-mfma"};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return {"-mavx2", "-mfma"};
#endif
  return {};
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

void bind_device(nb::module_& module) {
  nb::class_<Device>(module, "Device")
      .def(nb::new_([](int gpu, std::uintptr_t stream, int threads) {
        return make_device(gpu, reinterpret_cast<CUstream_st*>(stream), threads);  // NOLINT(*-int-to-ptr)
      }))
      .def_prop_ro("gpu", &Device::gpu)
      .def("synchronize", &Device::synchronize, WithoutGil())
      .def(
          "copy",
          [](const Device& device, const Output& to, const Input& from) {
            device.copy(to.data(), from.data(), from.nbytes());
          },
          WithoutGil());
  module.def("empty_on_gpu", empty_on_gpu);
  module.def("vector_flags", vector_flags);
  module.def("usual_threads", omp_get_max_threads);
  if constexpr (LANEWISE_WITH_CUDA) module.def("architecture", architecture_of);
}

}  // namespace
}  // namespace lanewise::python

NB_MODULE(_core, module) {  // NOLINT
  using namespace lanewise::python;
  nb::set_leak_warnings(false);  // Compiled models are kept until the process ends.
  nb::register_exception_translator(translate);
  bind_device(module);
  bind_linalg(module);
  bind_ode(module);
}

#include "runtime/cuda/modules.hpp"

#include "runtime/cuda/check.hpp"

namespace lanewise::detail::cuda {

#if CUDART_VERSION >= 12080

namespace {

void* if_found(cudaError_t code, void* symbol) {
  if (code == cudaErrorSymbolNotFound) {
    cudaGetLastError();
    return nullptr;
  }
  check(code, "loading a module, which must be compiled for this GPU");
  return symbol;
}

}  // namespace

std::shared_ptr<void> load_library(const std::string& path) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadFromFile(&library, path.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        message("loading the module ", path));
  return {library, cudaLibraryUnload};
}

void* find_kernel(void* library, const char* name) {
  cudaKernel_t kernel = nullptr;
  const cudaError_t code = cudaLibraryGetKernel(&kernel, static_cast<cudaLibrary_t>(library), name);
  return if_found(code, kernel);
}

void* find_variable(void* library, const char* name) {
  void* address = nullptr;
  const cudaError_t code = cudaLibraryGetGlobal(&address, nullptr, static_cast<cudaLibrary_t>(library), name);
  return if_found(code, address);
}

#else

std::shared_ptr<void> load_library(const std::string& /*path*/) {
  throw DeviceError("a module for a GPU needs Lanewise to be built with CUDA 12.8 or later");
}
void* find_kernel(void* /*library*/, const char* /*name*/) { return nullptr; }
void* find_variable(void* /*library*/, const char* /*name*/) { return nullptr; }

#endif

}  // namespace lanewise::detail::cuda

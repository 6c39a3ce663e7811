// Whether this build suits a GPU. The test is to load a kernel.
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail::cuda {
namespace {

__global__ void empty_kernel() {}

// A static library's kernels are registered by its initialisers, which run after the program's own.
volatile bool kernels_are_registered = false;
[[gnu::constructor]] void note_registration() { kernels_are_registered = true; }

#ifdef __CUDA_ARCH_LIST__
constexpr int kArchitectures[] = {__CUDA_ARCH_LIST__};  // In ascending order, such as 900.
#else
constexpr int kArchitectures[] = {0};  // Only nvcc lists them.
#endif

int architecture_of(int gpu) {
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu), "no GPU is usable");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu), "no GPU is usable");
  return 10 * major + minor;
}

}  // namespace

void require_usable(int gpu) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "no GPU is usable");
  if (gpu < 0 || gpu >= count) throw DeviceError(message("gpu is ", gpu, ", but there are ", count, " GPUs"));
  if (const int own = architecture_of(gpu), oldest = kArchitectures[0] / 10; own < oldest) {
    throw DeviceError(message("the GPU cannot run this build's kernels: it is sm_", own,
                              ", and CMAKE_CUDA_ARCHITECTURES starts at ", oldest));
  }
  check(cudaInitDevice(gpu, 0, 0), "the GPU cannot be started");
  if (!kernels_are_registered) return;
  const UseGpu use(gpu);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, empty_kernel), "the GPU cannot run this build's kernels");
}

}  // namespace lanewise::detail::cuda

#include "nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include <cstdlib>
#include <stdexcept>

#include "subject.hpp"

namespace lanewise::kernel_test {
namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
}

std::string fetch(nvrtcProgram program, nvrtcResult (*size_of)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*copy)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  check(copy(program, text.data()));
  return text;
}

constexpr const char* kPreamble = R"(
#include "solve_lanes.cuh"
#include "patterns.hpp"
using namespace lanewise::kernel;
using namespace lanewise::kernel_test;
template <class R> struct OwnComplex { using value_type = R; R re, im; __device__ R imag() const { return im; } };
)";

}  // namespace

Compiled::Compiled(const std::string& scalar, int n, const std::string& type, int threads,
                   const std::vector<std::string>& options) {
  const std::string block = std::to_string(threads);
  const std::string source = kPreamble + ("using T = " + scalar + ";\nusing Lu = " + type + ";\n") +
                             "__device__ int facts[] = {Lu::kThreadsPerLane, solver_bytes<T, Lu, " + block +
                             ">()};\n";
  const std::string kernel = "solve_lanes<T, " + std::to_string(n) + ", Lu, " + block + ">";
  const char* const moved = std::getenv("LANEWISE_SOURCE");
  const std::string root = std::string("-I") + (moved ? moved : LANEWISE_SOURCE);
  const std::string ours = root + "/include", tests = root + "/tests/kernel";
  std::vector<const char*> arguments{"-std=c++20", ours.c_str(), tests.c_str()};
  for (const std::string& option : options) arguments.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "caller.cu", 0, nullptr, nullptr));
  check(nvrtcAddNameExpression(program, kernel.c_str()));
  ok = nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data()) == NVRTC_SUCCESS;
  log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  log.pop_back();
  if (ok) {
    const char* lowered = nullptr;
    check(nvrtcGetLoweredName(program, kernel.c_str(), &lowered));
    kernel_name = lowered;
    cubin = fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
  }
  check(nvrtcDestroyProgram(&program));
}

void check_with_nvrtc([[maybe_unused]] const Shape& shape, [[maybe_unused]] const std::string& type,
                      [[maybe_unused]] int threads) {
#if CUDART_VERSION < 12080
  GTEST_SKIP() << "the GPU cannot load a cubin through a runtime before CUDA 12.8";
#else
  SCOPED_TRACE(type);
  int major = 0, minor = 0, most_bytes = 0;
  ASSERT_EQ(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0), cudaSuccess);
  ASSERT_EQ(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0), cudaSuccess);
  ASSERT_EQ(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0), cudaSuccess);
  const std::string real = shape.single ? "float" : "double";
  const Compiled compiled(shape.complex ? "OwnComplex<" + real + ">" : real, shape.n, type, threads,
                          {"-arch=sm_" + std::to_string(10 * major + minor)});
  ASSERT_TRUE(compiled.ok) << compiled.log;

  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  void* address = nullptr;
  int facts[2] = {};
  ASSERT_EQ(cudaLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
            cudaSuccess);
  ASSERT_EQ(cudaLibraryGetKernel(&kernel, library, compiled.kernel_name.c_str()), cudaSuccess);
  ASSERT_EQ(cudaLibraryGetGlobal(&address, nullptr, library, "facts"), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(facts, address, sizeof facts, cudaMemcpyDefault), cudaSuccess);
  if (facts[1] >= most_bytes) GTEST_SKIP() << "the GPU cannot hold " << type;
  check_on_gpu({type, shape, kernel, facts[0], threads, facts[1]});
  EXPECT_EQ(cudaLibraryUnload(library), cudaSuccess);
#endif
}

}  // namespace lanewise::kernel_test

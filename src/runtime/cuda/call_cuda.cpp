#include <lanewise/detail/call_cuda.hpp>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {

void call_cuda(const Device& device, const char* action, const std::function<int()>& call) {
  const cuda::UseGpu use(device);
  cuda::check(static_cast<cudaError_t>(call()), action);
}

}  // namespace lanewise::detail

#pragma once

#include <lanewise/error.hpp>

#include <cuda_runtime_api.h>

#include <string_view>

#include "core/message.hpp"

namespace lanewise::detail::cuda {

inline void check(cudaError_t code, std::string_view action) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // It is reported here, so the caller's next check should not find it again.
  const std::string text = message(action, ": ", cudaGetErrorString(code));
  if (code == cudaErrorMemoryAllocation) throw OutOfMemory(text);
  throw DeviceError(text);
}

}  // namespace lanewise::detail::cuda

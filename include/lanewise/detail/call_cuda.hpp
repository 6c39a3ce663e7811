#pragma once

#include <lanewise/export.h>
#include <lanewise/device.hpp>

#include <functional>

namespace lanewise::detail {

/// Runs `call` with the device's GPU current, and leaves the thread as it was. Throws, naming `action`, if
/// the cudaError_t that it returns is a failure. For code outside the library that launches kernels.
/// Only a build with CUDA has it.
LANEWISE_API void call_cuda(const Device& device, const char* action, const std::function<int()>& call);

}  // namespace lanewise::detail

// Kernels that were compiled apart from the program. A build without CUDA links absent.cpp instead.
#pragma once

#include <memory>
#include <string>

namespace lanewise::detail::cuda {

/// The result is a cudaLibrary_t.
std::shared_ptr<void> load_library(const std::string& path);

/// Both give null if the library lacks the name. A variable is that of the current GPU.
void* find_kernel(void* library, const char* name);
void* find_variable(void* library, const char* name);

}  // namespace lanewise::detail::cuda

// The calls of the CUDA runtime that the package makes itself. Only a build with CUDA has them.
#pragma once

#include <lanewise/lanewise.hpp>

#include <memory>

namespace lanewise::python {

/// Throws for a cudaError_t that is a failure.
void require(int code, const char* action);

/// Makes a GPU current for a scope.
class OnGpu {
 public:
  explicit OnGpu(int gpu);
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu();

 private:
  int gpu_;
  int before_ = 0;
};

/// Allocates in stream order, so that a call waits for the GPU neither to begin nor to end.
std::shared_ptr<Allocator> pool_of(int gpu);

/// Such as 90.
int architecture_of(int gpu);

}  // namespace lanewise::python

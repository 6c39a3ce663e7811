#include "dense/lu/choose.hpp"

#include "dense/lu/cpu/choose.hpp"
#include "dense/lu/cuda/choose.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {

Hardware hardware_of(const Device& device) {
  return device.is_gpu() ? cuda::hardware(device) : Hardware{.threads = device.threads()};
}

std::string_view choose(const Problem& problem, const Hardware& hardware) {
  if (hardware.gpu) return cuda::choose(problem, hardware);
  return cpu::choose(problem, hardware);
}

}  // namespace lanewise::detail

#include "solve_kernel.cuh"

namespace lanewise::python {

template <>
bool solve_in_one_kernel(const Device& device, const Systems<float>& systems) {
  return solve_padded<4, 8, 16, 24, 32, 48, 64>(device, systems);
}

}  // namespace lanewise::python

#include "solve_kernel.cuh"

namespace lanewise::python {

template <>
bool solve_in_one_kernel(const Device& device, const Systems<double>& systems) {
  return solve_padded<3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 28, 32, 40, 48, 56, 64>(device, systems);
}

}  // namespace lanewise::python

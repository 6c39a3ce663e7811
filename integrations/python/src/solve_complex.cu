#include <complex>

#include "solve_kernel.cuh"

namespace lanewise::python {

template <>
bool solve_in_one_kernel(const Device& device, const Systems<std::complex<float>>& systems) {
  return solve_padded<4, 8, 16, 32>(device, systems);
}

template <>
bool solve_in_one_kernel(const Device& device, const Systems<std::complex<double>>& systems) {
  return solve_padded<4, 8, 16, 32>(device, systems);
}

}  // namespace lanewise::python

// The "registers" backend for real lanes.
#include "dense/lu/cuda/registers/backend.cuh"

namespace lanewise::detail::cuda {
namespace {

/// Whichever of 1 to 4 gave the shortest Newton cycle on an H100.
constexpr registers::RowsPerThread kRows{1, 2, 3, 2, 3, 3, 4, 2, 2, 3, 3, 3, 3, 3, 2, 2,
                                         2, 2, 2, 3, 3, 3, 2, 2, 1, 1, 1, 2, 2, 2, 2, 1};

}  // namespace

template <>
BackendPtr<float> make_registers_lu(const Device& device, const Problem& problem) {
  return registers::make<float, kRows>(device, problem, registers::kEverySize);
}

template <>
BackendPtr<double> make_registers_lu(const Device& device, const Problem& problem) {
  return registers::make<double, kRows>(device, problem, registers::kEverySize);
}

}  // namespace lanewise::detail::cuda

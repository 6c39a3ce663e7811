// The "registers" backend for complex lanes.
#include "dense/lu/cuda/registers/backend.cuh"

namespace lanewise::detail::cuda {
namespace {

/// Two rows where they fit in 96 registers, which keeps more lanes in a warp.
constexpr registers::RowsPerThread kRows{1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1,
                                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

}  // namespace

template <>
BackendPtr<Complex<float>> make_registers_lu(const Device& device, const Problem& problem) {
  return registers::make<Complex<float>, kRows>(device, problem, registers::kEverySize);
}

template <>
BackendPtr<Complex<double>> make_registers_lu(const Device& device, const Problem& problem) {
  return registers::make<Complex<double>, kRows>(device, problem, registers::kEverySize);
}

}  // namespace lanewise::detail::cuda

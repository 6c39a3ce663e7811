#include "dense/lu/cuda/registers/backend.cuh"

namespace lanewise::detail::cuda {

template BackendPtr<Complex<double>> make_registers_lu(const Device&, const Problem&);

}  // namespace lanewise::detail::cuda

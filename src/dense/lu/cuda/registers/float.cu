#include "dense/lu/cuda/registers/backend.cuh"

namespace lanewise::detail::cuda {

template BackendPtr<float> make_registers_lu(const Device&, const Problem&);

}  // namespace lanewise::detail::cuda

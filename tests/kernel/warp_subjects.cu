#include <cuda/std/complex>

#include "patterns.hpp"
#include "subject.cuh"

namespace lanewise::kernel_test {

std::vector<Subject> warp_subjects() {
  using kernel::ThreadLu, kernel::WarpLu;
  using ComplexDouble = cuda::std::complex<double>;
  using ComplexFloat = cuda::std::complex<float>;
  return {
      subject<double, 5, ThreadLu<double, 5>>("thread_in_registers"),
      subject<float, 17, ThreadLu<float, 17>>("thread_in_local_memory"),
      subject<ComplexDouble, 2, ThreadLu<ComplexDouble, 2>>("thread_complex"),
      subject<double, 3, WarpLu<double, 3, 2>>("warp_of_pairs"),
      subject<double, 10, WarpLu<double, 10>>("warp_with_spare_rows"),
      subject<float, 15, WarpLu<float, 15, 8>>("warp_that_can_be_ruined"),
      subject<double, 21, WarpLu<double, 21, 32>>("whole_warp"),
      subject<ComplexFloat, 6, WarpLu<ComplexFloat, 6>>("warp_complex"),
      sparse_subject<double, kGrid, kernel::Strided<double, 64>>("sparse_in_shared_memory"),
      sparse_subject<float, kSaddle, kernel::InObject>("sparse_in_registers"),
  };
}

}  // namespace lanewise::kernel_test

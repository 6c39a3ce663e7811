// The library finds the GPU whenever there is one, and leaves the caller's CUDA context as it was.
#include <cuda.h>

#include <thread>

#include "conformance/conformance.hpp"
#include "runtime/cuda/on_demand.hpp"

namespace lanewise::conformance {
namespace {

const Device kBeforeMain = Device::best();

class Contexts : public Conformance {};
INSTANTIATE_TEST_SUITE_P(Backend, Contexts, ::testing::Values(Target{true, "cublas"}),
                         ::testing::PrintToStringParamName());

TEST_P(Contexts, AGlobalsInitialiserFindsTheGpu) {
  EXPECT_TRUE(kBeforeMain.is_gpu()) << kBeforeMain.why_not_gpu();
}

// A thread that has chosen no GPU is where a careless switch back starts a context on GPU 0.
TEST_P(Contexts, AThreadWithoutAContextIsLeftWithout) {
  const std::jthread fresh([] {
    {
      const Device gpu = Device::cuda_on(0);
      const auto systems = from_rows({kG}, {7, 6, 10});
      Buffer<double> a(gpu, systems.a), b(gpu, systems.b), values(gpu, 3);
      const auto lu = solver({}, gpu);
      lu->set_sparsity(Sparsity::dense(3), 1);
      lu->factor(contiguous(a.data(), 1, 9));
      lu->solve(contiguous(b.data(), 1, 3));
      EXPECT_TRUE(lu->check().ok());
      EXPECT_THAT(b.to_host(), near({1, 2, 3}));
      SymmetricEigen<double>(gpu, 3, 1).compute(contiguous(a.data(), 1, 9), contiguous(values.data(), 1, 3));
    }
    CUcontext current = nullptr;
    ASSERT_EQ(LANEWISE_DRIVER(cuCtxGetCurrent)(&current), CUDA_SUCCESS);
    EXPECT_EQ(current, nullptr);
  });
}

}  // namespace
}  // namespace lanewise::conformance

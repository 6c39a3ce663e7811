#include "subject.hpp"

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "launch.hpp"

namespace lanewise::kernel_test {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
auto to_device(const std::vector<T>& values) {
  void* data = nullptr;
  check(cudaMalloc(&data, values.size() * sizeof(T)));
  std::unique_ptr<T, cudaError_t (*)(void*)> owner(static_cast<T*>(data), cudaFree);
  check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return owner;
}

template <class T>
std::vector<T> to_host(const T* data, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
  return values;
}

/// R is the type of a number's real part.
template <class R>
std::vector<Answer> run(const Subject& subject, const std::vector<Case>& cases, bool diverge) {
  const int parts = subject.shape.complex ? 2 : 1;
  const auto upload = [&](std::vector<Number> Case::* numbers) {
    std::vector<R> flat;
    for (const Case& given : cases) {
      for (const Number value : given.*numbers) {
        flat.push_back(value.real());
        if (parts == 2) flat.push_back(value.imag());
      }
    }
    return to_device(flat);
  };
  const std::vector<R> unwritten(cases.size() * subject.shape.n * parts, 1234);
  const auto a = upload(&Case::a), b = upload(&Case::b), x = to_device(unwritten), y = to_device(unwritten);
  const auto status = to_device(std::vector<LaneStatus>(cases.size(), {.reason = Reason::not_factored}));

  const int lanes = static_cast<int>(cases.size());
  const int shared_bytes = subject.solver_bytes + 2 * kGuardBytes;
  Launch launch{lanes, diverge, shared_bytes, a.get(), b.get(), x.get(), y.get(), status.get()};
  void* arguments[] = {&launch};
  const dim3 grid((lanes * subject.lane_threads - 1) / subject.block_threads + 1);
  const dim3 block = diverge ? dim3(4, subject.block_threads / 8, 2) : dim3(subject.block_threads / 2, 2);
  check(cudaFuncSetAttribute(subject.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  check(cudaLaunchKernel(subject.kernel, grid, block, arguments, shared_bytes, nullptr));

  std::vector<Answer> answers;
  for (const LaneStatus outcome : to_host(status.get(), cases.size())) answers.push_back({outcome, {}, {}});
  for (const auto& [data, numbers] :
       {std::pair(x.get(), &Answer::x), std::pair(y.get(), &Answer::x_transposed)}) {
    const std::vector<R> flat = to_host(data, unwritten.size());
    for (std::size_t k = 0; k < flat.size(); k += parts) {
      (answers[k / parts / subject.shape.n].*numbers).emplace_back(flat[k], parts == 2 ? flat[k + 1] : 0);
    }
  }
  return answers;
}

}  // namespace

void check_on_gpu(const Subject& subject) {
  const auto run_cases = subject.shape.single ? run<float> : run<double>;
  const std::vector<Case> cases = cases_for(subject.shape);
  const std::vector<Answer> together = run_cases(subject, cases, false);
  std::vector<Case> moved = cases;
  std::rotate(moved.begin(), moved.begin() + 3, moved.end());
  const std::vector<Answer> apart = run_cases(subject, moved, true);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    judge(subject.shape, cases[k], together[k]);
    EXPECT_TRUE(same_bits(together[k], apart[(k + cases.size() - 3) % cases.size()])) << cases[k].name;
  }
}

void need_gpu() {
  const cudaError_t error = cudaFree(nullptr);
  if (error == cudaSuccess) return;
  const char* required = std::getenv("LANEWISE_REQUIRE_GPU");
  if (required && std::string_view(required) == "1") FAIL() << cudaGetErrorString(error);
  GTEST_SKIP() << "no GPU: " << cudaGetErrorString(error);
}

}  // namespace lanewise::kernel_test

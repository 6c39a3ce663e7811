#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>
#include <string>

#include "support/gpu.hpp"

namespace lanewise::sundials::testing {
namespace {

/// Between lane after lane and the test's layout: `run` is a lane's entries one way, and the lanes back.
Values rearranged(const Values& values, Index run) {
  if (Harness::layout() == LANEWISE_CONTIGUOUS) return values;
  const Index runs = std::ssize(values) / run;
  Values result(values.size());
  for (Index i = 0; i < std::ssize(values); ++i) result[i % run * runs + i / run] = values[i];
  return result;
}

/// N_VGetArrayPointer would end the deferral that the tests are meant to meet.
double* data_of(N_Vector v) {
  return N_VGetVectorID(v) == SUNDIALS_NVEC_CUSTOM ? N_VGetData_Lanewise(v) : N_VGetArrayPointer(v);
}

template <class Handle>
Handle keep_in(std::vector<Owned<Handle>>& kept, Handle made) {
  ok(made ? 0 : -1);
  return kept.emplace_back(made).get();
}

}  // namespace

void ok(int status) {
  if (status < 0) throw std::runtime_error("status " + std::to_string(status) + ". " + lanewise_last_error());
}

Values random_values(Index count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-2, 2);
  Values values(count);
  for (double& value : values) value = uniform(random);
  return values;
}

::testing::AssertionResult near(const Values& got, const Values& expected, double relative, double absolute) {
  if (got.size() != expected.size()) return ::testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!(std::abs(got[i] - expected[i]) <= relative * std::abs(expected[i]) + absolute)) {
      return ::testing::AssertionFailure()
             << "entry " << i << " is " << got[i] << ", expected " << expected[i];
    }
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult refused(bool failed, std::string_view words) {
  const std::string_view reason = lanewise_last_error();
  if (!failed) return ::testing::AssertionFailure() << "the call succeeded";
  return ::testing::AssertionResult(reason.find(words) != std::string_view::npos)
         << "the reason is: " << reason;
}

void Harness::SetUp() {
  if (GetParam().threads == 0) support::need_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  const Device plain = GetParam().threads == 0 ? Device::cuda() : Device::cpu(GetParam().threads);
  memory_ = std::make_shared<support::CountingAllocator>(plain);
  device_ = plain.with_allocator(memory_);
  handle_ = make_handle(device_);
  context_ = make_context();
}

void Harness::TearDown() {
  solvers_.clear();
  matrices_.clear();
  vectors_.clear();
  if (memory_) {
    EXPECT_EQ(memory_->held, 0) << "bytes leaked";
  }
}

N_Vector Harness::keep(N_Vector v) { return keep_in(vectors_, v); }
SUNMatrix Harness::keep(SUNMatrix A) { return keep_in(matrices_, A); }
SUNLinearSolver Harness::keep(SUNLinearSolver S) { return keep_in(solvers_, S); }

N_Vector Harness::vector(Index n, const Values& values) {
  N_Vector v = keep(N_VNewWithLayout_Lanewise(std::ssize(values) / n, n, layout(), handle(), context()));
  ok(N_VEnableDeferredOps_Lanewise(v, GetParam().deferred));
  set(v, n, values);
  return v;
}

SUNMatrix Harness::matrix(Index lanes, Index n) {
  return keep(SUNMatrix_LanewiseDenseWithLayout(lanes, n, layout(), handle(), context()));
}

SUNLinearSolver Harness::solver(N_Vector y, SUNMatrix A) { return keep(SUNLinSol_Lanewise(y, A, context())); }

Values Harness::get(N_Vector v, Index n) const {
  Values values(N_VGetLength(v));
  device_.copy(values.data(), data_of(v), values.size() * sizeof(double));
  return rearranged(values, std::ssize(values) / n);
}

void Harness::set(N_Vector v, Index n, const Values& values) const {
  device_.copy(data_of(v), rearranged(values, n).data(), values.size() * sizeof(double));
}

Values Harness::get(SUNMatrix A) const {
  Values values(SUNMatrix_Lanewise_NumLanes(A) * SUNMatrix_Lanewise_LaneEntries(A));
  ok(SUNMatrix_Lanewise_CopyFromDevice(A, values.data()));
  return rearranged(values, SUNMatrix_Lanewise_NumLanes(A));
}

void Harness::set(SUNMatrix A, const Values& values) const {
  ok(SUNMatrix_Lanewise_CopyToDevice(A, rearranged(values, SUNMatrix_Lanewise_LaneEntries(A)).data()));
}

}  // namespace lanewise::sundials::testing

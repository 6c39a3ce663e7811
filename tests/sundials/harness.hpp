// Runs a test on each device and layout. Tests see all data on the host, lane after lane.
#pragma once

#include <lanewise/sundials.hpp>

#include <gtest/gtest.h>

#include <memory>
#include <ostream>
#include <string_view>
#include <vector>

#include "support/counting_allocator.hpp"

namespace lanewise::sundials::testing {

using Values = std::vector<double>;

struct Place {
  const char* name;
  int threads;  ///< 0 for the GPU.
  lanewise_layout layout;
  bool deferred;
};

inline std::ostream& operator<<(std::ostream& out, const Place& place) { return out << place.name; }

inline constexpr Place kPlaces[] = {
    {"cpu_contiguous", 1, LANEWISE_CONTIGUOUS, false},
    {"cpu_interleaved_deferred", 2, LANEWISE_INTERLEAVED, true},
    {"gpu_contiguous", 0, LANEWISE_CONTIGUOUS, false},
    {"gpu_interleaved_deferred", 0, LANEWISE_INTERLEAVED, true},
};

#define LANEWISE_IN_EVERY_PLACE(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(kPlaces), ::testing::PrintToStringParamName())

/// An integrator, with the function that frees it.
template <void Free(void**)>
struct Integrator {
  explicit Integrator(void* made) : memory(made) {}
  Integrator(const Integrator&) = delete;
  Integrator& operator=(const Integrator&) = delete;
  ~Integrator() { Free(&memory); }
  operator void*() const { return memory; }

  void* memory;
};

/// Throws, with lanewise_last_error, if a call to SUNDIALS or to us reports a failure.
void ok(int status);

Values random_values(Index count, unsigned seed);

/// Each value within `relative*|expected| + absolute`.
::testing::AssertionResult near(const Values& got, const Values& expected, double relative, double absolute);

/// For a call that failed, whose reason holds these words.
::testing::AssertionResult refused(bool failed, std::string_view words);

class Harness : public ::testing::TestWithParam<Place> {
 public:
  /// These free what they make at the end of the test.
  N_Vector vector(Index n, const Values& values);
  SUNMatrix matrix(Index lanes, Index n);
  SUNLinearSolver solver(N_Vector y, SUNMatrix A);
  N_Vector keep(N_Vector v);
  SUNMatrix keep(SUNMatrix A);
  SUNLinearSolver keep(SUNLinearSolver S);

  /// Ours, or a vector of SUNDIALS' own on the host.
  Values get(N_Vector v, Index n) const;
  void set(N_Vector v, Index n, const Values& values) const;
  Values get(SUNMatrix A) const;
  void set(SUNMatrix A, const Values& values) const;

  [[nodiscard]] SUNContext context() const { return context_.get(); }
  [[nodiscard]] lanewise_device handle() const { return handle_.get(); }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] static lanewise_layout layout() { return GetParam().layout; }
  [[nodiscard]] support::CountingAllocator& memory() const { return *memory_; }

 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  Device device_ = Device::cpu();
  std::shared_ptr<support::CountingAllocator> memory_;
  Owned<SUNContext> context_;
  Owned<lanewise_device> handle_;
  std::vector<Owned<N_Vector>> vectors_;
  std::vector<Owned<SUNMatrix>> matrices_;
  std::vector<Owned<SUNLinearSolver>> solvers_;
};

}  // namespace lanewise::sundials::testing

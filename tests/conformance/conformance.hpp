// The fixture of the conformance suite, which runs every case on every backend of every device.
#pragma once

#include <lanewise/lanewise.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "support/systems.hpp"

namespace lanewise::conformance {

using support::Systems;

struct Target {
  bool gpu;
  std::string backend;
};

std::ostream& operator<<(std::ostream& out, const Target& target);

/// "auto" and each named backend, for the CPU and the GPU. Without a GPU, its "auto" stands for them all.
std::vector<Target> targets();

#define LANEWISE_ON_EVERY_BACKEND(Suite)                                   \
  INSTANTIATE_TEST_SUITE_P(Backend, Suite, ::testing::ValuesIn(targets()), \
                           ::testing::PrintToStringParamName())

#define LANEWISE_ON_BOTH_DEVICES(Suite, backend)                                                             \
  INSTANTIATE_TEST_SUITE_P(Backend, Suite, ::testing::Values(Target{false, backend}, Target{true, backend}), \
                           ::testing::PrintToStringParamName())

/// What the manual's table of backends promises. Nothing in it comes from the library.
struct Promise {
  Index largest_n = std::numeric_limits<int>::max();
  bool diagonal_first = false;
  bool single = false;
  bool complex = false;
};

/// For a backend by name, with scalars of so many bytes.
Promise promise_of(const std::string& backend, std::size_t scalar_bytes = sizeof(double));

using Rows = std::initializer_list<std::initializer_list<double>>;

/// Lanes written by rows, and their right-hand sides.
Systems<double> from_rows(std::initializer_list<Rows> lanes, std::vector<double> b);

/// A small system that needs pivoting: G*(1, 2, 3) = (7, 6, 10).
inline const Rows kG = {{0, 2, 1}, {4, 1, 0}, {1, 0, 3}};

inline auto near(const std::vector<double>& expected) {
  return ::testing::Pointwise(::testing::NanSensitiveDoubleNear(1e-13), expected);
}

template <class Exception = UsageError>
auto refuses(const std::string& text) {
  return ::testing::ThrowsMessage<Exception>(::testing::HasSubstr(text));
}

template <class T>
struct Solution {
  std::vector<T> x;
  Report report;
  std::vector<LaneStatus> status;
};

/// Every good lane's backward error is at most `tolerance`; the default is a few times n*epsilon.
/// Every failed lane is all NaN.
template <class T>
::testing::AssertionResult solves(const Systems<T>& systems, const Solution<T>& solution,
                                  bool transposed = false, double tolerance = 0);

/// As solves(), and no lane failed.
template <class T>
::testing::AssertionResult solves_all(const Systems<T>& systems, const Solution<T>& solution,
                                      bool transposed = false, double tolerance = 0);

class Conformance : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override;

  [[nodiscard]] static Device device() { return GetParam().gpu ? Device::cuda() : Device::cpu(2); }

  template <class T = double>
  [[nodiscard]] static std::unique_ptr<LinearSolver<T>> solver(Options options = {}, Device on = device()) {
    options.backend = GetParam().backend;
    return make_solver<T>(std::move(on), std::move(options));
  }

  /// Whether the backend works lane by lane, so that huge batches would take minutes.
  [[nodiscard]] static bool loops_over_lanes() {
    return GetParam().backend.find("cusolver") != std::string::npos;
  }

  /// That of the backend under test, or of the one that "auto" picks for this shape.
  template <class T = double>
  [[nodiscard]] static Promise promise(Index n, Index lanes, const Options& options = {}) {
    const std::string& name = GetParam().backend;
    return promise_of(name == "auto" ? solver<T>(options)->describe(Sparsity::dense(n), lanes).backend : name,
                      sizeof(T));
  }

  /// Those of `sizes` that the backend is promised to take.
  template <class T = double>
  [[nodiscard]] static std::vector<Index> supported(std::vector<Index> sizes) {
    std::erase_if(sizes, [largest = promise_of(GetParam().backend, sizeof(T)).largest_n](Index n) {
      return n > largest;
    });
    return sizes;
  }

  /// One or two sizes for each kernel variant that the backend has.
  template <class T = double>
  [[nodiscard]] static std::vector<Index> sample_sizes() {
    return supported<T>({1, 3, 8, 13, 22, 32, 33, 54, 70, 101, 140, 190});
  }

  /// Enough lanes to leave a warp or SIMD pack ragged, and few where n is large.
  [[nodiscard]] static Index ragged_lanes(Index n) {
    return n > 64 || loops_over_lanes() ? 3 : n > 16 ? 19 : 67;
  }

  template <class T>
  [[nodiscard]] static Buffer<T> upload(const std::vector<T>& values) {
    return {device(), std::span(values)};
  }

  /// Solves contiguous right-hand sides with a solver that is already factored.
  template <class T>
  static Solution<T> finish(LinearSolver<T>& factored, const Systems<T>& systems, bool transposed = false);

  /// Factors and solves contiguous systems with a new solver.
  template <class T>
  static Solution<T> run(const Systems<T>& systems, const Options& options = {}, bool transposed = false);
};

}  // namespace lanewise::conformance

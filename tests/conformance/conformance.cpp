#include "conformance.hpp"

#if LANEWISE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/architectures.hpp"
#include "support/gpu.hpp"
#include "support/oracle.hpp"

namespace lanewise::conformance {
namespace {

Index largest_shared_n([[maybe_unused]] std::size_t scalar_bytes) {
#if LANEWISE_WITH_CUDA
  int bytes = 0;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, Device::cuda().gpu());
  for (const support::Architecture& gpu : support::kArchitectures) {
    if (gpu.shared_kib << 10 == bytes) return scalar_bytes == 8 ? gpu.largest_double : gpu.largest_float;
  }
#endif
  ADD_FAILURE() << "the manual does not list this GPU's shared memory";
  return 0;
}

}  // namespace

Promise promise_of(const std::string& backend, std::size_t scalar_bytes) {
  if (backend == "simd") return {.largest_n = 160, .single = true};
  if (backend == "registers") return {.largest_n = 32, .single = true, .complex = true};
  if (backend == "shared")
    return {.largest_n = largest_shared_n(scalar_bytes), .diagonal_first = true, .single = true};
  if (backend == "blocked") return {.largest_n = 1024, .complex = true};
  return {.complex = backend == "auto" || backend == "eigen" || backend.starts_with("cusolver")};
}

std::ostream& operator<<(std::ostream& out, const Target& target) {
  std::string name = target.backend;
  std::ranges::replace(name, '+', '_');
  return out << (target.gpu ? "gpu_" : "cpu_") << name;
}

std::vector<Target> targets() {
  std::vector<Target> all{{false, "auto"}, {true, "auto"}};
  for (const auto& name : backend_names(Device::cpu())) all.push_back({false, name});
  if (const Device best = Device::best(); best.is_gpu()) {
    for (const auto& name : backend_names(best)) all.push_back({true, name});
  }
  return all;
}

Systems<double> from_rows(std::initializer_list<Rows> lanes, std::vector<double> b) {
  Systems<double> systems{.n = std::ssize(*lanes.begin()), .lanes = std::ssize(lanes), .b = std::move(b)};
  for (const Rows& rows : lanes) {
    for (Index column = 0; column < systems.n; ++column) {
      for (const auto& row : rows) systems.a.push_back(std::data(row)[column]);
    }
  }
  return systems;
}

template <class T>
::testing::AssertionResult solves(const Systems<T>& systems, const Solution<T>& solution, bool transposed,
                                  double tolerance) {
  const Index n = systems.n;
  if (tolerance == 0) tolerance = static_cast<double>(n + 4) * std::numeric_limits<T>::epsilon();
  for (Index vector = 0; vector < systems.vectors(); ++vector) {
    const Index lane = vector / (systems.vectors() / systems.lanes);
    const auto x = std::span(solution.x).subspan(vector * n, n);
    if (solution.status[lane].reason != Reason::none) {
      if (std::ranges::all_of(x, [](T value) { return std::isnan(value); })) continue;
      return ::testing::AssertionFailure() << "n = " << n << ": failed lane " << lane << " is not all NaN";
    }
    const auto b = std::span(systems.b).subspan(vector * n, n);
    const double error = support::backward_error(systems.matrix(lane), b, x, transposed);
    if (!(error <= tolerance)) {
      return ::testing::AssertionFailure() << "n = " << n << ", lane " << lane << ", vector " << vector
                                           << ": backward error " << error << " > " << tolerance;
    }
  }
  return ::testing::AssertionSuccess();
}

template <class T>
::testing::AssertionResult solves_all(const Systems<T>& systems, const Solution<T>& solution, bool transposed,
                                      double tolerance) {
  const Report& report = solution.report;
  if (report.ok()) return solves(systems, solution, transposed, tolerance);
  return ::testing::AssertionFailure() << "n = " << systems.n << ": lane " << report.first_lane << " is "
                                       << to_string(report.reason) << " at " << report.position;
}

void Conformance::SetUp() {
  if (GetParam().gpu) support::need_gpu();
}

template <class T>
Solution<T> Conformance::finish(LinearSolver<T>& factored, const Systems<T>& systems, bool transposed) {
  Buffer<T> x = upload(systems.b);
  const Batch<T> view = contiguous(x.data(), systems.vectors(), systems.n);
  if (transposed) {
    factored.solve_transposed_in_place(view);
  } else {
    factored.solve_in_place(view);
  }
  std::vector<LaneStatus> status(systems.lanes);
  device().copy(status.data(), factored.lane_status().data, status.size() * sizeof(LaneStatus));
  return {x.to_host(), factored.check(), status};
}

template <class T>
Solution<T> Conformance::run(const Systems<T>& systems, const Options& options, bool transposed) {
  const auto lu = solver<T>(options);
  const Buffer<T> a = upload(systems.a);
  lu->set_sparsity(Sparsity::dense(systems.n), systems.lanes);
  lu->set_linearisation(contiguous(a.data(), systems.lanes, systems.n * systems.n));
  return finish(*lu, systems, transposed);
}

#define LANEWISE_INSTANTIATE(T)                                                                        \
  template ::testing::AssertionResult solves(const Systems<T>&, const Solution<T>&, bool, double);     \
  template ::testing::AssertionResult solves_all(const Systems<T>&, const Solution<T>&, bool, double); \
  template Solution<T> Conformance::finish(LinearSolver<T>&, const Systems<T>&, bool);                 \
  template Solution<T> Conformance::run(const Systems<T>&, const Options&, bool);
LANEWISE_INSTANTIATE(float)
LANEWISE_INSTANTIATE(double)

}  // namespace lanewise::conformance

// The solvers that are timed against each other. All work on the default stream.
#pragma once

#include <lanewise/solver.hpp>

#include <memory>
#include <vector>

#include "workload.hpp"

namespace lanewise::bench {

class Contestant {
 public:
  virtual ~Contestant() = default;

  /// Not timed. Peers factor in place, and get their fresh copy of the matrices for free.
  virtual void prepare() {}
  virtual void factor() = 0;
  virtual void solve() = 0;
};

using ContestantPtr = std::unique_ptr<Contestant>;

/// The pointers to each lane that batched routines want.
template <class T>
Buffer<T*> lane_pointers(T* first, Index lanes, Index stride) {
  std::vector<T*> each(lanes);
  for (Index lane = 0; lane < lanes; ++lane) each[lane] = first + lane * stride;
  return {Device::cuda(), each};
}

/// Each takes the first `b.lanes / per_lane` lanes of the workload. Peers take only contiguous vectors.
struct Task {
  const Workload& workload;
  Batch<double> b;
  Index per_lane = 1;

  [[nodiscard]] Index lanes() const { return b.lanes / per_lane; }
};

ContestantPtr make_lanewise(const Sparsity& sparsity, Batch<const double> a, Batch<double> b,
                            const Options& options);
ContestantPtr make_lanewise(const Task& task, const Options& options);
ContestantPtr make_cublas(const Task& task);
ContestantPtr make_cusolver_loop(const Task& task);

/// The library that the environment variable MAGMA_LIB names, or null.
const char* magma_path();
std::string magma_version();
ContestantPtr make_magma(const Task& task);

}  // namespace lanewise::bench

#include "dense/lu/cuda/choose.hpp"

#include <algorithm>
#include <iterator>

#include "dense/lu/cuda/backends.hpp"

namespace lanewise::detail::cuda {
namespace {

/// For sizes above the previous `up_to_n`, `backend` is the fastest from this many lanes on.
struct Crossover {
  Index up_to_n;
  Index from_lanes;
  std::string_view backend;
};

constexpr Crossover kCrossovers[] = {
#include "dense/lu/cuda/crossovers.inc"
};

}  // namespace

std::string_view choose(const Problem& problem, const Hardware& hardware) {
  const Index n = std::min(problem.n, std::rbegin(kCrossovers)->up_to_n);
  const Crossover* row = std::ranges::lower_bound(kCrossovers, n, {}, &Crossover::up_to_n);
  while (row + 1 != std::end(kCrossovers) && row[1].up_to_n == row->up_to_n &&
         row[1].from_lanes <= problem.lanes) {
    ++row;
  }
  // Complex lanes follow the real ones as far as they have the backends.
  if (problem.is_complex && row->backend == "shared") return "blocked";
  if (problem.is_complex && row->backend.starts_with("cublas")) return "cusolver+cublas";
  // The table comes from a GPU that may have more shared memory than this one.
  const auto largest_shared = problem.scalar_bytes == 8 ? largest_shared_n<double> : largest_shared_n<float>;
  return row->backend == "shared" && n > largest_shared(hardware) ? "blocked" : row->backend;
}

}  // namespace lanewise::detail::cuda

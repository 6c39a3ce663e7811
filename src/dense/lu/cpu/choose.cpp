#include "dense/lu/cpu/choose.hpp"

#include <algorithm>
#include <iterator>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::cpu {
namespace {

/// For sizes above the previous `up_to_n`, "simd" takes as long over one pack, full or not, as "tiled" takes
/// over so many lanes. Each is `pack_cost` from `lanewise_cpu_bench --benchmark_filter=crossover`.
struct Crossover {
  Index up_to_n;
  double in_double;
  double in_float;
};

// clang-format off
constexpr Crossover kCrossovers[] = {
  {  4, 3.5,  4.5},
  {  6, 2.8,  3.5},
  {  8, 1.7,  2.1},
  { 15, 2.4,  3.5},
  { 26, 2.1,  3.1},
  { 42, 3.2,  4.7},
  { 66, 4.2,  6.2},
  { 90, 5.3,  8.3},
  {128, 6.9, 11.2},
};
// clang-format on

/// The lanes in the widest pack. Narrower vectors make "simd" smaller, and pay from fewer lanes.
Index pack_width(const Problem& problem) { return kCacheLine / static_cast<Index>(problem.scalar_bytes); }

bool packs_are_faster(const Problem& problem, int threads) {
  const Crossover* row = std::ranges::lower_bound(kCrossovers, problem.n, {}, &Crossover::up_to_n);
  if (row == std::end(kCrossovers)) return false;
  const auto per_thread = [&](Index pieces) {
    return static_cast<double>(
        ceil_div<Index>(pieces, useful_threads(threads, problem.n, problem.lanes, pieces)));
  };
  const double pack_cost = problem.scalar_bytes == sizeof(double) ? row->in_double : row->in_float;
  return per_thread(ceil_div(problem.lanes, pack_width(problem))) * pack_cost < per_thread(problem.lanes);
}

/// Beyond the factors, "simd" holds the spare places of its last pack, and a pack for each thread to work in.
/// Those may add a tenth, and an amount that no program will notice.
bool packs_are_lean(const Problem& problem, int threads) {
  constexpr Index kUnnoticedBytes = 240 << 10;
  const Index n = problem.n;
  const Index packs = ceil_div(problem.lanes, pack_width(problem));
  const Index entry_bytes =
      problem.factors == Precision::single ? 4 : static_cast<Index>(problem.scalar_bytes);
  const Index spare = (packs * pack_width(problem) - problem.lanes) * n * n * entry_bytes;
  const Index workspaces =
      useful_threads(threads, problem.n, problem.lanes, packs) * (n + 3) * n * kCacheLine;
  return spare + workspaces <= problem.lanes * n * n * entry_bytes / 10 + kUnnoticedBytes;
}

}  // namespace

std::string_view choose(const Problem& problem, const Hardware& hardware) {
  if (problem.is_complex) return "eigen";
  return packs_are_faster(problem, hardware.threads) && packs_are_lean(problem, hardware.threads) ? "simd"
                                                                                                  : "tiled";
}

}  // namespace lanewise::detail::cpu

#include "dense/spectrum/cuda/on_chip.hpp"

#include "dense/spectrum/tridiagonal.hpp"
#include "runtime/cuda/interleaved.cuh"

namespace lanewise::detail::cuda {
namespace {

constexpr Index kLargestN = 64;

template <class T, int Threads, int Rows>
using Solver = dense::TridiagonalQl<InterleavedTeam<Threads>, T, Rows, InterleavedTeam<Threads>::kLanes>;

// Mapping: a team of Threads per lane, and several teams a warp. A thread updates whole rows or columns.
// Layout:  reads one triangle at any strides. The matrix turns into its vectors in shared memory.
// Limit:   the latency of the rotations, each of which needs the one before.
template <class T, int Threads, int Rows>
__global__ void __launch_bounds__(4 * kWarp)
    spectrum_kernel(Index first_block, const __grid_constant__ Spectra<T> s) {
  using R = RealOf<T>;
  const InterleavedTeam<Threads> team(first_block, s.values.lanes);
  if (team.pack * team.kLanes >= s.values.lanes) return;
  const auto n = static_cast<int>(s.values.entries);
  T* const of_warp =
      dynamic_shared<T>() + warp_in_block() * team.kLanes * Solver<T, Threads, Rows>::storage_entries(n);
  const Solver<T, Threads, Rows> solver(team, n, of_warp + team.place);

  R largest = 0;
  int not_finite = n;
  solver.each(0, [&](int i) {
#pragma unroll 4
    for (int j = 0; j <= i; ++j) {
      const T entry = solver.at(i, j) = s.a(team.lane, i, j);
      dense::include(largest, entry);
      if (!is_finite(entry)) not_finite = min(not_finite, s.a.reads_upper ? i : j);
    }
  });
  not_finite = least(team, not_finite);
  const R unit = dense::unit_near(greatest(team, largest));
  const R per_unit = 1 / unit;
  solver.each(0, [&](int i) {
    for (int j = 0; j <= i; ++j) {
      const T entry = not_finite < n ? T(0) : solver.at(i, j) * per_unit;
      solver.at(j, i) = conjugate(entry);
      solver.at(i, j) = entry;
    }
  });
  team.sync();

  const bool converged = solver.decompose(s.vectors.cols > 0);
  const auto value = [&](int k) { return solver.value(solver.column_of(k)) * unit; };
  int overflowed = n;
  solver.each(0, [&](int k) { overflowed = is_finite(value(k)) ? overflowed : min(overflowed, k); });
  overflowed = least(team, overflowed);
  const LaneStatus outcome = not_finite < n   ? dense::failure(Reason::not_finite, not_finite)
                             : !converged     ? dense::failure(Reason::not_converged, -1)
                             : overflowed < n ? dense::failure(Reason::not_finite, overflowed)
                                              : LaneStatus{};
  if (!team.has_lane) return;
  if (team.rank() == 0) s.status[team.lane] = outcome;
  const bool good = outcome.reason == Reason::none;
  solver.each(0, [&](int i) {
    s.values(team.lane, i) = good ? value(i) : not_a_number<R>();
    for (int j = 0; j < s.vectors.cols; ++j)
      s.vectors(team.lane, i, j) = good ? solver.at(i, solver.column_of(j)) : not_a_number<T>();
  });
}

template <class T, int Threads, int Rows>
void launch_teams(const Device& device, const Spectra<T>& spectra) {
  constexpr int kLanes = InterleavedTeam<Threads>::kLanes;
  const int entries = Solver<T, Threads, Rows>::storage_entries(static_cast<int>(spectra.values.entries));
  launch(spectrum_kernel<T, Threads, Rows>,
         interleaved_grid(spectra.values.lanes, kLanes, sizeof(T) * kLanes * entries), device.stream(),
         spectra);
}

}  // namespace

template <class T>
bool spectrum_fits_on_chip(Index n, std::size_t shared_per_block) {
  return n <= kLargestN &&
         sizeof(T) * Solver<T, kWarp, 2>::storage_entries(static_cast<int>(n)) <= shared_per_block;
}

template <class T>
void decompose_on_chip(const Device& device, const Spectra<T>& spectra) {
  const Index n = spectra.values.entries;
  if (n <= 4) return launch_teams<T, 1, 4>(device, spectra);
  if (n <= 12) return launch_teams<T, 4, 3>(device, spectra);
  if (n <= 24) return launch_teams<T, 8, 3>(device, spectra);
  if (n <= 32) return launch_teams<T, 16, 2>(device, spectra);
  launch_teams<T, kWarp, 2>(device, spectra);
}

#define LANEWISE_INSTANTIATE(T)                               \
  template bool spectrum_fits_on_chip<T>(Index, std::size_t); \
  template void decompose_on_chip(const Device&, const Spectra<T>&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

#include "solve.hpp"

#include <algorithm>
#include <complex>
#include <exception>

#include "copies.hpp"

namespace lanewise::python {
namespace {

/// One piece's factors are overwritten by the next one's, so on the CPU they never leave the cache.
template <class T>
void solve_in_pieces(const Device& device, const Systems<T>& systems, Index begin, Index end) {
  const Index n = systems.a.rows;
  const Index each = systems.b.rows;
  const Index fit = (device.is_gpu() ? Index{256} << 20 : Index{128} << 10) / (n * n * Index{sizeof(T)});
  const Index piece =
      std::min(end - begin, n > 160 ? std::max<Index>(fit, 1) : std::max<Index>(fit / 16, 1) * 16);
  const auto solver = make_solver<T>(device);
  solver->set_sparsity(Sparsity::dense(n), piece);
  for (Index first = begin; first < end; first += piece) {
    const Index lanes = std::min(piece, end - first);
    T* const x = systems.x + first * each * n;
    solver->set_active_lanes(lanes);
    solver->factor(systems.a.slice(first, lanes));
    copy_matrices(device, systems.b.slice(first, lanes), x);
    solver->solve(contiguous(x, lanes * each, n));
    if (systems.reasons) copy_reasons(device, solver->lane_status(), systems.reasons + first);
  }
}

}  // namespace

template <class T>
void solve(const Device& device, const Systems<T>& systems) {
  const Index lanes = systems.a.lanes;
  if constexpr (LANEWISE_WITH_CUDA) {
    // One team takes all of a lane's right-hand sides in turn.
    const bool has_few_each = systems.b.rows <= std::max<Index>(64, lanes / 16);
    if (device.is_gpu() && has_few_each && solve_in_one_kernel(device, systems)) return;
  }
  constexpr Index kEntriesWorthAThread = 32'768;
  const Index entries = lanes * systems.a.rows * (systems.a.rows + systems.b.rows);
  const auto threads =
      static_cast<int>(std::min({Index{device.threads()}, lanes, entries / kEntriesWorthAThread}));
  if (threads <= 1) return solve_in_pieces(device, systems, 0, lanes);

  std::exception_ptr thrown;
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    try {
      solve_in_pieces(Device::cpu(), systems, lanes * thread / threads, lanes * (thread + 1) / threads);
    } catch (...) {
#pragma omp critical
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

template void solve(const Device&, const Systems<float>&);
template void solve(const Device&, const Systems<double>&);
template void solve(const Device&, const Systems<std::complex<float>>&);
template void solve(const Device&, const Systems<std::complex<double>>&);

}  // namespace lanewise::python

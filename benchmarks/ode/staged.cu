// The air column under the staged driver, with callbacks as a CFD code would write them: a thread for each
// lane.
#include "contestant.hpp"
#include "models.hpp"

namespace lanewise::bench {
namespace {

using Air = WithJacobian<3>;
using Slots = ode::detail::Slots<Air::states>;

template <bool Jacobian>
LANEWISE_ANYWHERE void evaluate(const ode::Points<double>& at, const Batch<const double>& parameters,
                                const Batch<double>& out, Index k) {
  static constexpr Slots kSlots(ode::detail::constant_pattern<Air>());
  constexpr int kCount = Jacobian ? kSlots.count : Air::states;
  double values[kCount] = {};
  const double* const p = &parameters(at.lanes[k], 0);
  if constexpr (Jacobian) {
    ode::detail::SlottedMatrix<double, Air::states> matrix{kSlots, values};
    Air::jacobian(at.t[k], &at.y(k, 0), p, matrix);
  } else {
    Air::slope(at.t[k], &at.y(k, 0), p, values);
  }
  double* const to = &out(k, 0);
  LANEWISE_UNROLL_ALL
  for (int i = 0; i < kCount; ++i) to[i] = values[i];
}

#ifdef __CUDACC__
// Mapping: a thread per lane in flight.
// Layout:  lane after lane.
// Limit:   the L1 cache, since neighbouring threads read different lines.
template <bool Jacobian>
__global__ void evaluate_kernel(ode::Points<double> at, Batch<const double> parameters, Batch<double> out) {
  const Index k = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < at.count) evaluate<Jacobian>(at, parameters, out, k);
}
#endif

template <bool Jacobian>
ode::StagedModel<double>::Callback callback([[maybe_unused]] bool on_gpu,
                                            const Batch<const double>& parameters) {
  return [=](const ode::Points<double>& at, Batch<double> out) {
#ifdef __CUDACC__
    if (on_gpu)
      return evaluate_kernel<Jacobian><<<(at.count + 63) / 64, 64, 0, at.stream>>>(at, parameters, out);
#endif
    for (Index k = 0; k < at.count; ++k) evaluate<Jacobian>(at, parameters, out, k);
  };
}

Sparsity sparsity() {
  constexpr auto kPattern = ode::detail::constant_pattern<Air>();
  std::vector<int> starts{0};
  std::vector<int> columns;
  for (int i = 0; i < Air::states; ++i) {
    for (int j = 0; j < Air::states; ++j) {
      if (kPattern.has(i, j)) columns.push_back(j);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return Sparsity::csr(Air::states, starts, columns);
}

}  // namespace

Timed column_staged(const Device& device, const ode::Options& options, const Advance& advance) {
  const ode::StagedModel<double> model{.sparsity = sparsity(),
                                       .slope = callback<false>(device.is_gpu(), advance.parameters),
                                       .jacobian = callback<true>(device.is_gpu(), advance.parameters),
                                       .autonomous = true};
  ode::StagedIntegrator<double> integrator(device, advance.y.lanes, model, options);
  return time_advance(integrator, [&] { integrator.advance(advance.y, 0.0, advance.end); });
}

}  // namespace lanewise::bench

// The Newton cycle of sparse lanes. Names are sparse/mechanism/lanes/contestant.
#include <algorithm>
#include <array>
#include <chrono>

#include "core/message.hpp"
#include "report.hpp"
#include "sparse_peers.hpp"
#include "support/kinetics.hpp"

namespace lanewise::bench {
namespace {

using detail::message;

ContestantPtr make_ours(const SparseTask& task) {
  return make_lanewise(task.few.sparsity(), contiguous(task.a, task.lanes, task.few.entries()),
                       contiguous(task.x, task.lanes, task.few.n), {});
}

/// Renumbers the unknowns, as the user of a solver without an ordering of its own would have.
void reorder(support::SparseKinetics& set, const std::vector<int>& order) {
  const support::SparseKinetics old = set;
  support::SparseSystems& systems = set.newton;
  std::vector<int> place(systems.n);
  for (int k = 0; k < systems.n; ++k) place[order[k]] = k;
  std::vector<std::array<int, 3>> entries;  // The new row and column, and the old entry.
  for (int row = 0; row < systems.n; ++row) {
    for (int k = old.newton.starts[row]; k < old.newton.starts[row + 1]; ++k) {
      entries.push_back({place[row], place[old.newton.columns[k]], k});
    }
  }
  std::ranges::sort(entries);
  for (int k = 0; const auto [row, column, source] : entries) {
    for (Index lane = 0; lane < systems.lanes; ++lane)
      systems.a[lane * systems.entries() + k] = old.newton.matrix(lane)[source];
    systems.columns[k] = column;
    systems.starts[row + 1] = ++k;
  }
  for (Index k = 0; k < std::ssize(systems.b); ++k) {
    const Index source = k - k % systems.n + order[k % systems.n];
    systems.b[k] = old.newton.b[source];
    set.weights[k] = old.weights[source];
  }
}

/// `error` is the forward error in the integrator's weights. `analysis_ms` includes the first factorisation.
void run(benchmark::State& state, const std::string& mechanism, Index factor_entries, Index lanes,
         decltype(&make_ours) make) {
  support::SparseKinetics set = support::load_sparse_kinetics(mechanism);
  if (make == make_cusolver_qr) reorder(set, klu_order(set.newton));
  const support::SparseSystems& few = set.newton;
  const Device gpu = Device::cuda();
  Buffer<double> a = support::tile(gpu, few.a, lanes * few.entries());
  Buffer<double> x = support::tile(gpu, few.b, lanes * few.n);

  const auto began = std::chrono::steady_clock::now();
  const ContestantPtr contestant = make({few, lanes, a.data(), x.data()});
  contestant->factor();
  gpu.synchronize();
  const std::chrono::duration<double, std::milli> analysis = std::chrono::steady_clock::now() - began;

  contestant->solve();
  const std::vector<double> solutions = x.to_host();
  double worst = 0;
  for (const Index lane : {Index{0}, lanes / 3, lanes - 1}) {
    const Index own = lane % few.lanes;
    worst =
        std::max(worst, support::forward_error(few, own, std::span(solutions).subspan(lane * few.n, few.n),
                                               std::span(set.weights).subspan(own * few.n, few.n)));
  }
  // QR is not indifferent to the scale of the rows, so it is only held to what Newton's method needs.
  if (worst > (make == make_cusolver_qr ? 1e-2 : 1e-9)) throw Error(message("wrong answer: error ", worst));

  time_contestant(state, *contestant, lanes);
  const Index numbers = few.entries() + factor_entries + kSolvesPerCycle * (factor_entries + 2 * few.n);
  state.counters["floor"] = 8e9 * static_cast<double>(numbers) / peaks().bytes_per_second;
  state.counters["error"] = worst;
  state.counters["analysis_ms"] = analysis.count();
}

struct Set {
  const char* name;
  Index lanes;
  Index factor_entries;  ///< For the floor: of L + U in a Markowitz order.
};

[[maybe_unused]] const bool kAdded = [] {
  for (const Set& set :
       {Set{"dodecane", 16'384, 4543}, {"dodecane_sparse", 32'768, 2767}, {"hexane_sparse", 4096, 51'865}}) {
    for (const auto& entry : {std::pair{"lanewise", &make_ours},
                              {"cusolver_rf", &make_cusolver_rf},
                              {"cusolver_qr", &make_cusolver_qr}}) {
      if (entry.second == make_cusolver_rf && !cusolver_rf_works()) continue;
      // QR's fill leaves room, and time, for fewer lanes.
      const Index lanes = entry.second == make_cusolver_qr ? set.lanes / 32 : set.lanes;
      add_case(message("sparse/", set.name, '/', lanes, '/', entry.first), [=](benchmark::State& state) {
        run(state, set.name, set.factor_entries, lanes, entry.second);
      });
    }
  }
  return true;
}();

}  // namespace
}  // namespace lanewise::bench

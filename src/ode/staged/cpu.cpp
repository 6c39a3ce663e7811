#include "core/scalars.hpp"
#include "ode/staged/driver.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::ode::detail {
namespace {

template <class T>
struct CpuPasses {
  const Stage<T>& stage;
  const Job<T>& job;
  const Device& device;

  template <class Phase>
  void run(Index live, const Phase& phase) const {
    constexpr Index kEntriesPerThread = 1024;  // Fewer would not pay for waking it.
    const auto threads =
        static_cast<int>(std::clamp<Index>(live * job.n / kEntriesPerThread, 1, device.threads()));
    cpu::for_each_quiet_share(threads, live, [&](int /*share*/, Index begin, Index end) {
      for (Index place = begin; place < end; ++place)
        Place<T, OneThread>(stage.workspace, job, place, {}).run(phase);
    });
  }

  template <class Test>
  [[nodiscard]] bool any(Index live, const Test& test) const {
    return std::any_of(stage.workspace.controls, stage.workspace.controls + live, test);
  }
};

}  // namespace

template <class T>
void run_staged_on_cpu(const Stage<T>& stage, const Job<T>& job, const Device& device, Host& host) {
  StagedDriver<T, CpuPasses<T>>(stage, job, device).integrate_all(host);
}

#define LANEWISE_INSTANTIATE(T) \
  template void run_staged_on_cpu(const Stage<T>&, const Job<T>&, const Device&, Host&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail

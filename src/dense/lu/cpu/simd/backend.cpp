// LU across lanes: holds the memory, and shares the packs out among threads. The kernels are in simd/.
#include "dense/lu/cpu/backends.hpp"
#include "dense/lu/cpu/simd/kernels.hpp"
#include "dense/lu/cpu/sweep.hpp"
#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::cpu {
namespace {

template <class T>
class SimdLu final : public Backend<T> {
 public:
  SimdLu(const Device& device, const Problem& problem)
      : kernels_(pack_kernels_for<T>(problem)),
        factors_{.n = problem.n, .lanes = problem.lanes},
        packs_(ceil_div(problem.lanes, kernels_.width)),
        threads_(useful_threads(device.threads(), problem.n, problem.lanes, packs_)),
        sweep_(kernels_.entry_bytes) {}

  void reserve(Arena& arena) override {
    workspaces_ = take_aligned<std::byte>(arena, threads_ * workspace_stride());
    factors_.entries = take_aligned<std::byte>(arena, packs_ * kernels_.entry_bytes);
    factors_.pivots = arena.take<std::uint8_t>(packs_ * kernels_.pivot_bytes);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    factors_.lanes = a.lanes;
    packs_ = ceil_div(a.lanes, kernels_.width);
    threads_ = useful_threads(device.threads(), factors_.n, a.lanes, packs_);
    sweep_.restart();
    for_each_share(threads_, packs_, [&](int share, Index begin, Index end) {
      kernels_.factor(factors_, a, status, begin, end, workspaces_ + share * workspace_stride());
    });
  }

  void solve(const Device& /*device*/, const RightHandSides<T>& b) override {
    sweep_.turn();
    for_each_share(threads_, packs_, [&](int share, Index begin, Index end) {
      sweep_.for_each_run(begin, end, [&](Index first, Index last) {
        kernels_.solve(factors_, b, first, last, workspaces_ + share * workspace_stride());
      });
    });
  }

 private:
  [[nodiscard]] Index workspace_stride() const { return round_up(kernels_.workspace_bytes, kCacheLine); }

  PackKernels<T> kernels_;
  PackedFactors factors_;
  Index packs_;
  int threads_;
  Sweep sweep_;
  std::byte* workspaces_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_simd_lu(const Device& device, const Problem& problem) {
  return std::make_unique<SimdLu<T>>(device, problem);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_simd_lu(const Device&, const Problem&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cpu

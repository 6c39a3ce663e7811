// LU of one lane at a time: holds the memory, and shares the lanes out among threads.
#include "dense/lu/cpu/backends.hpp"
#include "dense/lu/cpu/sweep.hpp"
#include "dense/lu/cpu/tiled/kernels.hpp"
#include "dense/lu/cpu/tiled/small.hpp"
#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::cpu {
namespace {

template <class T>
class TiledLu final : public Backend<T> {
 public:
  TiledLu(const Device& device, const Problem& problem)
      : kernels_(with_small_kernels(lane_kernels_for<T>(problem.n), problem.n)),
        n_(problem.n),
        lanes_(problem.lanes),
        threads_(useful_threads(device.threads(), problem.n, problem.lanes, lanes_)),
        sweep_(n_ * n_ * sizeof(T)) {}

  void reserve(Arena& arena) override {
    factors_ = arena.take<T>(lanes_ * n_ * n_ + threads_ * kernels_.overhang);
    permutation_ = arena.take<int>(lanes_ * n_);
    pivots_ = arena.take<int>(threads_ * whole_lines<int>(n_));
    vectors_ = take_aligned<T>(arena, threads_ * whole_lines<T>(n_));
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    lanes_ = a.lanes;
    threads_ = useful_threads(device.threads(), n_, lanes_, lanes_);
    sweep_.restart();
    for_each_share(threads_, lanes_, [&](int share, Index begin, Index end) {
      for (Index lane = begin; lane < end; ++lane) {
        status[lane] = kernels_.factor(factors(share, lane), a, lane, pivots_ + share * whole_lines<int>(n_));
      }
    });
  }

  void solve(const Device& /*device*/, const RightHandSides<T>& b) override {
    sweep_.turn();
    for_each_share(threads_, lanes_, [&](int share, Index begin, Index end) {
      T* x = vectors_ + share * whole_lines<T>(n_);
      sweep_.for_each_run(begin, end, [&](Index first, Index last) {
        for (Index lane = first; lane < last; ++lane) kernels_.solve(factors(share, lane), b, lane, x);
      });
    });
  }

 private:
  /// Each thread's share of the lanes ends in an overhang.
  [[nodiscard]] LaneFactors<T> factors(int share, Index lane) const {
    return {n_, factors_ + lane * n_ * n_ + share * kernels_.overhang, permutation_ + lane * n_};
  }

  LaneKernels<T> kernels_;
  Index n_;
  Index lanes_;
  int threads_;
  Sweep sweep_;
  T* factors_ = nullptr;
  int* permutation_ = nullptr;
  int* pivots_ = nullptr;
  T* vectors_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_tiled_lu(const Device& device, const Problem& problem) {
  return std::make_unique<TiledLu<T>>(device, problem);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_tiled_lu(const Device&, const Problem&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cpu

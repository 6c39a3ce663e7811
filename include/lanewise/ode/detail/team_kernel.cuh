#pragma once

#include <lanewise/kernel/block_lu.cuh>
#include <lanewise/kernel/warp_lu.cuh>
#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/teams.cuh>

namespace lanewise::ode::detail {

template <class T, int N, bool InWarp = (N <= kWarp)>
struct TeamOf {
  using Lu = kernel::WarpLu<T, N>;
  using Threads = PartOfWarp;
  static constexpr int kBlockThreads = kWarp;
  __device__ __forceinline__ static Threads join(double* /*scratch*/) { return Threads(Lu::kThreadsPerLane); }
};

template <class T, int N>
struct TeamOf<T, N, false> {
  using Lu = kernel::BlockLu<T, N>;
  using Threads = WholeBlock<Lu::kThreadsPerLane>;
  static constexpr int kBlockThreads = Lu::kThreadsPerLane;
  __device__ __forceinline__ static Threads join(double* scratch) { return {scratch}; }
};

/// A team's shared memory.
template <class Model, class T>
struct TeamStorage {
  static constexpr int kN = Model::states;
  static constexpr int kIfMass = HasMass<Model> ? kN : 1;
  using Kind = TeamOf<T, kN>;
  static constexpr int kTeamsPerBlock = Kind::kBlockThreads / Kind::Lu::kThreadsPerLane;

  typename Kind::Lu::TempStorage lu;
  Control<T> control;
  Step<T> step;
  double of_warps[Kind::kBlockThreads / kWarp];
  T y[kN], u[kN], x[kN], c[kN], time_rate[kN], stages[(kMostStages - 1) * kN];
  T shift[kIfMass], move[kIfMass];
  T p[at_least_one(kParametersOf<Model>)];
  T g[at_least_one(3 * kEventsOf<Model>)];
};

template <class Model, class T, class Kind = TeamOf<T, Model::states>>
class TeamDriver : public FusedDriver<Model, T, typename Kind::Threads, ShapeOf<Model>> {
  using Base = FusedDriver<Model, T, typename Kind::Threads, ShapeOf<Model>>;
  using Lu = typename Kind::Lu;
  static constexpr int kN = Model::states;

  struct Dense {
    T* entries;
    __device__ __forceinline__ T& operator()(int row, int column) const { return entries[column * kN + row]; }
  };

 public:
  __device__ __forceinline__ TeamDriver(const typename Base::AllLanes& lanes, Lu& lu, T* jacobian)
      : Base(lanes), lu_(lu), jacobian_{jacobian} {}

  __device__ __forceinline__ void linearise() {
    const auto& l = this->l_;
    const Point<T> at{l.step.time, l.y, l.p};
    if constexpr (HasJacobian<Model>) {
      l.template up_to<kN * kN>([&](int k) { jacobian_.entries[k] = 0; });
      l.team.sync();
      if (l.team.rank() == 0) Model::jacobian(at.t, at.y, at.p, jacobian_);
    } else {
      l.rows([&](int j) {
        differentiate_by_states<Model, false>(
            at, [&](int k) { return k == j; },
            [&](int i, const Dual<T>& f) { jacobian_(i, j) = f.derivative; });
      });
    }
    if (l.depends_on_time && l.team.rank() == 0) differentiate_by_time<Model>(at, l.time_rate);
    l.team.sync();
    const T gamma = l.step.gamma;
    this->note(lu_.factor([&](int i, int j) { return newton_entry<Model>(i, j, gamma, jacobian_(i, j)); }));
  }

  __device__ __forceinline__ void solve() const {
    T x[Lu::kRowsPerThread];
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) x[r] = Lu::row(r) < kN ? this->l_.x[Lu::row(r)] : 0;
    lu_.solve(x);
#pragma unroll
    for (int r = 0; r < Lu::kRowsPerThread; ++r) {
      if (Lu::row(r) < kN) this->l_.x[Lu::row(r)] = x[r];
    }
  }

 private:
  Lu& lu_;
  Dense jacobian_;
};

// Mapping: part of a warp per lane up to n = 32, and a block beyond. A thread differentiates a column and
// updates
//          a row, but one thread evaluates the slope. A team that finishes takes the next lane from the
//          queue.
// Layout:  vectors are in shared memory, and the factors where WarpLu or BlockLu keeps them. The Jacobian
// passes
//          through `jacobians`, which has n*n entries for each team and stays in the L2 cache.
// Limit:   the latency of the slope and of the substitutions.
template <class Model, class T>
__global__ void __launch_bounds__(TeamOf<T, Model::states>::kBlockThreads)
    integrate_by_teams(const __grid_constant__ Job<T> job, T* jacobians, bool depends_on_time) {
  using Storage = TeamStorage<Model, T>;
  using Kind = typename Storage::Kind;
  if (job.is_second_run && job.counters->handed_over == 0) return;

  const int place = cuda::thread_in_block() / Kind::Lu::kThreadsPerLane;
  Storage& s = cuda::dynamic_shared<Storage>()[place];
  const auto team = Kind::join(s.of_warps);
  if (team.rank() == 0) s.control.mode = Mode::idle;
  team.sync();

  typename Kind::Lu lu(s.lu);
  const Vectors<T> vectors{s.y, s.u, s.x, s.c, s.time_rate, s.stages, s.shift, s.move, nullptr, s.p, s.g};
  T* const jacobian =
      jacobians + (Index{blockIdx.x} * Storage::kTeamsPerBlock + place) * Storage::kN * Storage::kN;
  TeamDriver<Model, T> driver({vectors, job, &s.control, s.step, team, depends_on_time}, lu, jacobian);
  integrate(driver, job, [] {});
}

}  // namespace lanewise::ode::detail

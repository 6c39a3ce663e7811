#pragma once

#include <lanewise/kernel/block_lu.cuh>
#include <lanewise/kernel/warp_lu.cuh>
#include <lanewise/ode/detail/fused.hpp>
#include <lanewise/ode/detail/program.hpp>

namespace lanewise::ode::detail {

template <class Model, class T>
inline constexpr int kTeamThreads = Model::states <= kWarp ? cuda::default_warp_team(Model::states, sizeof(T))
                                                           : cuda::default_block_threads(Model::states);
template <NeedsTeam Model, class T>
inline constexpr int kTeamThreads<Model, T> = Model::team_threads;

/// The shared memory that a model asks for.
template <class Model, class T>
struct TeamNeeds {
  struct ForSlope {};
  struct ForJacobian {};
};

template <IsSharedByTeam Model, class T>
struct TeamNeeds<Model, T> {
  using ForSlope = typename Model::template SlopeStorage<T>;
  using ForJacobian = typename Model::template JacobianStorage<T>;
};

template <class Model, class T, int Size = kTeamThreads<Model, T>, bool InWarp = (Model::states <= kWarp)>
struct TeamOf {
  using Lu = kernel::WarpLu<T, Model::states, Size>;
  using Threads = cuda::SubwarpTeam<Size>;
  static constexpr int kBlockThreads = kWarp;
  __device__ __forceinline__ static Threads join(double* /*of_warps*/) { return Threads(threadIdx.x); }
};

template <class Model, class T, int Size>
struct TeamOf<Model, T, Size, false> {
  using Lu = kernel::BlockLu<T, Model::states, Size>;
  using Threads = cuda::BlockTeam<Size>;
  static constexpr int kBlockThreads = Size;
  __device__ __forceinline__ static Threads join(double* of_warps) { return {of_warps}; }
};

/// A team's shared memory.
template <class Model, class T>
struct TeamStorage {
  static constexpr int kN = Model::states;
  static constexpr int kIfMass = HasMass<Model> ? kN : 1;
  using Kind = TeamOf<Model, T>;
  static constexpr int kTeamsPerBlock = Kind::kBlockThreads / Kind::Lu::kThreadsPerLane;
  static constexpr int kWorkspace = kN * kN;

  union {
    typename Kind::Lu::TempStorage lu;
    typename TeamNeeds<Model, T>::ForJacobian for_jacobian;  ///< The last step's factors are dead by then.
  };
  Control<T> control;
  Step<T> step;
  double of_warps[Kind::kBlockThreads / kWarp];
  T y[kN], u[kN], x[kN], c[kN], time_rate[kN], stages[(kMostStages - 1) * kN];
  T shift[kIfMass], move[kIfMass];
  T p[at_least_one(kParametersOf<Model>)];
  T g[at_least_one(3 * kEventsOf<Model>)];
  typename TeamNeeds<Model, T>::ForSlope for_slope;
};

template <class Model, class T, class Kind = TeamOf<Model, T>>
class TeamDriver : public FusedDriver<Model, T, typename Kind::Threads, ShapeOf<Model>> {
  using Base = FusedDriver<Model, T, typename Kind::Threads, ShapeOf<Model>>;
  using Lu = typename Kind::Lu;
  static constexpr int kN = Model::states;

  struct Dense {
    T* entries;
    __device__ __forceinline__ T& operator()(int row, int column) const { return entries[column * kN + row]; }
  };

 public:
  __device__ __forceinline__ TeamDriver(const typename Base::AllLanes& lanes, Lu& lu,
                                        TeamStorage<Model, T>& storage, T* workspace)
      : Base(lanes), lu_(lu), storage_(storage), jacobian_{workspace} {}

  __device__ __forceinline__ void slope() const {
    if constexpr (IsSharedByTeam<Model>) {
      const auto& l = this->l_;
      Model::team_slope(l.team, l.step.time, l.u, l.p, l.x, storage_.for_slope);
      l.team.sync();
    } else {
      Base::slope();
    }
  }

  __device__ __forceinline__ void linearise() {
    const auto& l = this->l_;
    const Point<T> at{l.step.time, l.y, l.p};
    if constexpr (IsSharedByTeam<Model>) {
      Model::team_jacobian(l.team, at.t, at.y, at.p, jacobian_, storage_.for_slope, storage_.for_jacobian);
    } else if constexpr (HasJacobian<Model>) {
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
  TeamStorage<Model, T>& storage_;
  Dense jacobian_;
};

// Mapping: part of a warp per lane up to n = 32, and a block beyond. A thread differentiates a column and
//          updates a row. One thread evaluates the slope, unless the model shares it out. A team that
//          finishes takes the next lane.
// Layout:  vectors are in shared memory, and the factors where WarpLu or BlockLu keeps them. The Jacobian
//          passes through the team's workspace, which stays in the L2 cache.
// Limit:   the latency of the slope and of the substitutions.
template <class Model, class T>
__device__ __forceinline__ void integrate_by_teams(const Job<T>& job, const TeamPlan<T>& plan) {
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
  const Index number = Index{blockIdx.x} * Storage::kTeamsPerBlock + place;
  TeamDriver<Model, T> driver({vectors, job, &s.control, s.step, team, plan.depends_on_time}, lu, s,
                              plan.workspace + number * Storage::kWorkspace);
  integrate(driver, job, [] {});
}

}  // namespace lanewise::ode::detail

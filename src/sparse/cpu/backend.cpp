// Sparse lanes on the CPU, in packs as wide as its vectors. The lanes of a pack share every index and branch.
// They are the compiler's vector types and not Highway's, because columns.hpp must also compile for the GPU.
#include <array>
#include <limits>
#include <utility>

#include "runtime/cpu/memory.hpp"
#include "runtime/cpu/parallel.hpp"
#include "sparse/backends.hpp"
#include "sparse/columns.hpp"
#include "sparse/cpu/fallback.hpp"

namespace lanewise::detail::sparse {
namespace {

template <class T, int Bytes>
struct PackOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};

// Flattening compiles the whole of `work`, columns.hpp included, for the instruction set.
#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f,avx512dq"), gnu::flatten]] void with_avx512(const Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
  work();
}

bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif

template <class Work>
[[gnu::flatten]] void with_baseline(const Work& work) {
  work();
}

template <class V, class Work>
void with_instructions_for(const Work& work) {
#ifdef __x86_64__
  if constexpr (sizeof(V) == 64) return with_avx512(work);
  if constexpr (sizeof(V) == 32) return with_avx2(work);
  if constexpr (sizeof(V) < 32) {
    // With fused multiply-adds, a lane alone gets the bits that it would get in a pack.
    if (has_avx2()) return with_avx2(work);
  }
#endif
  if constexpr (sizeof(V) < 32) with_baseline(work);
}

template <Factorisation F, class V>
class Packs final : public Backend<ScalarOf<V>> {
  using T = ScalarOf<V>;
  using PackColumns = Columns<F, OneThread, V>;
  static constexpr int kLanes = kWidth<V>;

 public:
  Packs(int threads, AnalysisPtr analysis, Index lanes)
      : analysis_(std::move(analysis)),
        layout_(view(analysis_->layout)),
        tolerances_(analysis_->tolerances<T>()),
        threads_(threads),
        lanes_(lanes),
        packs_(ceil_div<Index>(lanes, kLanes)),
        fallback_(*analysis_, threads, lanes, kLanes) {}

  void reserve(Arena& arena) override {
    factors_ = take_packs(arena, packs_ * layout_.slots);
    scratch_ = take_packs(arena, std::min<Index>(threads_, packs_) * scratch_size());
    fallback_.reserve(arena, reinterpret_cast<T*>(factors_));
  }

  void factor(const Device& /*device*/, const Matrices<T>& a, LaneStatus* status) override {
    lanes_ = a.lanes;
    packs_ = ceil_div<Index>(lanes_, kLanes);
    status_ = status;
    for_each_pack([&](PackColumns columns, Index first) { factor_pack(columns, first, a); });
    fallback_.factor(a, status);
  }

  void solve(const Device& /*device*/, const RightHandSides<T>& b) override {
    for_each_pack([&](PackColumns columns, Index first) {
      for (Index rhs = 0; rhs < b.per_lane; ++rhs) solve_pack(columns, first, rhs, b);
    });
    fallback_.solve(b);
  }

 private:
  /// Taken as scalars, because the next cache line may be less than a pack away.
  static V* take_packs(Arena& arena, Index count) {
    return reinterpret_cast<V*>(cpu::take_aligned<T>(arena, count * kLanes));
  }

  [[nodiscard]] Index scratch_size() const {
    return round_up<Index>(2 * layout_.n, cpu::kCacheLine / sizeof(V));
  }

  /// The last pack is padded with copies of the last lane.
  [[nodiscard]] Index lane_at(Index first, int c) const { return std::min(first + c, lanes_ - 1); }

  template <class Action>
  void for_each_pack(const Action& action) const {
    cpu::for_each_quiet_share(threads_, packs_, [&](int share, Index begin, Index end) {
      with_instructions_for<V>([&] {
        for (Index pack = begin; pack < end; ++pack) {
          action({{}, layout_, factors_ + pack * layout_.slots, scratch_ + share * scratch_size()},
                 pack * kLanes);
        }
      });
    });
  }

  void factor_pack(PackColumns& columns, Index first, const Matrices<T>& a) {
    const auto gather = [&](const MatrixView<T>& view, int entry) {
      return assemble<V>([&](int c) { return *view.address(lane_at(first, c), entry, 0); });
    };
    const V scale = assemble<V>([&](int c) { return a.scale(lane_at(first, c)); });
    const T diagonal = a.mass.data ? T(0) : a.diagonal;
    const Index given = analysis_->pattern.given;
    const auto read = [&](int p) {
      // Columns jump about in a lane, so walk through the next pack's entries meanwhile.
      if (p < given) {
        __builtin_prefetch(a.values.address(lane_at(first + kLanes, p % kLanes), p, 0), 0, 2);
      }
      const Source source = columns.layout.sources[p];
      V value = V{} + (source.on_diagonal() ? diagonal : T(0));
      if (source.entry() < 0) return value;
      if (a.mass.data) value = gather(a.mass, source.entry());
      return scale * gather(a.values, source.entry()) + value;
    };

    if constexpr (F == Factorisation::qr) columns.balance_rows(read);
    const Check<F, V> check = columns.factor(read, columns.x + layout_.n, tolerances_);
    for (int c = 0; c < kLanes; ++c) status_[lane_at(first, c)] = check.status(layout_, c, tolerances_);
  }

  void solve_pack(PackColumns& columns, Index first, Index rhs, const RightHandSides<T>& b) const {
    std::array<T*, kLanes> vectors{};
    bool all_good = true;
    for (int c = 0; c < kLanes; ++c) {
      const LaneStatus status = status_[lane_at(first, c)];
      vectors[c] = &b.entry(lane_at(first, c), rhs, 0);
      all_good = all_good && status.reason == Reason::none && !status.fell_back;
    }
    const Index stride = b.vectors.entry_stride;
    columns.solve(
        b.transposed, [&](int row) { return assemble<V>([&](int c) { return vectors[c][row * stride]; }); },
        [&](int row, const V& value) {
          for (int c = 0; c < kLanes; ++c) {
            const LaneStatus status = all_good ? LaneStatus{} : status_[lane_at(first, c)];
            if (status.reason != Reason::none) {
              vectors[c][row * stride] = std::numeric_limits<T>::quiet_NaN();
            } else if (!status.fell_back) {
              vectors[c][row * stride] = component(value, c);
            }
          }
        });
  }

  AnalysisPtr analysis_;
  Layout layout_;
  Tolerances<T> tolerances_;
  int threads_;
  Index lanes_;
  Index packs_;
  CpuFallback<T> fallback_;
  V* factors_ = nullptr;
  V* scratch_ = nullptr;
  LaneStatus* status_ = nullptr;
};

template <class V>
BackendPtr<ScalarOf<V>> make_packs(int threads, AnalysisPtr analysis, Index lanes) {
  switch (analysis->layout.kind) {
    case Factorisation::cholesky:
      return std::make_unique<Packs<Factorisation::cholesky, V>>(threads, std::move(analysis), lanes);
    case Factorisation::qr:
      return std::make_unique<Packs<Factorisation::qr, V>>(threads, std::move(analysis), lanes);
    default:
      return std::make_unique<Packs<Factorisation::static_lu, V>>(threads, std::move(analysis), lanes);
  }
}

}  // namespace

template <class T>
BackendPtr<T> make_cpu_backend(const Device& device, AnalysisPtr analysis, Index lanes) {
  const int threads = device.threads();
  const Index bytes_across = lanes * Index{sizeof(T)};  // A pack is never wider than the batch.
#ifdef __x86_64__
  if (bytes_across >= 64 && __builtin_cpu_supports("avx512dq")) {
    return make_packs<typename PackOf<T, 64>::Type>(threads, std::move(analysis), lanes);
  }
  if (bytes_across >= 32 && has_avx2()) {
    return make_packs<typename PackOf<T, 32>::Type>(threads, std::move(analysis), lanes);
  }
#else
  if (bytes_across >= 16)
    return make_packs<typename PackOf<T, 16>::Type>(threads, std::move(analysis), lanes);
#endif
  return make_packs<T>(threads, std::move(analysis), lanes);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_cpu_backend(const Device&, AnalysisPtr, Index);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

#pragma once

#include <algorithm>

#include "runtime/cpu/parallel.hpp"
#include "sparse/backends.hpp"
#include "sparse/columns.hpp"

namespace lanewise::detail::sparse {

/// The lanes that the shared pivots do not suit, one at a time; see fallback_places.
template <class T>
class CpuFallback {
 public:
  CpuFallback(const Plan& plan, int threads, Index lanes, int width)
      : layout_(view(plan.fallback)),
        threads_(threads),
        lanes_(lanes),
        width_(width),
        pack_size_(Index{plan.layout.slots} * width),
        places_(plan.falls_back() ? fallback_places<T>(plan, lanes) : 0) {}

  void reserve(Arena& arena, T* packs) {
    packs_ = packs;
    cache_ = arena.take<T>(places_ * place_size());
    residents_ = arena.take<Index>(places_);
  }

  void factor(const Matrices<T>& a, LaneStatus* status) {
    status_ = status;
    lanes_ = a.lanes;
    needed_ = std::any_of(status, status + lanes_, [](LaneStatus lane) { return lane.fell_back; });
    for_each_fallen([&](Index lane) {
      const int bad_column = save(a, lane);
      status[lane] =
          bad_column >= 0 || layout_.slots == 0 ? unpivoted_status(bad_column) : factor_saved(lane);
    });
  }

  void solve(const RightHandSides<T>& b) {
    for_each_fallen([&](Index lane) {
      if (status_[lane].reason != Reason::none) return;
      if (residents_[lane % places_] != lane) factor_saved(lane);
      for (Index member = 0; member < b.per_lane; ++member) {
        columns(lane).solve(
            b.transposed, [&](int row) { return b.entry(lane, member, row); },
            [&](int row, T value) { b.entry(lane, member, row) = value; });
      }
    });
  }

 private:
  [[nodiscard]] Index place_size() const { return layout_.slots > 0 ? layout_.slots + 2 * layout_.n : 0; }

  template <class Action>
  void for_each_fallen(const Action& action) const {
    if (!needed_) return;
    cpu::for_each_quiet_share(threads_, places_, [&](int /*share*/, Index begin, Index end) {
      for (Index place = begin; place < end; ++place) {
        for (Index lane = place; lane < lanes_; lane += places_) {
          if (status_[lane].fell_back) action(lane);
        }
      }
    });
  }

  [[nodiscard]] T& saved(Index lane, int input) const {
    return packs_[lane / width_ * pack_size_ + Index{input} * width_ + lane % width_];
  }

  /// Returns the first column that is not finite, or -1.
  int save(const Matrices<T>& a, Index lane) {
    for (int j = 0; j < layout_.n; ++j) {
      for (int p = layout_.input_starts[j]; p < layout_.input_starts[j + 1]; ++p) {
        saved(lane, p) = layout_.sources[p].read(a, lane);
        if (!is_finite(saved(lane, p))) return layout_.column_order[j];
      }
    }
    return -1;
  }

  [[nodiscard]] Columns<Rule::pivot, Alone, T> columns(Index lane) const {
    T* values = cache_ + lane % places_ * place_size();
    return {{}, layout_, values, values + layout_.slots};
  }

  LaneStatus factor_saved(Index lane) {
    residents_[lane % places_] = lane;
    Verdict<T> verdict{};
    auto pivoted = columns(lane);
    pivoted.factor([&](int p) { return saved(lane, p); }, pivoted.x + layout_.n, &verdict, {});
    return verdict.status(layout_);
  }

  Layout layout_;
  int threads_;
  Index lanes_;
  int width_;
  Index pack_size_;
  Index places_;
  bool needed_ = false;
  T* packs_ = nullptr;
  T* cache_ = nullptr;
  Index* residents_ = nullptr;
  const LaneStatus* status_ = nullptr;
};

}  // namespace lanewise::detail::sparse

#pragma once

#include <algorithm>

#include "runtime/cpu/parallel.hpp"
#include "sparse/backends.hpp"
#include "sparse/fallback.hpp"

namespace lanewise::detail::sparse {

/// The lanes that the shared pivots do not suit, one at a time; see sparse/fallback.hpp.
template <class T>
class CpuFallback {
 public:
  CpuFallback(const Analysis& analysis, int threads, Index lanes, int width)
      : layout_(view(analysis.fallback)),
        threads_(threads),
        width_(width),
        pack_size_(Index{analysis.layout.slots} * width),
        lines_(analysis.is_lu() ? cache_lines(analysis, lanes, sizeof(T)) : 0) {}

  void reserve(Arena& arena, T* packs) {
    packs_ = packs;
    cache_ = arena.take<T>(lines_ * line_size());
    tags_ = arena.take<Index>(lines_);
  }

  void factor(const Matrices<T>& a, LaneStatus* status) {
    status_ = status;
    lanes_ = a.lanes;
    needed_ = std::any_of(status, status + lanes_, [](LaneStatus lane) { return lane.fell_back; });
    for_each_fallen([&](Index lane) {
      const int bad_column = keep(a, lane);
      status[lane] = bad_column >= 0 || layout_.slots == 0 ? unpivoted_status(bad_column) : factor_kept(lane);
    });
  }

  void solve(const RightHandSides<T>& b) {
    for_each_fallen([&](Index lane) {
      if (status_[lane].reason != Reason::none) return;
      if (tags_[lane % lines_] != lane) factor_kept(lane);
      for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
        const auto vector = [&](int row) -> T& { return b.entry(lane, rhs, row); };
        matrix(lane).solve(factors(lane), b.transposed, vector, scratch(lane));
      }
    });
  }

 private:
  /// The slots, the column being factored, and scratch.
  [[nodiscard]] Index line_size() const { return layout_.slots > 0 ? layout_.slots + 2 * layout_.n : 0; }
  [[nodiscard]] T* line(Index lane) const { return cache_ + lane % lines_ * line_size(); }
  [[nodiscard]] T* scratch(Index lane) const { return line(lane) + layout_.slots + layout_.n; }

  [[nodiscard]] Columns<Factorisation::pivoting_lu, OneThread, T> factors(Index lane) const {
    return {{}, layout_, line(lane), line(lane) + layout_.slots};
  }

  /// Its entries lie where the lane's part of its pack's factors would.
  [[nodiscard]] auto matrix(Index lane) const {
    const auto input = [first = packs_ + lane / width_ * pack_size_ + lane % width_,
                        width = width_](Index p) -> T& { return first[p * width]; };
    return KeptMatrix<OneThread, T, decltype(input)>{{}, layout_, input};
  }

  template <class Action>
  void for_each_fallen(const Action& action) const {
    if (!needed_) return;
    cpu::for_each_quiet_share(threads_, lines_, [&](int /*share*/, Index begin, Index end) {
      for (Index line = begin; line < end; ++line) {
        for (Index lane = line; lane < lanes_; lane += lines_) {
          if (status_[lane].fell_back) action(lane);
        }
      }
    });
  }

  /// Returns the first column that is not finite, or -1.
  int keep(const Matrices<T>& a, Index lane) {
    const auto kept = matrix(lane);
    for (int j = 0; j < layout_.n; ++j) {
      for (int p = layout_.input_starts[j]; p < layout_.input_starts[j + 1]; ++p) {
        kept.input(p) = layout_.sources[p].read(a, lane);
        if (!is_finite(kept.input(p))) return layout_.column_order[j];
      }
    }
    return -1;
  }

  LaneStatus factor_kept(Index lane) {
    tags_[lane % lines_] = lane;
    const auto kept = matrix(lane);
    kept.equilibrate(line(lane) + layout_.row_scales(), scratch(lane));
    return factors(lane).factor(kept.input, scratch(lane), {}).status(layout_, 0, {});
  }

  Layout layout_;
  int threads_;
  int width_;
  Index pack_size_;
  Index lines_;
  Index lanes_ = 0;
  bool needed_ = false;
  T* packs_ = nullptr;
  T* cache_ = nullptr;
  Index* tags_ = nullptr;
  const LaneStatus* status_ = nullptr;
};

}  // namespace lanewise::detail::sparse

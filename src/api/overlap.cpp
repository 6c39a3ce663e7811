#include "api/overlap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>

namespace lanewise::detail {
namespace {

/// A bounded linear Diophantine equation: can a sum of stride*index, each index in its range, be zero?
class Equation {
 public:
  explicit Equation(Index constant) : target_(-constant) {}

  void add(Index stride, Index lowest, Index highest) {
    target_ -= std::min(stride * lowest, stride * highest);
    if (stride == 0 || lowest == highest) return;
    auto* term = terms_.begin();
    while (term->stride > std::abs(stride)) ++term;
    if (term->stride != std::abs(stride)) {
      std::shift_right(term, terms_.end(), 1);
      *term = {std::abs(stride), 0};
    }
    term->highest += highest - lowest;
  }

  bool has_solution() { return reaches(0, target_); }

 private:
  /// Its index runs from 0.
  struct Term {
    Index stride;
    Index highest;
  };

  /// Tries each index of the largest stride that leaves the later terms something within their reach.
  bool reaches(int first, Index target) {
    const auto [stride, highest] = terms_[first];
    if (stride == 0) return target == 0;
    Index reach = 0;
    Index divisor = stride;
    for (int later = first + 1; terms_[later].stride != 0; ++later) {
      reach += terms_[later].stride * terms_[later].highest;
      divisor = std::gcd(divisor, terms_[later].stride);
    }
    if (target < 0 || target % divisor != 0) return false;
    for (Index index = std::min(highest, target / stride); index >= 0 && target - index * stride <= reach;
         --index) {
      if (--steps_left_ < 0 || reaches(first + 1, target - index * stride)) return true;
    }
    return false;
  }

  std::array<Term, 8> terms_{};  ///< By descending stride, and ending in a zero.
  Index target_;
  Index steps_left_ = 1'000'000;
};

Index address_of(const AnyView& view) {
  return static_cast<Index>(reinterpret_cast<std::intptr_t>(view.data));
}

/// The common case, which every solve meets: each stride passes all that the smaller ones reach.
bool is_nested(const AnyView& view) {
  const auto passes = [](AnyView::Axis outer, AnyView::Axis inner) {
    return (inner.count == 1 || inner.stride != 0) &&
           (outer.count == 1 || std::abs(outer.stride) > (inner.count - 1) * std::abs(inner.stride));
  };
  return view.axes[2].count == 1 &&
         (passes(view.axes[0], view.axes[1]) || passes(view.axes[1], view.axes[0]));
}

}  // namespace

// Of two different indices, one is larger on the first axis on which they differ.
bool overlaps_itself(const AnyView& view) {
  if (view.empty() || is_nested(view)) return false;
  for (auto* first = view.axes.begin(); first != view.axes.end(); ++first) {
    if (first->count == 1) continue;
    Equation difference(0);
    difference.add(first->stride, 1, first->count - 1);
    for (auto* later = first + 1; later != view.axes.end(); ++later)
      difference.add(later->stride, 1 - later->count, later->count - 1);
    if (difference.has_solution()) return true;
  }
  return false;
}

bool overlap(const AnyView& view, const AnyView& other) {
  if (view.empty() || other.empty()) return false;
  Equation difference(address_of(view) - address_of(other));
  for (const auto [count, stride] : view.axes)
    difference.add(count > 1 ? stride * view.scalar_bytes : 0, 0, count - 1);
  for (const auto [count, stride] : other.axes)
    difference.add(count > 1 ? -stride * other.scalar_bytes : 0, 0, count - 1);
  // Elements are aligned to their sizes, so the smaller lies at a whole number of places within the larger.
  const Index piece = std::min(view.scalar_bytes, other.scalar_bytes);
  difference.add(piece, 1 - other.scalar_bytes / piece, view.scalar_bytes / piece - 1);
  return difference.has_solution();
}

bool are_identical(const AnyView& view, const AnyView& other) {
  return view.data == other.data && view.scalar_bytes == other.scalar_bytes &&
         std::ranges::equal(view.axes, other.axes, [](AnyView::Axis a, AnyView::Axis b) {
           return a.count == b.count && (a.count == 1 || a.stride == b.stride);
         });
}

}  // namespace lanewise::detail

// Applies pivot_rules.hpp to a pack.
#if defined(LANEWISE_SIMD_PIVOT) == defined(HWY_TARGET_TOGGLE)  // Once for each instruction set.
#ifdef LANEWISE_SIMD_PIVOT
#undef LANEWISE_SIMD_PIVOT
#else
#define LANEWISE_SIMD_PIVOT
#endif

#include "dense/lu/cpu/simd/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::detail::cpu::HWY_NAMESPACE {

/// The statuses of a pack's lanes, which start out good.
template <class T>
class PivotJudge {
 public:
  HWY_INLINE PivotJudge(LaneStatus* status, const Pack<T>& pack)
      : status_(status + pack.first), lanes_(pack.lanes) {
    std::fill_n(status_, lanes_, LaneStatus{});
  }

  /// An unusable pivot fails its lane and gives NaN. That spreads to all later pivots, and from the last
  /// one to every entry of a solution.
  [[nodiscard]] HWY_INLINE Vector<T> reciprocal(Vector<T> pivot, Index column) const {
    const Vector<T> size = hn::Abs(pivot);
    const Mask<T> usable =
        hn::And(hn::Ge(size, splat(kSmallestPivot<T>)), hn::Le(size, splat(kLargestFinite<T>)));
    if (HWY_UNLIKELY(!hn::AllTrue(Tag<T>(), usable))) {
      record(pivot, column);
      pivot = hn::IfThenElse(usable, pivot, splat(std::numeric_limits<T>::quiet_NaN()));
    }
    return hn::Div(splat<T>(1), pivot);
  }

 private:
  HWY_NOINLINE void record(Vector<T> pivot, Index column) const {
    HWY_ALIGN T pivots[kWidth<T>];
    store(pivot, pivots);
    for (Index l = 0; l < lanes_; ++l) {
      const Reason fault = pivot_fault(pivots[l]);
      if (fault != Reason::none && status_[l].reason == Reason::none) {
        status_[l] = {.reason = fault, .position = static_cast<std::int32_t>(column)};
      }
    }
  }

  LaneStatus* status_;
  Index lanes_;
};

}  // namespace lanewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

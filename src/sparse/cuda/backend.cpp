// Sparse lanes on the GPU: picks the kernels, and builds the tables that they read.
#include <lanewise/kernel/detail/block/footprint.hpp>

#include <algorithm>
#include <utility>

#include "runtime/cuda/runtime.hpp"
#include "sparse/backends.hpp"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse {
namespace {

using namespace cuda;

/// Few lanes get more warps each. Off the chip, the vectors take no more memory than the slots.
template <class T>
ColumnsBlock block_for(const HostLayout& layout, Index lanes, const Hardware& hardware) {
  constexpr Index kFewLanes = 512;
  constexpr Index kFewestWarps = 4;
  const Index wanted = lanes > kFewLanes ? kFewestWarps : kMostWarps;
  const Index fit =
      (static_cast<Index>(hardware.shared_per_block) - kColumnsReservedBytes) / (layout.n * Index{sizeof(T)});
  if (fit >= kFewestWarps) return {.warps = static_cast<int>(std::min(wanted, fit)), .vectors_on_chip = true};
  return {.warps = static_cast<int>(std::clamp<Index>(layout.slots / layout.n, 1, wanted)),
          .vectors_on_chip = false};
}

template <class T>
class SparseOnGpu final : public Backend<T> {
 public:
  SparseOnGpu(Device device, AnalysisPtr analysis, Index lanes)
      : device_(std::move(device)),
        analysis_(std::move(analysis)),
        tolerances_(analysis_->tolerances<T>()),
        lanes_(lanes) {
    const Hardware hardware = detail::cuda::hardware(device_);
    factors_.block = block_for<T>(analysis_->layout, lanes, hardware);
    if (!analysis_->is_lu()) return;
    const auto most_cells =
        static_cast<int>((hardware.shared_per_block - kHeadReservedBytes) / sizeof(T)) - 1;
    schedule_ = make_schedule(*analysis_, most_cells,
                              detail::cuda::shared::largest_n(sizeof(T), hardware.shared_per_block));
    fallback_.cache.block = block_for<T>(analysis_->fallback, lanes, hardware);
    fallback_.cache.lanes = cache_lines(*analysis_, lanes, sizeof(T));
    if (analysis_->layout.n <= kLargestInRegisters) {
      lists_ = slot_lists_of(analysis_->layout);
    } else if (factors_.block.vectors_on_chip) {
      segments_ = segments_of(analysis_->layout);
    }
  }

  void reserve(Arena& arena) override {
    take(arena, analysis_->layout, lanes_, factors_);
    if (!analysis_->is_lu()) return;
    Factors<T>& cache = fallback_.cache;
    take(arena, analysis_->fallback, cache.lanes, cache);
    fallback_.tags = arena.take<Index>(cache.lanes);
    fallback_.solutions =
        arena.take<T>(cache.layout.slots > 0 ? cache.lanes * cache.block.warps * cache.layout.unknowns : 0);
    fallback_.needed = arena.take<int>(1);
    device_lists_ = upload(lists_, arena, device_);
    device_segments_ = upload(segments_, arena, device_);
    if (schedule_) device_schedule_ = upload(*schedule_, arena, device_);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    factors_.lanes = a.lanes;
    factors_.status = status;
    if (schedule_) {
      enqueue_head(device.stream(), a, factors_, device_schedule_, tolerances_.growth);
      if (schedule_->tail > 0) enqueue_tail(device.stream(), factors_, device_schedule_, tolerances_.growth);
    } else {
      enqueue_factor(device.stream(), a, factors_, tolerances_);
    }
    if (analysis_->is_lu()) enqueue_fallback_factor(device.stream(), a, factors_, fallback_);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    if (!lists_.empty() && !b.transposed) {
      enqueue_register_solve(device.stream(), factors_, device_lists_, b);
    } else if (!segments_.empty() && !b.transposed) {
      enqueue_streamed_solve(device.stream(), factors_, device_segments_, static_cast<int>(segments_.size()),
                             b);
    } else {
      enqueue_solve(device.stream(), factors_, b);
    }
    if (analysis_->is_lu()) enqueue_fallback_solve(device.stream(), factors_, fallback_, b);
  }

 private:
  void take(Arena& arena, const HostLayout& layout, Index lanes, Factors<T>& factors) const {
    factors.layout = upload(layout, arena, device_);
    factors.values = arena.take<T>(layout.slots > 0 ? lanes * factors.stride() : 0);
  }

  Device device_;
  AnalysisPtr analysis_;
  Tolerances<T> tolerances_;
  Index lanes_;
  Factors<T> factors_{};
  Fallback<T> fallback_{};
  std::optional<HostSchedule> schedule_;
  Schedule device_schedule_;
  std::vector<SlotList> lists_;
  const SlotList* device_lists_ = nullptr;
  std::vector<Segment> segments_;
  const Segment* device_segments_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_gpu_backend(const Device& device, AnalysisPtr analysis, Index lanes) {
  return std::make_unique<SparseOnGpu<T>>(device, std::move(analysis), lanes);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_gpu_backend(const Device&, AnalysisPtr, Index);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

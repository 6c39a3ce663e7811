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
Crew crew_for(const HostLayout& layout, Index lanes, const Hardware& hardware) {
  constexpr Index kBoardBytes = 1024;
  const Index wanted = lanes > 512 ? 4 : 16;
  const Index fit =
      (static_cast<Index>(hardware.shared_per_block) - kBoardBytes) / (layout.n * Index{sizeof(T)});
  if (fit >= 4) return {static_cast<int>(std::min(wanted, fit)), true};
  return {static_cast<int>(std::clamp<Index>(layout.slots / layout.n, 1, wanted)), false};
}

template <class T>
class SparseOnGpu final : public Backend<T> {
 public:
  SparseOnGpu(Device device, PlanPtr plan, Index lanes) : device_(std::move(device)), plan_(std::move(plan)) {
    const Hardware hardware = detail::cuda::hardware(device_);
    factors_ = {.crew = crew_for<T>(plan_->layout, lanes, hardware), .lanes = lanes};
    if (!plan_->falls_back()) return;
    const auto most_cells = static_cast<int>((hardware.shared_per_block - kHeadBoardBytes) / sizeof(T)) - 1;
    schedule_ = make_schedule(*plan_, most_cells,
                              detail::cuda::shared::largest_n(sizeof(T), hardware.shared_per_block));
    const Index places = fallback_places<T>(*plan_, lanes);
    fallback_.places = {.crew = crew_for<T>(plan_->fallback, lanes, hardware), .lanes = places};
    if (plan_->layout.n <= kLargestInRegisters) {
      lists_ = slot_lists_of(plan_->layout);
    } else if (factors_.crew.on_chip) {
      pieces_ = pieces_of(plan_->layout);
    }
  }

  void reserve(Arena& arena) override {
    take(arena, plan_->layout, factors_);
    if (!plan_->falls_back()) return;
    take(arena, plan_->fallback, fallback_.places);
    fallback_.residents = arena.take<Index>(fallback_.places.lanes);
    fallback_.needed = arena.take<int>(1);
    device_lists_ = upload(lists_, arena, device_);
    device_pieces_ = upload(pieces_, arena, device_);
    if (schedule_) device_schedule_ = upload(*schedule_, arena, device_);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    factors_.lanes = a.lanes;
    factors_.status = status;
    if (schedule_) {
      enqueue_head(device.stream(), a, factors_, device_schedule_, plan_->limits<T>());
      if (schedule_->tail > 0) enqueue_tail(device.stream(), factors_, device_schedule_, plan_->limits<T>());
    } else {
      enqueue_factor(device.stream(), a, factors_, plan_->limits<T>());
    }
    if (plan_->falls_back()) enqueue_fallback_factor(device.stream(), a, factors_, fallback_);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    if (!lists_.empty() && !b.transposed) {
      enqueue_register_solve(device.stream(), factors_, device_lists_, b);
    } else if (!pieces_.empty() && !b.transposed) {
      enqueue_streamed_solve(device.stream(), factors_, device_pieces_, static_cast<int>(pieces_.size()), b);
    } else {
      enqueue_solve(device.stream(), factors_, b);
    }
    if (plan_->falls_back()) enqueue_fallback_solve(device.stream(), factors_, fallback_, b);
  }

 private:
  void take(Arena& arena, const HostLayout& layout, Factors<T>& factors) const {
    factors.layout = upload(layout, arena, device_);
    factors.values = arena.take<T>(layout.slots > 0 ? factors.lanes * factors.stride() : 0);
  }

  Device device_;
  PlanPtr plan_;
  Factors<T> factors_{};
  Fallback<T> fallback_{};
  std::optional<HostSchedule> schedule_;
  Schedule device_schedule_;
  std::vector<SlotList> lists_;
  const SlotList* device_lists_ = nullptr;
  std::vector<Piece> pieces_;
  const Piece* device_pieces_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_gpu_backend(const Device& device, PlanPtr plan, Index lanes) {
  return std::make_unique<SparseOnGpu<T>>(device, std::move(plan), lanes);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_gpu_backend(const Device&, PlanPtr, Index);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

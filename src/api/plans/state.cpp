#include "api/plans/state.hpp"

#include <climits>
#include <utility>

#include "core/message.hpp"

namespace lanewise {
namespace detail {
namespace {

int dimension(std::string_view name, Index size) {
  if (size < 1 || size > INT_MAX) throw UsageError(message(name, " is ", size, ", expected 1 to ", INT_MAX));
  return static_cast<int>(size);
}

}  // namespace

PlanState::PlanState(const Device& on, Index row_count, Index column_count, Index lane_count)
    : device(on),
      rows(dimension(row_count == column_count ? "n" : "rows", row_count)),
      cols(dimension("cols", column_count)),
      lanes(lane_count),
      statuses(on, 0),
      memory_(on, 0) {
  if (rows < cols) throw UsageError(message("rows is ", rows, ", expected at least cols, which is ", cols));
  validate_lanes(lanes, rows, static_cast<double>(rows) * cols);
}

std::size_t PlanState::bytes_needed() { return lanes > 0 ? bytes_for(*this) + Statuses::bytes(lanes) : 0; }

void PlanState::allocate() {
  if (lanes == 0) return;
  memory_ = memory_for(*this, device);
  statuses = Statuses(device, lanes);
}

void PlanState::set_stream(CUstream_st* stream) {
  if (stream == device.stream()) return;
  Device next = device.with_stream(stream);
  cuda::order_streams(device, stream);
  device = std::move(next);
  memory_.set_stream(stream);
  statuses.set_stream(stream);
}

void PlanState::require_computed(std::string_view call) const {
  if (!computed_) throw UsageError(message(call, " was called before the plan was given its matrices"));
}

}  // namespace detail

Plan::Plan(std::unique_ptr<detail::PlanState> state) : state_(std::move(state)) {}
Plan::Plan(Plan&&) noexcept = default;

Plan& Plan::operator=(Plan&& other) noexcept {
  Plan taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

// The handles of cuBLAS and cuSOLVER must be freed on their own GPU.
Plan::~Plan() {
  const detail::cuda::UseGpu use(state_ ? state_->device.gpu() : -1);
  state_.reset();
}

void Plan::set_stream(CUstream_st* stream) { state().set_stream(stream); }

detail::PlanState& Plan::state() const {
  if (!state_) throw UsageError("the plan was moved from");
  return *state_;
}

Report Plan::check() {
  state().require_computed("check");
  return state().statuses.summarise(state().lanes);
}

Batch<const LaneStatus> Plan::lane_status() const {
  return state().statuses.view(state().lanes, state().is_computed());
}

}  // namespace lanewise

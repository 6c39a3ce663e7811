#include "api/validate.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "core/message.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {
namespace {

constexpr double kLargestSpan = 0x1p56;  // Bytes: beyond any address space, and far from overflow.

double reach(Index count, Index stride) {
  return static_cast<double>(count - 1) * std::abs(static_cast<double>(stride));
}

void validate_memory(std::string_view name, const AnyBatch& batch, const Device& device) {
  const auto& [data, lanes, entries, lane_stride, entry_stride] = batch.shape;
  if (lanes == 0 || entries == 0) return;
  if (data == nullptr) throw UsageError(message(name, ".data is null, but ", name, ".lanes is ", lanes));
  if (reinterpret_cast<std::uintptr_t>(data) % static_cast<std::uintptr_t>(batch.scalar_bytes) != 0) {
    throw UsageError(message(name, ".data is ", data, ", expected a multiple of ", batch.scalar_bytes));
  }
  const double elements = reach(lanes, lane_stride) + reach(entries, entry_stride);
  if (elements * static_cast<double>(batch.scalar_bytes) > kLargestSpan) {
    throw UsageError(message(name, " exceeds the address space: lane_stride is ", lane_stride,
                             " and entry_stride is ", entry_stride));
  }
  if (!device.is_gpu()) return;
  const int owner = cuda::gpu_holding(data, device.gpu());
  if (owner != device.gpu()) {
    throw UsageError(message(name, ".data is ", owner < 0 ? "host memory" : message("on GPU ", owner),
                             ", but the solver runs on GPU ", device.gpu()));
  }
}

/// Whether i*lane_stride == k*entry_stride for some (i, k) other than (0, 0) within the view's shape.
bool overlaps_itself(const Batch<const void>& view) {
  if (view.lanes == 0) return false;
  if ((view.lanes > 1 && view.lane_stride == 0) || (view.entries > 1 && view.entry_stride == 0)) return true;
  if (view.lanes == 1 || view.entries == 1) return false;
  const Index common = std::gcd(view.lane_stride, view.entry_stride);
  return std::abs(view.entry_stride) / common < view.lanes &&
         std::abs(view.lane_stride) / common < view.entries;
}

/// Addresses.
struct Extent {
  Index begin;
  Index end;
};

/// Of the view's first `lanes`.
Extent extent(const AnyBatch& batch, Index lanes) {
  const auto start = static_cast<Index>(reinterpret_cast<std::intptr_t>(batch.shape.data));
  Extent reached{start, start + batch.scalar_bytes};
  for (const Index elements :
       {(lanes - 1) * batch.shape.lane_stride, (batch.shape.entries - 1) * batch.shape.entry_stride}) {
    (elements < 0 ? reached.begin : reached.end) += elements * batch.scalar_bytes;
  }
  return reached;
}

}  // namespace

void validate_input(std::string_view name, const AnyBatch& batch, Index lanes, Index entries,
                    const Device& device) {
  if (batch.shape.lanes != lanes) {
    throw UsageError(message(name, ".lanes is ", batch.shape.lanes, ", but the solver has ", lanes));
  }
  if (batch.shape.entries != entries) {
    throw UsageError(message(name, ".entries is ", batch.shape.entries, ", expected ", entries));
  }
  validate_memory(name, batch, device);
}

void validate_output(std::string_view name, const AnyBatch& batch, Index lanes, Index entries,
                     const Device& device) {
  validate_input(name, batch, lanes, entries, device);
  if (overlaps_itself(batch.shape)) {
    throw UsageError(message(name, " overlaps itself: lane_stride is ", batch.shape.lane_stride,
                             " and entry_stride is ", batch.shape.entry_stride, ", for ", lanes, " lanes of ",
                             entries, " entries"));
  }
}

Index validate_broadcast(std::string_view name, Index vectors, Index lanes) {
  const Index multiple = vectors / std::max<Index>(lanes, 1);
  if (multiple * lanes != vectors || (lanes > 0 && multiple < 1)) {
    throw UsageError(
        message(name, ".lanes is ", vectors, ", expected a positive multiple of the solver's ", lanes));
  }
  return multiple;
}

void validate_apart(std::string_view name, const AnyBatch& batch, std::string_view other_name,
                    const AnyBatch& other) {
  if (batch.shape.lanes == 0) return;
  const Extent whole = extent(batch, batch.shape.lanes);
  const Extent other_whole = extent(other, other.shape.lanes);
  if (whole.end <= other_whole.begin || other_whole.end <= whole.begin) return;

  const Index period = batch.shape.lane_stride * batch.scalar_bytes;
  if (period != 0 && period == other.shape.lane_stride * other.scalar_bytes) {
    const Extent field = extent(batch, 1);
    const Extent other_field = extent(other, 1);
    const Index length = std::abs(period);
    const Index offset = ((other_field.begin - field.begin) % length + length) % length;
    if (offset >= field.end - field.begin && offset + other_field.end - other_field.begin <= length) return;
  }
  throw UsageError(message(name, " and ", other_name, " overlap: their data are ", batch.shape.data, " and ",
                           other.shape.data));
}

void validate_lanes(Index lanes, Index n, double entries) {
  if (lanes < 0) throw UsageError(message("lanes is ", lanes, ", expected 0 or more"));
  if (static_cast<double>(lanes) * std::max(entries, 1.0) > 0x1p52) {
    throw OutOfMemory(message(lanes, " lanes of n = ", n, " exceed the address space"));
  }
}

void validate_tolerance(std::string_view name, std::optional<double> tolerance) {
  if (tolerance && !(*tolerance >= 0 && *tolerance < 1)) {
    throw UsageError(message(name, " is ", *tolerance, ", expected 0 to less than 1"));
  }
}

}  // namespace lanewise::detail

#include "api/validate.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/message.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {
namespace {

constexpr double kLargestSpan = 0x1p56;  // Bytes: beyond any address space, and far from overflow.

std::string strides_of(const AnyView& view) {
  const auto& [lanes, rows, cols] = view.axes;
  return view.is_matrix ? message("lane_stride is ", lanes.stride, ", row_stride is ", rows.stride,
                                  " and column_stride is ", cols.stride)
                        : message("lane_stride is ", lanes.stride, " and entry_stride is ", rows.stride);
}

void validate_memory(std::string_view name, const AnyView& view, const Device& device) {
  if (view.empty()) return;
  if (view.data == nullptr)
    throw UsageError(message(name, ".data is null, but ", name, ".lanes is ", view.axes[0].count));
  if ((reinterpret_cast<std::uintptr_t>(view.data) & static_cast<std::uintptr_t>(view.scalar_bytes - 1)) !=
      0) {
    throw UsageError(message(name, ".data is ", view.data, ", expected a multiple of ", view.scalar_bytes));
  }
  double elements = 0;
  for (const auto [count, stride] : view.axes)
    elements += static_cast<double>(count - 1) * std::abs(static_cast<double>(stride));
  if (elements * static_cast<double>(view.scalar_bytes) > kLargestSpan) {
    throw UsageError(message(name, " exceeds the address space: ", strides_of(view)));
  }
  if (!device.is_gpu()) return;
  const int owner = cuda::gpu_holding(view.data, device.gpu());
  if (owner != device.gpu()) {
    throw UsageError(message(name, ".data is ", owner < 0 ? "host memory" : message("on GPU ", owner),
                             ", but the solver runs on GPU ", device.gpu()));
  }
}

}  // namespace

void validate_input(std::string_view name, const AnyView& matrices, Index lanes, Index rows, Index cols,
                    const Device& device) {
  const auto& axes = matrices.axes;
  if (axes[0].count != lanes)
    throw UsageError(message(name, ".lanes is ", axes[0].count, ", but the solver has ", lanes));
  if (axes[1].count != rows) {
    throw UsageError(
        message(name, matrices.is_matrix ? ".rows is " : ".entries is ", axes[1].count, ", expected ", rows));
  }
  if (axes[2].count != cols) throw UsageError(message(name, ".cols is ", axes[2].count, ", expected ", cols));
  validate_memory(name, matrices, device);
}

void validate_input(std::string_view name, const AnyView& batch, Index lanes, Index entries,
                    const Device& device) {
  validate_input(name, batch, lanes, entries, 1, device);
}

void validate_output(std::string_view name, const AnyView& matrices, Index lanes, Index rows, Index cols,
                     const Device& device) {
  validate_input(name, matrices, lanes, rows, cols, device);
  if (overlaps_itself(matrices)) {
    throw UsageError(message(name, " overlaps itself: ", strides_of(matrices), ", for ", lanes, " lanes of ",
                             rows * cols, " entries"));
  }
}

void validate_output(std::string_view name, const AnyView& batch, Index lanes, Index entries,
                     const Device& device) {
  validate_output(name, batch, lanes, entries, 1, device);
}

Index validate_broadcast(std::string_view name, Index vectors, Index lanes) {
  const Index multiple = vectors / std::max<Index>(lanes, 1);
  if (multiple * lanes != vectors || (lanes > 0 && multiple < 1)) {
    throw UsageError(
        message(name, ".lanes is ", vectors, ", expected a positive multiple of the solver's ", lanes));
  }
  return multiple;
}

void validate_apart(std::string_view name, const AnyView& view, std::string_view other_name,
                    const AnyView& other) {
  if (!overlap(view, other)) return;
  throw UsageError(
      message(name, " and ", other_name, " overlap: their data are ", view.data, " and ", other.data));
}

void validate_same_or_apart(std::string_view name, const AnyView& view, std::string_view other_name,
                            const AnyView& other) {
  if (!are_identical(view, other)) validate_apart(name, view, other_name, other);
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

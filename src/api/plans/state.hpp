#pragma once

#include <lanewise/plans.hpp>

#include <memory>
#include <string_view>

#include "api/validate.hpp"
#include "core/arena.hpp"
#include "core/statuses.hpp"
#include "dense/tasks/lanes.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail {

/// What stands behind a Plan. A kind of plan adds its arrays.
class PlanState {
 public:
  /// Validates the shape, but takes no memory of the device.
  PlanState(const Device& on, Index row_count, Index column_count, Index lane_count);
  virtual ~PlanState() = default;

  /// Only called when there are lanes.
  virtual void reserve(Arena& arena) = 0;

  [[nodiscard]] std::size_t bytes_needed();
  void allocate();

  /// Runs `work` unless there are no lanes. Afterwards the statuses speak of it.
  template <class Work>
  void compute(const char* name, const Work& work) {
    const cuda::Call call(device, name);
    computed_ = false;
    if (lanes > 0) work();
    computed_ = true;
  }

  [[nodiscard]] bool is_computed() const { return computed_; }
  void require_computed(std::string_view call) const;

  template <class T>
  [[nodiscard]] dense::Lanes<T> shape() const {
    return {rows, cols, lanes};
  }

  void set_stream(CUstream_st* stream);

  /// Validates the caller's matrices.
  template <class T>
  [[nodiscard]] Matrices<Inner<T>> matrices(const MatrixBatch<const T>& a) const {
    validate_input("a", a, lanes, rows, cols, device);
    return {.lanes = lanes, .values = matrix_view<Inner<T>>(a)};
  }

  /// Validates a Batch of column-major matrices, so that an error names its own members.
  template <class T>
  [[nodiscard]] MatrixBatch<T> columns_of(std::string_view name, const Batch<T>& batch, Index height,
                                          Index width) const {
    if constexpr (std::is_const_v<T>) {
      validate_input(name, batch, lanes, height * width, device);
    } else {
      validate_output(name, batch, lanes, height * width, device);
    }
    return as_matrices(batch, height, width);
  }

  Device device;
  int rows;
  int cols;
  Index lanes;
  Statuses statuses;

 private:
  Buffer<std::byte> memory_;
  bool computed_ = false;
};

template <class State, class... Arguments>
std::unique_ptr<PlanState> allocated(const Device& device, const Arguments&... arguments) {
  const cuda::UseGpu use(device);
  auto state = std::make_unique<State>(device, arguments...);
  state->allocate();
  return state;
}

template <class State, class... Arguments>
std::size_t measured(const Device& device, const Arguments&... arguments) {
  const cuda::UseGpu use(device);
  return State(device, arguments...).bytes_needed();
}

}  // namespace lanewise::detail

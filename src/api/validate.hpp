// Checks of the caller's arguments. Each throws UsageError, naming the argument and the values at odds.
#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/device.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace lanewise::detail {

/// A Batch without its type.
struct AnyBatch {
  template <class T>
  AnyBatch(const Batch<T>& batch)
      : shape{batch.data, batch.lanes, batch.entries, batch.lane_stride, batch.entry_stride},
        scalar_bytes(sizeof(T)) {}

  Batch<const void> shape;
  Index scalar_bytes;
};

/// The view has this shape, and lies in memory that the device can read.
void validate_input(std::string_view name, const AnyBatch& batch, Index lanes, Index entries,
                    const Device& device);

/// As validate_input, and no element is reached twice.
void validate_output(std::string_view name, const AnyBatch& batch, Index lanes, Index entries,
                     const Device& device);

/// There is a whole number of vectors for each of `lanes`. Returns that number.
Index validate_broadcast(std::string_view name, Index vectors, Index lanes);

/// Two valid views share no memory. They pass if one ends before the other starts, or if they are separate
/// fields of one array of lanes.
void validate_apart(std::string_view name, const AnyBatch& batch, std::string_view other_name,
                    const AnyBatch& other);

/// Past this check, no size or offset can overflow. Throws OutOfMemory for too many.
void validate_lanes(Index lanes, Index n, double entries);

void validate_tolerance(std::string_view name, std::optional<double> tolerance);

}  // namespace lanewise::detail

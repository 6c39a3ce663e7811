// Checks of the caller's arguments. Each throws UsageError, naming the argument and the values at odds.
#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/device.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

#include "api/overlap.hpp"

namespace lanewise::detail {

/// The view has this shape, and lies in memory that the device can read.
void validate_input(std::string_view name, const AnyView& batch, Index lanes, Index entries,
                    const Device& device);
void validate_input(std::string_view name, const AnyView& matrices, Index lanes, Index rows, Index cols,
                    const Device& device);

/// As validate_input, and no element is reached twice.
void validate_output(std::string_view name, const AnyView& batch, Index lanes, Index entries,
                     const Device& device);
void validate_output(std::string_view name, const AnyView& matrices, Index lanes, Index rows, Index cols,
                     const Device& device);

/// There is a whole number of vectors for each of `lanes`. Returns that number.
Index validate_broadcast(std::string_view name, Index vectors, Index lanes);

/// Two valid views share no memory.
void validate_apart(std::string_view name, const AnyView& view, std::string_view other_name,
                    const AnyView& other);

/// The same, unless they are one view, for a call that can work in place.
void validate_same_or_apart(std::string_view name, const AnyView& view, std::string_view other_name,
                            const AnyView& other);

/// Past this check, no size or offset can overflow. Throws OutOfMemory for too many.
void validate_lanes(Index lanes, Index n, double entries);

void validate_tolerance(std::string_view name, std::optional<double> tolerance);

}  // namespace lanewise::detail

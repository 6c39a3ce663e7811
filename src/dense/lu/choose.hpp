#pragma once

#include <string_view>

#include "core/backend.hpp"

namespace lanewise::detail {

Hardware hardware_of(const Device& device);

/// The name of the fastest backend for a problem. A pure function.
std::string_view choose(const Problem& problem, const Hardware& hardware);

}  // namespace lanewise::detail

#pragma once

#include <string_view>

#include "core/backend.hpp"

namespace lanewise::detail::cuda {

/// The GPU backend that the table of crossovers names for a problem.
std::string_view choose(const Problem& problem, const Hardware& hardware);

}  // namespace lanewise::detail::cuda

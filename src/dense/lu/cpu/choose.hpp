#pragma once

#include <string_view>

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

/// The name of the fastest dense backend among those whose memory stays near that of the factors.
std::string_view choose(const Problem& problem, const Hardware& hardware);

}  // namespace lanewise::detail::cpu

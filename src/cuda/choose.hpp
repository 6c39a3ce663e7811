#pragma once

#include <string_view>

#include "backend.hpp"

namespace lanewise::detail::cuda {

/// The GPU backend that the table of crossovers names for a problem.
std::string_view choose(const Problem& problem, const Hardware& hardware);

/// Whether a cuSOLVER call for each lane should beat cuBLAS's batched call, which leaves the GPU idle on a
/// few large lanes. An estimate, for geqrf, whose crossovers have not been measured.
inline bool suits_a_loop(Index rows, Index lanes) { return lanes * 32 < rows; }

}  // namespace lanewise::detail::cuda

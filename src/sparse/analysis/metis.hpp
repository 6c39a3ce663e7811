// METIS's nested dissection (Karypis and Kumar, 1998), kept from touching the state of the host program.
#pragma once

#include <vector>

#include "sparse/analysis/pattern.hpp"

namespace lanewise::detail::sparse {

/// Throws UsageError in a build without METIS.
void require_metis();

/// `graph` lists each node's neighbours once, and not the node itself.
std::vector<int> nested_dissection(const Lists& graph);

}  // namespace lanewise::detail::sparse

#pragma once

#include <lanewise/sparsity.hpp>

#include <vector>

namespace lanewise::sundials {

/// A colour for each column of a pattern, from 0 and without gaps. No row has two entries of one colour.
std::vector<int> colour_columns(const Sparsity& pattern);

}  // namespace lanewise::sundials

// Structured matrices, on which faults show that random ones hide.
#pragma once

#include <string>
#include <vector>

#include "wide.hpp"

namespace lanewise::conformance {

struct Family {
  std::string name;
  Wide matrix;
  bool well_conditioned = false;  ///< Once its rows and columns are scaled. Such a lane must not be flagged.
  bool grows = false;             ///< Partial pivoting may lose digits on it, or flag it.
  std::vector<long double> units{};  ///< The size of each unknown, if they are not all 1.
};

/// One of each family, with entries that float can hold. A tall one is the left part of a square one.
std::vector<Family> families(Index rows, Index cols, bool is_complex);

/// Hermitian ones. Those that are well conditioned are also positive definite.
std::vector<Family> hermitian_families(Index n, bool is_complex);

std::vector<Wide> matrices_of(const std::vector<Family>& all);

/// A solution for each lane, whose entries have the sizes of the family's units.
std::vector<Wide> solutions_for(const std::vector<Family>& all, bool is_complex);

/// Of x, in the family's units and relative to `exact`.
long double forward_error(const Family& family, const Wide& x, const Wide& exact);

}  // namespace lanewise::conformance

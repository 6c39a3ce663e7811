#include "structure.hpp"

#include <algorithm>

namespace lanewise::sundials {

bool same_pattern(const Sparsity& a, const Sparsity& b) {
  if (a.n() != b.n() || a.order() != b.order()) return false;
  return a.starts().data() == b.starts().data() ||
         (std::ranges::equal(a.starts(), b.starts()) && std::ranges::equal(a.indices(), b.indices()));
}

}  // namespace lanewise::sundials

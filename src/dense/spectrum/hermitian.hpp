#pragma once

#include "dense/tasks/lanes.hpp"

namespace lanewise::detail::dense {

/// The caller's lanes, as whole Hermitian matrices made of one triangle.
template <class T>
struct Hermitian {
  MatrixBatch<const T> given;
  bool reads_upper;

  [[nodiscard]] LANEWISE_PORTABLE bool reads(Index i, Index j) const { return reads_upper ? i <= j : i >= j; }

  LANEWISE_PORTABLE T operator()(Index lane, Index i, Index j) const {
    const T stored = given(lane, reads(i, j) ? i : j, reads(i, j) ? j : i);
    return i == j ? T(real_part(stored)) : reads(i, j) ? stored : conjugate(stored);
  }
};

}  // namespace lanewise::detail::dense

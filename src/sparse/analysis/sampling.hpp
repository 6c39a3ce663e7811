// Chooses the pivots that all lanes of an LU share, by trying candidates on a few of the lanes.
#pragma once

#include <lanewise/device.hpp>

#include <optional>

#include "sparse/analysis/analysis.hpp"

namespace lanewise::detail::sparse {

struct PivotChoice {
  std::optional<HostLayout> better{};  ///< With pivots that suit more of the samples than the present ones.
  bool saw_regular_lane = false;       ///< If not, the values have said nothing.
};

/// Waits for the device. Pivots come only from lanes that have been factored well with them.
template <class T>
PivotChoice choose_pivots(const Analysis& analysis, const Device& device, const Matrices<T>& a);

}  // namespace lanewise::detail::sparse

#pragma once

#include "core/backend.hpp"

namespace lanewise::detail::cpu {

template <class T>
BackendPtr<T> make_eigen_lu(const Device& device, const Problem& problem);

template <class T>
BackendPtr<T> make_tiled_lu(const Device& device, const Problem& problem);

/// Beyond this n, a pack of lanes is too large for a core's own cache.
inline constexpr Index kLargestSimd = 160;

template <class T>
BackendPtr<T> make_simd_lu(const Device& device, const Problem& problem);

}  // namespace lanewise::detail::cpu

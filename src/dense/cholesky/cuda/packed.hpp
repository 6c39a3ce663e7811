#pragma once

#include "core/backend.hpp"

namespace lanewise::detail::cuda {

inline constexpr Index kLargestPackedCholesky = 64;

template <class T>
BackendPtr<T> make_packed_cholesky(const Problem& problem, double tolerance);

}  // namespace lanewise::detail::cuda

#pragma once

#include "core/backend.hpp"

namespace lanewise::detail::dense {

/// Method::cholesky for dense lanes, on either device.
template <class T>
BackendPtr<T> make_cholesky(const Device& device, const Problem& problem, double tolerance);

}  // namespace lanewise::detail::dense

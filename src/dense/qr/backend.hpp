#pragma once

#include "core/backend.hpp"

namespace lanewise::detail::dense {

/// Method::qr for dense lanes, on either device.
template <class T>
BackendPtr<T> make_qr(const Device& device, const Problem& problem, double tolerance);

}  // namespace lanewise::detail::dense

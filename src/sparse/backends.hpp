// The backends for sparse lanes.
#pragma once

#include "core/backend.hpp"
#include "sparse/analysis/analysis.hpp"

namespace lanewise::detail::sparse {

template <class T>
BackendPtr<T> make_backend(const Device& device, AnalysisPtr analysis, Index lanes);

/// Writes each lane out in full, for a dense backend to factor.
template <class T>
BackendPtr<T> make_expanding(const Device& device, const Pattern& pattern, Index lanes, BackendPtr<T> dense);

template <class T>
BackendPtr<T> make_cpu_backend(const Device& device, AnalysisPtr analysis, Index lanes);

template <class T>
BackendPtr<T> make_gpu_backend(const Device& device, AnalysisPtr analysis, Index lanes);

/// The size of the cache of fallback.hpp.
Index cache_lines(const Analysis& analysis, Index lanes, std::size_t scalar_bytes);

}  // namespace lanewise::detail::sparse

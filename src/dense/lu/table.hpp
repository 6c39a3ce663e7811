#pragma once

#include <span>
#include <string_view>

#include "core/backend.hpp"

namespace lanewise::detail {

template <class T>
struct BackendRow {
  std::string_view name;
  bool on_gpu;
  bool has_diagonal_first;
  bool has_single;
  Index (*largest_n)(const Hardware&);
  BackendPtr<T> (*make)(const Device&, const Problem&);  ///< Null if it lacks this scalar.
};

/// Every backend in this build. Tests and benchmarks reach each row through backend_names().
template <class T>
std::span<const BackendRow<T>> backend_table();

/// Throws UsageError when the device has no backend of that name.
template <class T>
const BackendRow<T>& find_backend(std::string_view name, bool on_gpu);

}  // namespace lanewise::detail

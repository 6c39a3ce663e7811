#pragma once

#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

/// For each lane. NVIDIA's batched routines want a pointer to it.
template <class T>
struct PointToLanes {
  T* first;
  Index stride;
  T** pointers;

  LANEWISE_PORTABLE void operator()(const Team auto& /*team*/, Index lane) const {
    pointers[lane] = first + lane * stride;
  }
};

}  // namespace lanewise::detail::dense

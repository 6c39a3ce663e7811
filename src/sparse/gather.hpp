// Forms chosen entries of each lane's matrix, and writes them out one after the other.
#pragma once

#include <lanewise/device.hpp>

#include "sparse/layout.hpp"

namespace lanewise::detail::sparse {

/// The entry of `sources[k]` in each lane goes to `out[lane*count + k]`.
template <class T>
struct Gather {
  const Source* sources;
  Index count;
  T* out;
};

template <class T>
void gather(const Device& device, const Matrices<T>& a, const Gather<T>& entries);

template <class T>
void gather_on_gpu(const Device& device, const Matrices<T>& a, const Gather<T>& entries);

}  // namespace lanewise::detail::sparse

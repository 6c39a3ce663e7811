#pragma once

#include <lanewise/error.hpp>

#include <new>

namespace lanewise::detail::sparse {

/// The analysis lives in standard containers. Returns `work()`, with their failure turned into our own error.
template <class Work>
auto in_host_memory(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw OutOfMemory("cannot allocate the analysis of a sparse pattern in the host's memory");
  }
}

}  // namespace lanewise::detail::sparse

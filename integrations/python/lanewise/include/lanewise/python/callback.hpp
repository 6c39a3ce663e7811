// The callbacks of a staged model, as a module exports them and src/staged.cpp calls them.
#pragma once

#include <lanewise/batch.hpp>

namespace lanewise::python {

/// The lanes in flight. The entries of a lane's `y` and `out` are adjacent.
template <class T>
struct Call {
  Index count;
  const Index* lanes;
  const T* t;
  Batch<const T> y;
  Batch<const T> parameters;  ///< Of all the caller's lanes.
  Batch<T> out;
  T* scratch;  ///< As much for each point as the callback asked for.
};

}  // namespace lanewise::python

#define LANEWISE_CALL_PART(name, part, k) \
  name(part, call.t[k], &call.y(k, 0), call.parameters.lane(call.lanes[k]), &call.out(k, 0))

#ifdef __CUDACC__
// Mapping: a thread per point and part, so that a few large lanes still fill many threads.
// Layout:  a thread reads and writes runs of its own lane, which the L1 cache gathers.
// Limit:   memory.
#define LANEWISE_EXPORT_IN_PARTS(name, T, parts)                                      \
  extern "C" __global__ void lanewise_##name(const lanewise::python::Call<T> call) {  \
    const lanewise::Index k = lanewise::Index{blockIdx.x} * blockDim.x + threadIdx.x; \
    if (k < call.count) LANEWISE_CALL_PART(name, blockIdx.y, k);                      \
  }
#else
#define LANEWISE_EXPORT_IN_PARTS(name, T, parts)                                          \
  extern "C" LANEWISE_API void lanewise_##name(const lanewise::python::Call<T> call) {    \
    for (int part = 0; part < (parts); ++part) {                                          \
      for (lanewise::Index k = 0; k < call.count; ++k) LANEWISE_CALL_PART(name, part, k); \
    }                                                                                     \
  }
#endif

// A reactor's callbacks, for the staged driver.
#pragma once

#include <lanewise/chemistry/detail/bordered.hpp>
#include <lanewise/python/callback.hpp>

namespace lanewise::python {

template <class Model, chemistry::detail::Result R>
LANEWISE_PORTABLE void call_reactor(const Call<double>& call) {
  auto* const storage = reinterpret_cast<typename Model::Storage*>(call.scratch);
#ifdef __CUDACC__
  const Index k = blockIdx.x;
  Model::template by_block<R>(&call.y(k, 0), call.parameters.lane(call.lanes[k]), &call.out(k, 0),
                              storage[k]);
#else
  for (Index k = 0; k < call.count; ++k) {
    Model::template evaluate<R>(detail::OneThread{}, &call.y(k, 0), call.parameters.lane(call.lanes[k]),
                                &call.out(k, 0), *storage);
  }
#endif
}

}  // namespace lanewise::python

#ifdef __CUDACC__
#define LANEWISE_REACTOR_ENTRY(Model) __global__ void __launch_bounds__(Model::kThreads)
#else
#define LANEWISE_REACTOR_ENTRY(Model) LANEWISE_API void
#endif

#define LANEWISE_EXPORT_REACTOR(Model, name)                                                            \
  extern "C" LANEWISE_REACTOR_ENTRY(Model) lanewise_##name(const lanewise::python::Call<double> call) { \
    lanewise::python::call_reactor<Model, lanewise::chemistry::detail::Result::name>(call);             \
  }

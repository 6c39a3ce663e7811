#include "sparse/analysis/metis.hpp"

#include <lanewise/error.hpp>

#if LANEWISE_WITH_METIS
#include <dlfcn.h>
#include <metis.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <new>

#include "core/message.hpp"

namespace lanewise::detail::sparse {
namespace {

/// METIS_NodeND installs handlers for SIGTERM and SIGABRT. This entry finds the same kind of order without.
using Dissect = decltype(&METIS_NodeNDP);

/// METIS seeds and draws from rand(). A copy in a link map of its own has its own C library, and so its own
/// rand(). Null where there can be no such copy, as when METIS is linked statically.
Dissect load_private_copy() {
#ifdef LM_ID_NEWLM
  Dl_info linked{};
  if (dladdr(reinterpret_cast<void*>(&METIS_NodeNDP), &linked) == 0) return nullptr;
  if (void* const copy = dlmopen(LM_ID_NEWLM, linked.dli_fname, RTLD_NOW)) {
    return reinterpret_cast<Dissect>(dlsym(copy, "METIS_NodeNDP"));
  }
#endif
  return nullptr;
}

/// Failing that, the program's generator is set aside during the call.
int dissect_with_spare_generator(auto... arguments) {
  alignas(long) std::array<char, 128> spare{};
  char* const programs = initstate(1, spare.data(), spare.size());
  const int code = METIS_NodeNDP(arguments...);
  setstate(programs);
  return code;
}

/// METIS aborts when memory runs out, so throw std::bad_alloc first unless its coarsened graphs will fit.
void require_room_for(const Lists& graph) {
  constexpr std::size_t kIndicesPerNode = 64;
  constexpr std::size_t kIndicesPerEdge = 16;
  const std::size_t indices = kIndicesPerNode * graph.starts.size() + kIndicesPerEdge * graph.items.size();
  ::operator delete(::operator new(indices * sizeof(idx_t)));
}

}  // namespace

void require_metis() {}

std::vector<int> nested_dissection(const Lists& graph) {
  const idx_t n = graph.size();
  std::vector<idx_t> starts(graph.starts.begin(), graph.starts.end());
  std::vector<idx_t> items(graph.items.begin(), graph.items.end());
  std::vector<idx_t> order(n);
  std::vector<idx_t> steps(n);
  idx_t part_size = 0;

  static std::mutex one_generator;
  const std::scoped_lock lock(one_generator);
  static const Dissect private_copy = load_private_copy();
  const Dissect dissect = private_copy ? private_copy : Dissect{dissect_with_spare_generator};
  require_room_for(graph);
  const int code = dissect(n, starts.data(), items.data(), /*vwgt=*/nullptr, /*npes=*/1, /*options=*/nullptr,
                           order.data(), steps.data(), &part_size);
  if (code != METIS_OK) throw Error(message("METIS failed with code ", code));
  return {order.begin(), order.end()};
}

}  // namespace lanewise::detail::sparse
#else
namespace lanewise::detail::sparse {

void require_metis() { throw UsageError("options.ordering is metis, but this build has no METIS"); }

std::vector<int> nested_dissection(const Lists& /*graph*/) {
  require_metis();
  return {};
}

}  // namespace lanewise::detail::sparse
#endif

// MAGMA as a peer. It is loaded at run time, so that nothing links to it.
#include <lanewise/detail/portable.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "core/message.hpp"
#include "lapack_peer.hpp"

namespace lanewise::bench {
namespace {

using Queue = void*;

/// Calls a function of MAGMA's C interface, built with 32-bit integers, whose parameters are the arguments'.
template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  static void* const library = dlopen(magma_path(), RTLD_LAZY);
  if (library == nullptr) throw Error(detail::message("MAGMA_LIB: cannot load ", magma_path()));
  void* function = dlsym(library, name);
  if (function == nullptr) throw Error(detail::message("MAGMA_LIB has no ", name));
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}

Queue default_stream_queue() {
  Queue queue = nullptr;
  void* const none = nullptr;
  call("magma_init");
  call("magma_queue_create_from_cuda_internal", Device::cuda().gpu(), none, none, none, &queue, __func__,
       __FILE__, __LINE__);
  return queue;
}

class Magma final : public LapackPeer {
 public:
  explicit Magma(const Task& task)
      : LapackPeer(task), pivot_lists_(lane_pointers(pivots_.data(), lanes_, n_)) {
    static Queue shared = default_stream_queue();
    queue_ = shared;
  }

  void factor() override {
    call("magma_dgetrf_batched", n_, n_, matrices_.data(), n_, pivot_lists_.data(), info_.data(), lanes_,
         queue_);
  }

  void solve() override {
    constexpr int kNoTranspose = 111;
    constexpr int kMostLanes = 65535;
    const int step = detail::ceil_div(lanes_, detail::ceil_div(lanes_, kMostLanes));
    for (int first = 0; first < lanes_; first += step) {
      call("magma_dgetrs_batched", kNoTranspose, n_, per_lane_, matrices_.data() + first, n_,
           pivot_lists_.data() + first, vectors_.data() + first, n_, std::min(step, lanes_ - first), queue_);
    }
  }

 private:
  Buffer<int*> pivot_lists_;
  Queue queue_ = nullptr;
};

}  // namespace

const char* magma_path() { return std::getenv("MAGMA_LIB"); }

std::string magma_version() {
  int major = 0;
  int minor = 0;
  int micro = 0;
  call("magma_version", &major, &minor, &micro);
  return detail::message(major, '.', minor, '.', micro);
}

ContestantPtr make_magma(const Task& task) { return std::make_unique<Magma>(task); }

}  // namespace lanewise::bench

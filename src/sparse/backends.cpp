#include "sparse/backends.hpp"

#include <utility>

#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::sparse {
namespace {

template <class T>
class Expanding final : public Backend<T> {
 public:
  Expanding(Device device, const Pattern& pattern, Index lanes, BackendPtr<T> dense)
      : device_(std::move(device)), n_(pattern.n), sources_(n_ * n_), dense_(std::move(dense)) {
    listing_ = {.lanes = lanes, .count = n_ * n_};
    for (int entry = 0; entry < std::ssize(pattern.entries); ++entry) {
      sources_[pattern.entries[entry].column * n_ + pattern.entries[entry].row] = source_of(pattern, entry);
    }
  }

  void reserve(Arena& arena) override {
    dense_->reserve(arena);
    listing_.sources = upload(sources_, arena, device_);
    listing_.out = arena.take<T>(listing_.lanes * listing_.count);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    listing_.lanes = a.lanes;
    listing_.a = a;
    write_out(device, listing_);
    dense_->factor(device, {.lanes = a.lanes, .values = {listing_.out, n_ * n_, 1, n_}}, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override { dense_->solve(device, b); }

 private:
  Device device_;
  Index n_;
  std::vector<Source> sources_;
  BackendPtr<T> dense_;
  Listing<T> listing_;
};

}  // namespace

template <class T>
void write_out(const Device& device, const Listing<T>& listing) {
#if LANEWISE_WITH_CUDA
  if (device.is_gpu()) return write_out_on_gpu(device, listing);
#endif
  cpu::for_each_share(device.threads(), listing.lanes, [&](int /*share*/, Index begin, Index end) {
    const auto [a, lanes, sources, count, out] = listing;
    for (Index lane = begin; lane < end; ++lane) {
      for (Index k = 0; k < count; ++k) out[lane * count + k] = sources[k].read(a, lane);
    }
  });
}

template <class T>
BackendPtr<T> make_backend(const Device& device, PlanPtr plan, Index lanes) {
#if LANEWISE_WITH_CUDA
  if (device.is_gpu()) return make_gpu_backend<T>(device, std::move(plan), lanes);
#endif
  return make_cpu_backend<T>(device, std::move(plan), lanes);
}

template <class T>
BackendPtr<T> make_expanding(const Device& device, const Pattern& pattern, Index lanes, BackendPtr<T> dense) {
  return std::make_unique<Expanding<T>>(device, pattern, lanes, std::move(dense));
}

#define LANEWISE_INSTANTIATE(T)                                       \
  template void write_out(const Device&, const Listing<T>&);          \
  template BackendPtr<T> make_backend(const Device&, PlanPtr, Index); \
  template BackendPtr<T> make_expanding(const Device&, const Pattern&, Index, BackendPtr<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

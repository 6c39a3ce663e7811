#include "sparse/backends.hpp"

#include <algorithm>
#include <utility>

#include "sparse/gather.hpp"
#include "sparse/host_memory.hpp"

namespace lanewise::detail::sparse {
namespace {

template <class T>
class Expanding final : public Backend<T> {
 public:
  Expanding(Device device, const Pattern& pattern, Index lanes, BackendPtr<T> dense)
      : device_(std::move(device)),
        n_(pattern.n),
        lanes_(lanes),
        sources_(n_ * n_),
        dense_(std::move(dense)) {
    for (int entry = 0; entry < std::ssize(pattern.entries); ++entry) {
      sources_[pattern.entries[entry].column * n_ + pattern.entries[entry].row] = source_of(pattern, entry);
    }
  }

  void reserve(Arena& arena) override {
    dense_->reserve(arena);
    entries_ = {upload(sources_, arena, device_), n_ * n_, arena.take<T>(lanes_ * n_ * n_)};
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    gather(device, a, entries_);
    dense_->factor(device, {.lanes = a.lanes, .values = {entries_.out, n_ * n_, 1, n_}}, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override { dense_->solve(device, b); }

 private:
  Device device_;
  Index n_;
  Index lanes_;
  std::vector<Source> sources_;
  BackendPtr<T> dense_;
  Gather<T> entries_{};
};

}  // namespace

Index cache_lines(const Analysis& analysis, Index lanes, std::size_t scalar_bytes) {
  constexpr Index kShareOfFactors = 8;
  constexpr std::size_t kLeastBytes = std::size_t{16} << 20;
  constexpr Index kMostLines = 512;
  const Index room = std::max(lanes * analysis.layout.slots / kShareOfFactors,
                              static_cast<Index>(kLeastBytes / scalar_bytes));
  return std::clamp<Index>(room / std::max(analysis.fallback.slots, 1), 1, std::min(lanes, kMostLines));
}

template <class T>
BackendPtr<T> make_backend(const Device& device, AnalysisPtr analysis, Index lanes) {
  return in_host_memory([&] {
#if LANEWISE_WITH_CUDA
    if (device.is_gpu()) return make_gpu_backend<T>(device, std::move(analysis), lanes);
#endif
    return make_cpu_backend<T>(device, std::move(analysis), lanes);
  });
}

template <class T>
BackendPtr<T> make_expanding(const Device& device, const Pattern& pattern, Index lanes, BackendPtr<T> dense) {
  return in_host_memory(
      [&] { return std::make_unique<Expanding<T>>(device, pattern, lanes, std::move(dense)); });
}

#define LANEWISE_INSTANTIATE(T)                                           \
  template BackendPtr<T> make_backend(const Device&, AnalysisPtr, Index); \
  template BackendPtr<T> make_expanding(const Device&, const Pattern&, Index, BackendPtr<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

// Stands in for the CUDA runtime in a build without it. No GPU Device can be made, so all that needs one
// refuses.
#include <lanewise/error.hpp>

#include "runtime/cuda/modules.hpp"
#include "runtime/cuda/runtime.hpp"

namespace lanewise::detail::cuda {
namespace {

[[noreturn]] void refuse() { throw DeviceError("no GPU is usable: Lanewise was built without CUDA"); }

}  // namespace

int current_gpu() { refuse(); }
void require_usable(int /*gpu*/) { refuse(); }
bool push_gpu(int /*gpu*/) noexcept { return false; }
void pop_gpu(int /*gpu*/) noexcept {}
void open_range(const char* /*name*/) noexcept {}
void close_range() noexcept {}
Hardware hardware(const Device& /*device*/) { refuse(); }
int gpu_holding(const void* /*memory*/, int /*asker*/) { refuse(); }
void* allocate(std::size_t /*bytes*/) { refuse(); }
void deallocate(void* /*memory*/) noexcept {}
void synchronize(const Device& /*device*/) { refuse(); }
void copy(const Device& /*device*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }
void order_streams(const Device& /*device*/, CUstream_st* /*later*/) { refuse(); }
bool is_busy(const Device& /*device*/) { refuse(); }
std::shared_ptr<CUstream_st> make_side_stream() { refuse(); }
std::shared_ptr<void> load_library(const std::string& /*path*/) { refuse(); }
void* find_kernel(void* /*library*/, const char* /*name*/) { refuse(); }
void* find_variable(void* /*library*/, const char* /*name*/) { refuse(); }
void enqueue_clear(const Device& /*device*/, void* /*memory*/, std::size_t /*bytes*/) { refuse(); }
void enqueue_fill(const Device& /*device*/, LaneStatus* /*status*/, Index /*lanes*/, LaneStatus /*value*/) {
  refuse();
}
void enqueue_tally(const Device& /*device*/, const LaneStatus* /*status*/, Index /*lanes*/,
                   Tally* /*tally*/) {
  refuse();
}

}  // namespace lanewise::detail::cuda

// The head of a Schedule. Its check is that of kGrowthLimit, with the largest entry as the norm.
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include <utility>

#include "runtime/cuda/rows.cuh"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse::cuda {
namespace {

using namespace detail::cuda;

/// The start of a block's shared memory. The cells follow.
struct alignas(kHeadBoardBytes) Board {
  int norm_bits;
};

/// A thread's part in one lane.
template <class T, bool AllOnChip>
class Head {
 public:
  __device__ __forceinline__ Head(const Schedule& schedule, const Factors<T>& factors, Index lane)
      : schedule_(schedule),
        layout_(factors.layout),
        slots_(opaque(factors.slots(lane))),
        for_tail_(factors.step_sizes(lane)),
        board_(*in_register(dynamic_shared<Board>())) {}

  __device__ __forceinline__ void load(const Matrices<T>& given, Index lane) {
    if (thread_in_block() == 0) board_.norm_bits = 0;
    for (int cell = thread_in_block(); cell <= schedule_.on_chip; cell += block_threads()) on_chip(cell) = 0;
    if constexpr (!AllOnChip) {
#pragma unroll 4
      for (int slot = thread_in_block(); slot < layout_.slots; slot += block_threads()) {
        if (__ldg(&schedule_.of_slots[slot].cell) < 0) slots_[slot] = 0;
      }
    }
    __syncthreads();

    const T scale = given.scale(lane);
    const T* const given_values = opaque(given.values.address(lane, 0, 0));
    int bits = 0;
#pragma unroll 1
    for (int first = thread_in_block(); first < schedule_.entries; first += kDepth * block_threads()) {
      T values[kDepth];
      int codes[kDepth];
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        const int entry = first + d * block_threads();
        values[d] = entry < schedule_.given ? __ldg(given_values + entry * given.values.row_stride) : T(0);
        codes[d] = __ldg(schedule_.of_entries + min(entry, schedule_.entries - 1));
      }
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        const int entry = first + d * block_threads();
        if (entry >= schedule_.entries) break;
        T value = (codes[d] & 1) != 0 ? given.diagonal : T(0);
        if (entry < schedule_.given) {
          value = fma(scale, values[d], given.mass.data ? *given.mass.address(lane, entry, 0) : value);
        }
        at(codes[d] >> 1) = value;
        bits = max(bits, magnitude_bits(value));
      }
    }
    bits = warp_max(bits);
    if (thread_in_warp() == 0) atomicMax(&board_.norm_bits, bits);
    __syncthreads();
  }

  __device__ __forceinline__ void factor(bool tests_diagonal) {
    const int warp = uniform_warp_in_block();
    const Start start = schedule_.starts[warp];
    const int end = schedule_.starts[warp + 1].chunk;
    const Terms* terms = schedule_.terms + start.terms + thread_in_warp();
    const Target* const targets = schedule_.targets + thread_in_warp();
    Terms next_terms = read_whole(terms);
    Chunk next_chunk = read_whole(schedule_.chunks + start.chunk);
    Target next_target = read_whole(targets + start.chunk * kWarp);
#pragma unroll 1
    for (int next = start.chunk + 1; next <= end; ++next) {
      const Chunk chunk = std::exchange(next_chunk, read_whole(schedule_.chunks + next));
      const Target target = std::exchange(next_target, read_whole(targets + next * kWarp));
      T sum = 0;
      T size = 0;
#pragma unroll 1
      for (int d = 0; d < chunk.depth; ++d) {
        const Terms now = std::exchange(next_terms, read_whole(terms += kWarp));
#pragma unroll
        for (const auto [lower, upper] : now.each) {
          const T product = at(lower) * at(upper);
          sum += product;
          size += fabs(product);
        }
      }
      if (chunk.width > 1) {
        sum = warp_sum(sum, chunk.width);
        size = warp_sum(size, chunk.width);
      }
      if (target.cell != kNoCell) settle(target, sum, size * (1 / kSharedGrowthLimit<T>), tests_diagonal);
#pragma unroll 1
      for (int barrier = 0; barrier < chunk.barriers; ++barrier) __syncthreads();
    }
  }

  /// Returns whether the whole lane has passed so far.
  __device__ __forceinline__ bool store() {
#pragma unroll 1
    for (int first = thread_in_block(); first < layout_.slots; first += kDepth * block_threads()) {
      Target from[kDepth];
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        from[d] =
            read_whole(schedule_.of_slots +
                       (first + d * block_threads() < layout_.slots ? first + d * block_threads() : first));
      }
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        const int slot = first + d * block_threads();
        const T value = at(from[d].cell) * (from[d].pivot == kNoCell ? T(1) : at(from[d].pivot));
        good_ = good_ && (slot >= layout_.slots || is_finite(value));
        const bool changes = from[d].cell >= 0 || from[d].pivot != kNoCell;
        if (slot < layout_.slots && changes) slots_[slot] = value;
      }
    }
    if (thread_in_block() == 0) for_tail_[0] = from_magnitude_bits<T>(board_.norm_bits);
    return __syncthreads_and(good_);
  }

 private:
  static constexpr int kDepth = 8;

  __device__ __forceinline__ T& on_chip(Cell cell) const { return reinterpret_cast<T*>(&board_ + 1)[cell]; }

  __device__ __forceinline__ T& at(Cell cell) const {
    if constexpr (AllOnChip) return on_chip(cell);
    return (cell >= 0 ? &on_chip(0) : slots_)[max(cell, ~cell)];
  }

  /// `growth` is the products' share of the limit.
  __device__ __forceinline__ void settle(Target target, T sum, T growth, bool tests_diagonal) {
    const T given = at(target.cell);
    T value = given - sum;
    good_ = good_ && magnitude_bits(growth) <= board_.norm_bits;
    if (target.pivot == target.cell) {
      const int step = max(target.cell, ~target.cell);
      good_ = good_ && (!tests_diagonal || growth <= fabs(given));
      if (step >= layout_.n - schedule_.tail) {
        for_tail_[step] = fabs(given) - growth;
      } else {
        good_ = good_ && pivot_fault(value) == Reason::none;
        value = 1 / value;
      }
    } else if (target.pivot != kNoCell) {
      value *= at(target.pivot);
    }
    at(target.cell) = value;
  }

  const Schedule& schedule_;
  const Layout& layout_;
  T* slots_;
  T* for_tail_;
  Board& board_;
  bool good_ = true;
};

// Mapping: a block per lane, and a warp per Chunk.
// Layout:  reads the entries and writes the slots in order. In between, all that fits lies in shared memory.
// Limit:   shared memory, where a term's two reads are scattered, and the latency of each level.
template <class T, bool AllOnChip>
__global__ void __launch_bounds__(1024) head_kernel(Index first_block, Matrices<T> given, Factors<T> factors,
                                                    Schedule schedule, Limits<T> limits) {
  const Index lane = block_number(first_block);
  Head<T, AllOnChip> head(schedule, factors, lane);
  head.load(given, lane);
  head.factor(limits.tests_diagonal);
  const bool good = head.store();
  if (thread_in_block() == 0) factors.status[lane] = {.fell_back = !good};
}

}  // namespace

template <class T>
void enqueue_head(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                  const Schedule& schedule, Limits<T> limits) {
  const Grid grid{factors.lanes, schedule.warps * kWarp, sizeof(Board) + (schedule.on_chip + 1) * sizeof(T)};
  launch(schedule.on_chip == factors.layout.slots ? head_kernel<T, true> : head_kernel<T, false>, grid,
         stream, a, factors, schedule, limits);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_head(CUstream_st*, const Matrices<T>&, const Factors<T>&, const Schedule&, Limits<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

// The head of a Schedule, with its part of the check in growth.hpp.
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

#include <utility>

#include "runtime/cuda/rows.cuh"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse::cuda {
namespace {

using namespace detail::cuda;

/// The start of a block's shared memory. The cells follow.
struct alignas(kHeadReservedBytes) SharedStorage {
  int largest_entry_bits;
};

/// A thread's part in one lane.
template <class T, bool AllOnChip>
class Head {
 public:
  __device__ __forceinline__ Head(const Schedule& schedule, const Factors<T>& factors,
                                  const GrowthLimits<T>& limits, Index lane)
      : schedule_(schedule),
        limits_(limits),
        layout_(factors.layout),
        slots_(opaque(factors.slots(lane))),
        given_sizes_{factors.scratch(lane)},
        storage_(*in_register(dynamic_shared<SharedStorage>())) {}

  __device__ __forceinline__ void load(const Matrices<T>& given, Index lane) {
    if (thread_in_block() == 0) storage_.largest_entry_bits = 0;
    for (int cell = thread_in_block(); cell <= schedule_.on_chip; cell += block_threads()) on_chip(cell) = 0;
    if constexpr (!AllOnChip) {
#pragma unroll 4
      for (int slot = thread_in_block(); slot < layout_.slots; slot += block_threads()) {
        if (__ldg(&schedule_.of_slots[slot].cell) < 0) slots_[slot] = 0;
      }
    }
    if (layout_.has_stand_ins) {
      const auto read = [&](int p) { return layout_.sources[p].read(given, lane); };
#pragma unroll 1
      for (int step = thread_in_block(); step < layout_.n; step += block_threads()) {
        given_sizes_.diagonal_entry(step) = layout_.stand_ins[step].size(read);
      }
    }
    __syncthreads();

    const T scale = given.scale(lane);
    const T* const given_values = opaque(given.values.address(lane, 0, 0));
    int bits = 0;
#pragma unroll 1
    for (int first = thread_in_block(); first < schedule_.entries; first += kInFlight * block_threads()) {
      T values[kInFlight];
      int codes[kInFlight];
#pragma unroll
      for (int d = 0; d < kInFlight; ++d) {
        const int entry = first + d * block_threads();
        values[d] = entry < schedule_.given ? __ldg(given_values + entry * given.values.row_stride) : T(0);
        codes[d] = __ldg(schedule_.of_entries + min(entry, schedule_.entries - 1));
      }
#pragma unroll
      for (int d = 0; d < kInFlight; ++d) {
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
    if (thread_in_warp() == 0) atomicMax(&storage_.largest_entry_bits, bits);
    __syncthreads();
  }

  __device__ __forceinline__ void factor() {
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
      int product_bits = 0;
#pragma unroll 1
      for (int d = 0; d < chunk.depth; ++d) {
        const Terms now = std::exchange(next_terms, read_whole(terms += kWarp));
#pragma unroll
        for (const auto [lower, upper] : now.each) {
          const T product = at(lower) * at(upper);
          sum += product;
          product_bits = max(product_bits, magnitude_bits(product));
        }
      }
      if (chunk.width > 1) {
        sum = warp_sum(sum, chunk.width);
        product_bits = warp_max(product_bits, chunk.width);
      }
      if (target.cell != kNoCell) settle(target, sum, from_magnitude_bits<T>(product_bits));
#pragma unroll 1
      for (int barrier = 0; barrier < chunk.barriers; ++barrier) __syncthreads();
    }
  }

  /// Returns whether the whole lane has passed so far.
  __device__ __forceinline__ bool store() {
#pragma unroll 1
    for (int first = thread_in_block(); first < layout_.slots; first += kInFlight * block_threads()) {
      Target from[kInFlight];
#pragma unroll
      for (int d = 0; d < kInFlight; ++d) {
        from[d] =
            read_whole(schedule_.of_slots +
                       (first + d * block_threads() < layout_.slots ? first + d * block_threads() : first));
      }
#pragma unroll
      for (int d = 0; d < kInFlight; ++d) {
        const int slot = first + d * block_threads();
        const T value = at(from[d].cell) * (from[d].pivot == kNoCell ? T(1) : at(from[d].pivot));
        good_ = good_ && (slot >= layout_.slots || is_finite(value));
        const bool changes = from[d].cell >= 0 || from[d].pivot != kNoCell;
        if (slot < layout_.slots && changes) slots_[slot] = value;
      }
    }
    if (thread_in_block() == 0) given_sizes_.largest_entry() = largest_entry();
    return __syncthreads_and(good_);
  }

 private:
  static constexpr int kInFlight = 8;

  __device__ __forceinline__ T& on_chip(Cell cell) const { return reinterpret_cast<T*>(&storage_ + 1)[cell]; }

  __device__ __forceinline__ T& at(Cell cell) const {
    if constexpr (AllOnChip) return on_chip(cell);
    return (cell >= 0 ? &on_chip(0) : slots_)[max(cell, ~cell)];
  }

  [[nodiscard]] __device__ __forceinline__ T largest_entry() const {
    return from_magnitude_bits<T>(storage_.largest_entry_bits);
  }

  __device__ __forceinline__ void settle(Target target, T sum, T largest_product) {
    const T given = at(target.cell);
    T value = given - sum;
    good_ = good_ && largest_product <= limits_.product_bound(largest_entry());
    if (target.pivot == target.cell) {
      const int step = max(target.cell, ~target.cell);
      const T entry =
          layout_.has_stand_ins ? fmax(fabs(given), given_sizes_.diagonal_entry(step)) : fabs(given);
      good_ = good_ && largest_product <= limits_.diagonal_product_bound(entry);
      if (step >= layout_.n - schedule_.tail) {
        given_sizes_.diagonal_entry(step) = entry;
      } else {
        good_ = good_ && is_finite(value) && fabs(value) >= limits_.pivot_floor(largest_entry());
        value = 1 / value;
      }
    } else if (target.pivot != kNoCell) {
      value *= at(target.pivot);
    }
    at(target.cell) = value;
  }

  const Schedule& schedule_;
  const GrowthLimits<T>& limits_;
  const Layout& layout_;
  T* slots_;
  GivenSizes<T> given_sizes_;
  SharedStorage& storage_;
  bool good_ = true;
};

// Mapping: a block per lane, and a warp per Chunk.
// Layout:  reads the entries and writes the slots in order. In between, all that fits lies in shared memory.
// Limit:   shared memory, where a term's two reads are scattered, and the latency of each level.
template <class T, bool AllOnChip>
__global__ void __launch_bounds__(kMostHeadWarps* kWarp)
    head_kernel(Index first_block, Matrices<T> given, Factors<T> factors, Schedule schedule,
                GrowthLimits<T> limits) {
  const Index lane = block_number(first_block);
  Head<T, AllOnChip> head(schedule, factors, limits, lane);
  head.load(given, lane);
  head.factor();
  const bool good = head.store();
  if (thread_in_block() == 0) factors.status[lane] = {.fell_back = !good};
}

}  // namespace

template <class T>
void enqueue_head(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                  const Schedule& schedule, GrowthLimits<T> limits) {
  const Grid grid{factors.lanes, schedule.warps * kWarp,
                  sizeof(SharedStorage) + (schedule.on_chip + 1) * sizeof(T)};
  launch(schedule.on_chip == factors.layout.slots ? head_kernel<T, true> : head_kernel<T, false>, grid,
         stream, a, factors, schedule, limits);
}

#define LANEWISE_INSTANTIATE(T)                                                                    \
  template void enqueue_head(CUstream_st*, const Matrices<T>&, const Factors<T>&, const Schedule&, \
                             GrowthLimits<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

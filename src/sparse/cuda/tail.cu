// The tail of a Schedule. The tensor cores get through its zeros sooner than indices could avoid them.
#include <lanewise/kernel/detail/block/crout.cuh>
#include <lanewise/kernel/detail/block/growth.cuh>

#include "runtime/cuda/rows.cuh"
#include "sparse/cuda/kernels.hpp"

namespace lanewise::detail::sparse::cuda {
namespace {

using namespace detail::cuda;
using namespace shared::diagonal;
using shared::kSide;

/// The slots of the tail's columns, which are three runs, numbered as Schedule::positions is.
struct TailSlots {
  int size;
  int upper_start;
  int count;
  int offsets[3];

  __device__ __forceinline__ TailSlots(const Layout& layout, int tail) : size(tail) {
    const int head = layout.n - tail;
    const int lower = layout.lower[head];
    const int upper = layout.upper[head];
    upper_start = tail + layout.lower[layout.n] - lower;
    count = upper_start + layout.slots - upper;
    offsets[0] = head;
    offsets[1] = lower - tail;
    offsets[2] = upper - upper_start;
  }

  __device__ __forceinline__ int operator[](int k) const {
    return k + (k < size ? offsets[0] : k < upper_start ? offsets[1] : offsets[2]);
  }
};

/// Calls `use(slot, position, value)` for each slot. Only those that `wanted(position)` picks get their
/// value.
template <int Threads, class T, class Wanted, class Use>
__device__ __forceinline__ void for_each_slot(const TailSlots& tail, const Position* positions, T* slots,
                                              const Wanted& wanted, const Use& use) {
  constexpr int kInFlight = 12;
#pragma unroll 1
  for (int first = thread_in_block(); first < tail.count; first += kInFlight * Threads) {
    T values[kInFlight];
    Position found[kInFlight];
#pragma unroll
    for (int d = 0; d < kInFlight; ++d) {
      const int k = min(first + d * Threads, tail.count - 1);
      found[d] = positions[k];
      values[d] = wanted(found[d]) && k == first + d * Threads ? slots[tail[k]] : T(0);
    }
#pragma unroll
    for (int d = 0; d < kInFlight; ++d) {
      if (first + d * Threads < tail.count) use(slots[tail[first + d * Threads]], found[d], values[d]);
    }
  }
}

/// The magnitude_bits of the row's largest entry to the right of the diagonal.
template <class T>
__device__ __forceinline__ int largest_in_u(const Squares<T>& a, int row) {
  int bits = 0;
#pragma unroll 1
  for (int j = row / kSide; j < a.count; ++j) {
    T values[kSide];
    a.read_row(row, j, values);
#pragma unroll
    for (int c = 0; c < kSide; ++c) {
      if (j * kSide + c > row) bits = max(bits, magnitude_bits(values[c]));
    }
  }
  return bits;
}

// Mapping: a block per lane, with at least a thread a row. See factor_squares.
// Layout:  reads and writes the slots of the tail's columns in order, and found each through its Position.
// Limit:   the corners, which follow each other, since only a few lanes fit a multiprocessor.
template <class T, int Threads, int Blocks>
__global__ void __launch_bounds__(Threads, Blocks)
    tail_kernel(Index first_block, Factors<T> factors, Schedule schedule, GrowthLimits<T> limits) {
  const Index lane = block_number(first_block);
  const int row = thread_in_block();
  GrowthCheck<T, Threads> check;
  const Squares<T> a = check.squares(schedule.tail);
  const TailSlots tail(factors.layout, a.n);
  T* const slots = opaque(factors.slots(lane));
  const GivenSizes<T> given{factors.scratch(lane)};
  const T largest_entry = given.largest_entry();
  const T diagonal_entry = row < a.n ? given.diagonal_entry(factors.layout.n - a.n + row) : T(0);

  for (int i = row; i < a.count * a.count * kWarp; i += Threads) a.first->pairs[i] = {};
  __syncthreads();
  for_each_slot<Threads>(
      tail, schedule.positions, slots, [](Position) { return true; },
      [&](T& /*slot*/, Position at, T value) {
        if (at.row != Position::kHeadRow) a.at(at.row, at.column) = value;
      });
  __syncthreads();
  factor_squares<Threads / kWarp>(a);

  bool finite = true;
  for_each_slot<Threads>(
      tail, schedule.positions, slots, [](Position at) { return at.row == Position::kHeadRow; },
      [&](T& slot, Position at, T value) {
        if (at.row != Position::kHeadRow) value = a.at(at.row, at.column);
        if (at.row == Position::kHeadRow || at.row < at.column) value *= a.at(at.column, at.column);
        finite = finite && is_finite(value);
        slot = value;
      });
  const bool good =
      check.row_passes(a, row < a.n ? largest_in_u(a, row) : 0, diagonal_entry, largest_entry, limits);
  if (!__syncthreads_and(good && finite) && row == 0) factors.status[lane] = {.fell_back = true};
}

struct Policy {
  int threads;
  int blocks_per_sm;  ///< That should fit a multiprocessor's registers.
};

constexpr Policy kShortTail{.threads = 64, .blocks_per_sm = 10};
constexpr Policy kLongTail{.threads = 256, .blocks_per_sm = 2};

template <const Policy& P, class T>
void launch_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule,
                 GrowthLimits<T> limits) {
  const Grid grid{factors.lanes, P.threads, GrowthCheck<T, P.threads>::shared_bytes(schedule.tail)};
  launch(tail_kernel<T, P.threads, P.blocks_per_sm>, grid, stream, factors, schedule, limits);
}

}  // namespace

template <class T>
void enqueue_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule,
                  GrowthLimits<T> limits) {
  const auto launcher =
      schedule.tail <= kShortTail.threads ? launch_tail<kShortTail, T> : launch_tail<kLongTail, T>;
  launcher(stream, factors, schedule, limits);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_tail(CUstream_st*, const Factors<T>&, const Schedule&, GrowthLimits<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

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
  constexpr int kDepth = 12;
#pragma unroll 1
  for (int first = thread_in_block(); first < tail.count; first += kDepth * Threads) {
    T values[kDepth];
    Position places[kDepth];
#pragma unroll
    for (int d = 0; d < kDepth; ++d) {
      const int k = min(first + d * Threads, tail.count - 1);
      places[d] = positions[k];
      values[d] = wanted(places[d]) && k == first + d * Threads ? slots[tail[k]] : T(0);
    }
#pragma unroll
    for (int d = 0; d < kDepth; ++d) {
      if (first + d * Threads < tail.count) use(slots[tail[first + d * Threads]], places[d], values[d]);
    }
  }
}

/// The sum of a row's magnitudes from a column on, none of which counts for more than `most`.
template <class T>
__device__ __forceinline__ T row_sum(const Squares<T>& a, int row, int first_column, T most) {
  T sums[2] = {};
#pragma unroll 1
  for (int j = first_column / kSide; j < a.count; ++j) {
    T values[kSide];
    a.read_row(row, j, values);
#pragma unroll
    for (int c = 0; c < kSide; ++c) {
      if (j * kSide + c >= first_column) sums[c % 2] += fabs(values[c]) > most ? most : fabs(values[c]);
    }
  }
  return sums[0] + sums[1];
}

// Mapping: a block per lane, with at least a thread a row. See factor_squares.
// Layout:  reads and writes the slots of the tail's columns in order, and places each through its Position.
// Limit:   the corners, which follow each other, since only a few lanes fit a multiprocessor.
template <class T, int Threads, int Blocks>
__global__ void __launch_bounds__(Threads, Blocks)
    tail_kernel(Index first_block, Factors<T> factors, Schedule schedule, Limits<T> limits) {
  const Index lane = block_number(first_block);
  const int row = thread_in_block();
  GrowthCheck<T, Threads> check;
  const Squares<T> a = check.squares(schedule.tail);
  const TailSlots tail(factors.layout, a.n);
  T* const slots = opaque(factors.slots(lane));
  const T norm = factors.step_sizes(lane)[0];
  const T diagonal = row < a.n ? factors.step_sizes(lane)[factors.layout.n - a.n + row] : T(0);

  for (int i = row; i < a.count * a.count * kWarp; i += Threads) a.first->pairs[i] = {};
  __syncthreads();
  for_each_slot<Threads>(
      tail, schedule.positions, slots, [](Position) { return true; },
      [&](T& /*slot*/, Position at, T value) {
        if (at.row != Position::kHeadRow) a.at(at.row, at.column) = value;
      });
  __syncthreads();
  // What the head has added to the tail must not pass for a part of the matrix's norm.
  check.note_matrix(row < a.n ? fmax(norm, row_sum(a, row, 0, norm)) : T(0), diagonal);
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
  const bool good = check.passes(a, row < a.n ? row_sum(a, row, row + 1, kLargestFinite<T>) : T(0),
                                 kSharedGrowthLimit<T>, limits.tests_diagonal);
  if (!__syncthreads_and(good && finite) && row == 0) factors.status[lane] = {.fell_back = true};
}

template <int Threads, int Blocks, class T>
void launch_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule, Limits<T> limits) {
  const Grid grid{factors.lanes, Threads, GrowthCheck<T, Threads>::shared_bytes(schedule.tail)};
  launch(tail_kernel<T, Threads, Blocks>, grid, stream, factors, schedule, limits);
}

}  // namespace

template <class T>
void enqueue_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule,
                  Limits<T> limits) {
  const auto launcher = schedule.tail <= 64 ? launch_tail<64, 10, T> : launch_tail<256, 2, T>;
  launcher(stream, factors, schedule, limits);
}

#define LANEWISE_INSTANTIATE(T) \
  template void enqueue_tail(CUstream_st*, const Factors<T>&, const Schedule&, Limits<T>);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

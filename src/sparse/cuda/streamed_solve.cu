#include <utility>

#include "sparse/cuda/columns.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

constexpr SolvePolicy kPolicy{.warps = 4, .blocks_per_sm = 5};

/// A thread's part of the segments whose values are on their way from memory.
template <class T>
class InFlight {
 public:
  __device__ __forceinline__ InFlight(const T* slots, const int* rows)
      : own_values_(opaque(slots + thread_in_warp())), own_rows_(opaque(rows + thread_in_warp())) {}

  /// Thread p passes segment p.
  __device__ __forceinline__ void load(Segment own) {
    const int packed = own.column << 8 | own.count;
#pragma unroll
    for (int p = 0; p < kSegmentsInFlight; ++p) {
      const int first = from_thread(own.first, p);
      const int both = from_thread(packed, p);
      columns_[p] = rows_[p] = both >> 8;
      if (thread_in_warp() >= (both & 255)) continue;
      values_[p] = __ldg(own_values_ + first);
      rows_[p] = __ldg(own_rows_ + first);
    }
  }

  /// A thread without an entry has the column as its row, so it needs no branch to read.
  __device__ __forceinline__ void apply(T* x) const {
#pragma unroll
    for (int p = 0; p < kSegmentsInFlight; ++p) {
      const T updated = fma(-values_[p], x[columns_[p]], x[rows_[p]]);
      if (rows_[p] != columns_[p]) x[rows_[p]] = updated;
      __syncwarp();
    }
  }

 private:
  const T* own_values_;
  const int* own_rows_;
  T values_[kSegmentsInFlight] = {};
  int rows_[kSegmentsInFlight];
  int columns_[kSegmentsInFlight];
};

// Mapping: a warp per right-hand side, which lies in shared memory. Those of one lane are neighbours, so they
//          share its factors through the caches.
// Layout:  reads each slot once, a Segment at a time, and asks for many segments before it uses the first.
// Limit:   the L1 cache and shared memory, where a segment costs the same accesses however short it is.
template <class T>
__global__ void __launch_bounds__(kPolicy.warps* kWarp, kPolicy.blocks_per_sm)
    solve_kernel(Index first_block, Factors<T> factors, const Segment* __restrict__ segments, int count,
                 RightHandSides<T> b) {
  const Index vector = block_number(first_block) * (block_threads() / kWarp) + warp_in_block();
  if (vector >= b.vectors.lanes) return;
  const Index lane = vector / b.per_lane;
  const Layout& layout = factors.layout;
  const auto given = b.vectors.lane(vector);
  if (!is_to_solve(b.vectors, vector, factors.status[lane])) return;

  T* const x = in_register(dynamic_shared<T>() + warp_in_block() * layout.n);
#pragma unroll 4
  for (int i = thread_in_warp(); i < layout.n; i += kWarp) x[i] = given[layout.row_order[i]];
  __syncwarp();

  const T* const slots = factors.slots(lane);
  segments += thread_in_warp() % kSegmentsInFlight;
  InFlight<T> flight(slots, layout.rows);
  flight.load(read_whole(segments));
  Segment upcoming = read_whole(segments + kSegmentsInFlight);
#pragma unroll 1
  for (int done = 0; done < count - 2 * kSegmentsInFlight; done += kSegmentsInFlight) {
    const Segment next = std::exchange(upcoming, read_whole(segments + done + 2 * kSegmentsInFlight));
    flight.apply(x);
    flight.load(next);
  }

#pragma unroll 4
  for (int i = thread_in_warp(); i < layout.n; i += kWarp) {
    given[layout.column_order[i]] = x[i] * slots[i];
  }
}

}  // namespace

template <class T>
void enqueue_streamed_solve(CUstream_st* stream, const Factors<T>& factors, const Segment* segments,
                            int count, const RightHandSides<T>& b) {
  const int warps = std::min(factors.block.warps, kPolicy.warps);
  const Grid grid{ceil_div<Index>(b.vectors.lanes, warps), warps * kWarp,
                  sizeof(T) * factors.layout.n * warps};
  launch(solve_kernel<T>, grid, stream, factors, segments, count, b);
}

#define LANEWISE_INSTANTIATE(T)                                                              \
  template void enqueue_streamed_solve(CUstream_st*, const Factors<T>&, const Segment*, int, \
                                       const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

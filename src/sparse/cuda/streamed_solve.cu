#include <utility>

#include "sparse/cuda/team.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

/// A thread's part of the pieces whose values are on their way from memory.
template <class T>
class Flight {
 public:
  __device__ __forceinline__ Flight(const T* slots, const int* rows)
      : own_values_(opaque(slots + thread_in_warp())), own_rows_(opaque(rows + thread_in_warp())) {}

  /// Thread p passes piece p.
  __device__ __forceinline__ void load(Piece own) {
    const int packed = own.column << 8 | own.count;
#pragma unroll
    for (int p = 0; p < kPiecesInFlight; ++p) {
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
    for (int p = 0; p < kPiecesInFlight; ++p) {
      const T updated = fma(-values_[p], x[columns_[p]], x[rows_[p]]);
      if (rows_[p] != columns_[p]) x[rows_[p]] = updated;
      __syncwarp();
    }
  }

 private:
  const T* own_values_;
  const int* own_rows_;
  T values_[kPiecesInFlight] = {};
  int rows_[kPiecesInFlight];
  int columns_[kPiecesInFlight];
};

// Mapping: a warp per right-hand side, which lies in shared memory. Those of one lane are neighbours, so they
//          share its factors through the caches.
// Layout:  reads each slot once, a Piece at a time, and asks for many pieces before it uses the first.
// Limit:   the L1 cache and shared memory, where a piece costs the same accesses however short it is.
template <class T>
__global__ void __launch_bounds__(4 * kWarp, 5)
    solve_kernel(Index first_block, Factors<T> factors, const Piece* __restrict__ pieces, int count,
                 RightHandSides<T> b) {
  const Index vector = block_number(first_block) * (block_threads() / kWarp) + warp_in_block();
  if (vector >= b.vectors.lanes) return;
  const Index lane = vector / b.per_lane;
  const Layout& layout = factors.layout;
  const GivenVector<T> given(b.vectors, vector);
  if (!given.admit(factors.status[lane], layout.n)) return;

  T* const x = in_register(dynamic_shared<T>() + warp_in_block() * layout.n);
#pragma unroll 4
  for (int i = thread_in_warp(); i < layout.n; i += kWarp) x[i] = given[layout.row_order[i]];
  __syncwarp();

  const T* const slots = factors.slots(lane);
  pieces += thread_in_warp() % kPiecesInFlight;
  Flight<T> flight(slots, layout.rows);
  flight.load(read_whole(pieces));
  Piece upcoming = read_whole(pieces + kPiecesInFlight);
#pragma unroll 1
  for (int done = 0; done < count - 2 * kPiecesInFlight; done += kPiecesInFlight) {
    const Piece next = std::exchange(upcoming, read_whole(pieces + done + 2 * kPiecesInFlight));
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
void enqueue_streamed_solve(CUstream_st* stream, const Factors<T>& factors, const Piece* pieces, int count,
                            const RightHandSides<T>& b) {
  const int warps = std::min(factors.crew.warps, 4);
  const Grid grid{ceil_div<Index>(b.vectors.lanes, warps), warps * kWarp,
                  sizeof(T) * factors.layout.n * warps};
  launch(solve_kernel<T>, grid, stream, factors, pieces, count, b);
}

#define LANEWISE_INSTANTIATE(T)                                                            \
  template void enqueue_streamed_solve(CUstream_st*, const Factors<T>&, const Piece*, int, \
                                       const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

#include <array>

#include "runtime/cuda/rows.cuh"
#include "sparse/cuda/columns.cuh"

namespace lanewise::detail::sparse::cuda {
namespace {

constexpr SolvePolicy kPolicy{.warps = 4, .blocks_per_sm = 8};

/// One warp's solve. Thread t holds rows t, t + 32, and so on.
template <class T, int Bands>
struct Substitution {
  int n;
  const T* slots;
  const SlotList* lists;
  T x[Bands];

  /// Substitutes down the lower triangle or up the upper one, from the band that is `Done` from its start.
  template <bool Down, int Done = 0>
  __device__ __forceinline__ void sweep() {
    constexpr int kBand = Down ? Done : Bands - 1 - Done;
    constexpr int kFirst = Down ? kBand : 0;  // The bands that this one's columns reach.
    constexpr int kReached = Bands - Done;
    constexpr int kDepth = columns_in_flight(kReached);
    const int columns = min(n - kBand * kWarp, kWarp);
#pragma unroll 1
    for (int done = 0; done < columns; done += kDepth, lists += kListsInFlight * kWarp) {
      T values[kDepth * kReached];
      load(values);
#pragma unroll
      for (int d = 0; d < kDepth; ++d) {
        const T known = from_thread(x[kBand], Down ? done + d : columns - 1 - done - d);
#pragma unroll
        for (int r = 0; r < kReached; ++r) x[kFirst + r] -= values[d * kReached + r] * known;
      }
    }
    if constexpr (Done + 1 < Bands) sweep<Down, Done + 1>();
  }

  template <int Count>
  __device__ __forceinline__ void load(T (&values)[Count]) const {
    SlotList own[kListsInFlight];
#pragma unroll
    for (int l = 0; l < kListsInFlight; ++l) own[l] = read_whole(lists + l * kWarp);
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const unsigned slot = own[k / SlotList::kCount].slots[k % SlotList::kCount];
      values[k] = slot != 0 ? slots[slot] : T(0);
    }
  }
};

// Mapping: a warp per right-hand side, which lies in its registers. Those of one lane are neighbours, so they
//          share its factors through the caches.
// Layout:  reads each slot once, several columns at a time. The lists stay in the L1 cache.
// Limit:   memory, unless the columns are very short.
template <class T, int Bands>
__global__ void __launch_bounds__(kPolicy.warps* kWarp, kPolicy.blocks_per_sm)
    solve_kernel(Index first_block, Factors<T> factors, const SlotList* lists, RightHandSides<T> b) {
  const Index vector = block_number(first_block) * kPolicy.warps + warp_in_block();
  if (vector >= b.vectors.lanes) return;
  const Index lane = vector / b.per_lane;
  const Layout& layout = factors.layout;
  const auto given = b.vectors.lane(vector);
  const LaneStatus status = factors.status[lane];
  Substitution<T, Bands> solve{layout.n, opaque(factors.slots(lane)), lists + thread_in_warp()};
#pragma unroll
  for (int r = 0; r < Bands; ++r) {
    const int row = thread_in_warp() + r * kWarp;
    solve.x[r] = row < layout.n ? given[layout.row_order[row]] : T(0);
  }
  __syncwarp();
  if (!is_to_solve(b.vectors, vector, status)) return;

  solve.template sweep<true>();
  solve.template sweep<false>();
#pragma unroll
  for (int r = 0; r < Bands; ++r) {
    const int row = thread_in_warp() + r * kWarp;
    if (row < layout.n) given[layout.column_order[row]] = solve.x[r] * solve.slots[row];
  }
}

}  // namespace

template <class T>
void enqueue_register_solve(CUstream_st* stream, const Factors<T>& factors, const SlotList* lists,
                            const RightHandSides<T>& b) {
  const std::array kernels{solve_kernel<T, 1>, solve_kernel<T, 2>, solve_kernel<T, 3>, solve_kernel<T, 4>};
  static_assert(kernels.size() * kWarp == kLargestInRegisters);
  launch(kernels[(factors.layout.n - 1) / kWarp],
         {ceil_div<Index>(b.vectors.lanes, kPolicy.warps), kPolicy.warps * kWarp}, stream, factors, lists, b);
}

#define LANEWISE_INSTANTIATE(T)                                                          \
  template void enqueue_register_solve(CUstream_st*, const Factors<T>&, const SlotList*, \
                                       const RightHandSides<T>&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse::cuda

#pragma once

#include <lanewise/detail/short_double.hpp>
#include <lanewise/kernel/detail/warp/substitute.cuh>

#include "core/operands.hpp"
#include "dense/lu/cuda/registers/pack.cuh"
#include "runtime/cuda/rows.cuh"

namespace lanewise::detail::cuda::registers {

/// A thread's rows of LU, or of its transpose.
template <class Stored, class Shape>
struct FactorRows {
  Stored values[Shape::kRows][Shape::kN];
  Stored reciprocal[Shape::kRows];
  int permutation[Shape::kRows];

  __device__ __forceinline__ void load(const TeamThread<Shape>& thread, const void* packs, bool transposed) {
    constexpr int kN = Shape::kN;
    const auto& pack = static_cast<const Pack<Stored, Shape>*>(packs)[thread.pack];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r)
      permutation[r] = kN == 1 ? 0 : pack.permutation[thread.some_row(r)][thread.team];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
      const int row = thread.some_row(r);
      reciprocal[r] = pack.factors[row * kN + row][thread.team];
    }
    // A branch, rather than a stride, makes every offset a constant.
    transposed ? load_values<kN, 1>(thread, pack) : load_values<1, kN>(thread, pack);
  }

  template <int RowStride, int ColumnStride, class Pack>
  __device__ __forceinline__ void load_values(const TeamThread<Shape>& thread, const Pack& pack) {
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
      const auto* row = &pack.factors[thread.some_row(r) * RowStride][thread.team];
#pragma unroll
      for (int j = 0; j < Shape::kN; ++j) values[r][j] = row[j * ColumnStride * Shape::kLanes];
    }
    // Unless the branches end differently, nvcc 13.0 merges their loads and computes every address.
    asm volatile("// %0" : : "n"(RowStride) : "memory");
  }
};

template <class T>
__device__ __forceinline__ T widen(T value, int /*zero*/) {
  return value;
}

__device__ __forceinline__ double widen(ShortDouble value, int zero) {
  return __hiloint2double(static_cast<int>(value.bits), zero);
}

/// Substitutes down the lower triangle or up the upper one. It has a unit diagonal unless `divide`.
template <bool Down, class T, class Stored, class Shape>
__device__ __forceinline__ void sweep(TeamThread<Shape> thread, const FactorRows<Stored, Shape>& rows,
                                      bool divide, int zero, T (&x)[Shape::kRows]) {
  thread.team += zero;
  thread.rank_in_team += zero;
  T scale[Shape::kRows];
#pragma unroll
  for (int r = 0; r < Shape::kRows; ++r) scale[r] = divide ? T(rows.reciprocal[r]) : T(1);
  const auto column = [&](int k) { return [&, k](int r) { return widen(rows.values[r][k], zero); }; };
  substitute<Down, Shape::kN>(thread, x, column, [&](int r, T value) { return value * scale[r]; });
}

// Mapping: as in factor_kernel. A team loads its factors once, and takes its right-hand sides in turn.
// Layout:  reads one Pack a warp. The pivot order is applied by gathering b, or by scattering the
//          solution of a transposed system.
// Limit:   memory. The whole pack is in flight before the first entry is used.
template <class T, class Stored, class Shape>
__global__ void __launch_bounds__(Shape::kThreads, Shape::template solve_blocks<Stored>())
    solve_kernel(Index first_block, RightHandSides<T> b, Index lanes, const void* packs) {
  const TeamThread<Shape> thread(first_block, lanes);
  if (thread.pack * Shape::kLanes >= lanes) return;

  // The gather waits for the pivot order. Large lanes leave too few warps to hide that second trip.
  if constexpr (Shape::kPrefetches) {
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) prefetch(&b.entry(thread.lane, 0, thread.some_row(r)));
  }
  FactorRows<Stored, Shape> rows;
  rows.load(thread, packs, b.transposed);

  T next[Shape::kRows];
  const auto gather = [&](Index rhs) {
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
      next[r] = b.entry(thread.lane, rhs, b.transposed ? thread.some_row(r) : rows.permutation[r]);
    }
  };
  gather(0);
#pragma unroll 1
  for (Index rhs = 0; rhs < b.per_lane; ++rhs) {
    T x[Shape::kRows];
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) x[r] = next[r];
    if (rhs + 1 < b.per_lane) gather(rhs + 1);
    // A zero that the compiler cannot see. nvcc 13.0 would otherwise move each step's predicate, shuffle
    // source and widened factor out of this loop, and run out of registers.
    const int zero = static_cast<int>(rhs >> 56);
    sweep<true>(thread, rows, b.transposed, zero, x);
    sweep<false>(thread, rows, !b.transposed, zero, x);
#pragma unroll
    for (int r = 0; r < Shape::kRows; ++r) {
      if (!thread.has_lane || !thread.has_row(r)) continue;
      b.entry(thread.lane, rhs, b.transposed ? rows.permutation[r] : thread.row(r)) = x[r];
    }
  }
}

}  // namespace lanewise::detail::cuda::registers

// What the GPU's sparse kernels hand each other.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/status.hpp>

#include <cstddef>

#include "sparse/checks.hpp"
#include "sparse/cuda/schedule.hpp"
#include "sparse/cuda/solve_tables.hpp"

namespace lanewise::detail::sparse::cuda {

/// The block that works on a lane by columns. Each warp has a vector of n numbers.
struct ColumnsBlock {
  int warps;
  bool vectors_on_chip;  ///< In shared memory, unless they are too long.
};

inline constexpr int kMostWarps = 16;

/// The shared memory that such a block, and the head's, keep for themselves.
inline constexpr int kColumnsReservedBytes = 1024;
inline constexpr int kHeadReservedBytes = 16;

/// Lane after lane: the slots of a layout, n numbers of scratch, and any vectors that are off the chip.
template <class T>
struct Factors {
  Layout layout;
  ColumnsBlock block;
  Index lanes;
  T* values;
  LaneStatus* status;

  [[nodiscard]] LANEWISE_PORTABLE Index stride() const {
    return layout.slots + Index{layout.n} * (block.vectors_on_chip ? 1 : 1 + block.warps);
  }
  [[nodiscard]] LANEWISE_PORTABLE T* slots(Index lane) const { return values + lane * stride(); }
  [[nodiscard]] LANEWISE_PORTABLE T* scratch(Index lane) const { return slots(lane) + layout.slots; }
  [[nodiscard]] LANEWISE_PORTABLE T* vector_off_chip(Index lane, int warp) const {
    return scratch(lane) + Index{layout.n} * (1 + warp);
  }
};

/// By columns, for any factorisation and size.
template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                    Tolerances<T> tolerances);

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& factors, const RightHandSides<T>& b);

/// See sparse/fallback.hpp.
template <class T>
struct Fallback {
  Factors<T> cache;  ///< Its "lanes" are the lines.
  Index* tags;
  T* solutions;  ///< A vector for each warp of each line, in which a solution is refined.
  int* needed;   ///< Whether any lane fell back.
};

/// Both leave alone the lanes that did not fall back, as the other solves leave those that did.
template <class T>
void enqueue_fallback_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                             const Fallback<T>& fallback);

template <class T>
void enqueue_fallback_solve(CUstream_st* stream, const Factors<T>& factors, const Fallback<T>& fallback,
                            const RightHandSides<T>& b);

struct SolvePolicy {
  int warps;          ///< In a block, with a right-hand side each.
  int blocks_per_sm;  ///< That should fit a multiprocessor's registers.
};

/// The faster solves of static LU: up to kLargestInRegisters, and for any vector that fits on the chip.
template <class T>
void enqueue_register_solve(CUstream_st* stream, const Factors<T>& factors, const SlotList* lists,
                            const RightHandSides<T>& b);

template <class T>
void enqueue_streamed_solve(CUstream_st* stream, const Factors<T>& factors, const Segment* segments,
                            int count, const RightHandSides<T>& b);

/// What the growth check must know of the given matrix, once that is overwritten. It lies in a lane's
/// scratch.
template <class T>
struct GivenSizes {
  T* numbers;

  /// What the products on a step's diagonal are measured against.
  [[nodiscard]] LANEWISE_PORTABLE T& diagonal_entry(int step) const { return numbers[step]; }
  /// For the tail. It replaces that of the first step, which is always in the head.
  [[nodiscard]] LANEWISE_PORTABLE T& largest_entry() const { return numbers[0]; }
};

/// The faster factorisation of static LU; see schedule.hpp.
template <class T>
void enqueue_head(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                  const Schedule& schedule, GrowthLimits<T> limits);

template <class T>
void enqueue_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule,
                  GrowthLimits<T> limits);

}  // namespace lanewise::detail::sparse::cuda

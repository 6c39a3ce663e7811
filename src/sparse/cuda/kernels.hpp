// What the GPU's sparse kernels hand each other.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/status.hpp>

#include <cstddef>

#include "sparse/cuda/schedule.hpp"
#include "sparse/cuda/solve_tables.hpp"
#include "sparse/verdict.hpp"

namespace lanewise::detail::sparse::cuda {

/// So many warps, each with a vector of n numbers. They lie in shared memory unless they are too long.
struct Crew {
  int warps;
  bool on_chip;
};

/// Lane after lane, the slots of a layout and then the room that working on them needs.
template <class T>
struct Factors {
  Layout layout;
  Crew crew;  ///< That factors a lane.
  Index lanes;
  T* values;
  LaneStatus* status;

  [[nodiscard]] LANEWISE_PORTABLE Index stride() const {
    return layout.slots + Index{layout.n} * (crew.on_chip ? 1 : 1 + crew.warps);
  }
  [[nodiscard]] LANEWISE_PORTABLE T* slots(Index lane) const { return values + lane * stride(); }
  [[nodiscard]] LANEWISE_PORTABLE T* step_sizes(Index lane) const { return slots(lane) + layout.slots; }
  [[nodiscard]] LANEWISE_PORTABLE T* vector_off_chip(Index lane, int warp) const {
    return step_sizes(lane) + Index{layout.n} * (1 + warp);
  }
};

/// By columns, for any rule and size.
template <class T>
void enqueue_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors, Limits<T> limits);

template <class T>
void enqueue_solve(CUstream_st* stream, const Factors<T>& factors, const RightHandSides<T>& b);

/// See fallback_places. The "lanes" of `places` are the places.
template <class T>
struct Fallback {
  Factors<T> places;
  Index* residents;
  int* needed;  ///< Whether any lane fell back.
};

/// Both leave alone the lanes that did not fall back, as the other solves leave those that did.
template <class T>
void enqueue_fallback_factor(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                             const Fallback<T>& fallback);

template <class T>
void enqueue_fallback_solve(CUstream_st* stream, const Factors<T>& factors, const Fallback<T>& fallback,
                            const RightHandSides<T>& b);

/// The faster solves of Rule::eliminate: up to kLargestInRegisters, and for any vector that fits on the chip.
template <class T>
void enqueue_register_solve(CUstream_st* stream, const Factors<T>& factors, const SlotList* lists,
                            const RightHandSides<T>& b);

template <class T>
void enqueue_streamed_solve(CUstream_st* stream, const Factors<T>& factors, const Piece* pieces, int count,
                            const RightHandSides<T>& b);

/// The head's shared memory, apart from its cells.
inline constexpr int kHeadBoardBytes = 16;

/// The faster factorisation of Rule::eliminate. In step_sizes, the head leaves the tail the matrix's largest
/// entry at 0, and at each of the tail's steps what is left of the diagonal entry that bounds its growth.
template <class T>
void enqueue_head(CUstream_st* stream, const Matrices<T>& a, const Factors<T>& factors,
                  const Schedule& schedule, Limits<T> limits);

template <class T>
void enqueue_tail(CUstream_st* stream, const Factors<T>& factors, const Schedule& schedule, Limits<T> limits);

}  // namespace lanewise::detail::sparse::cuda

// One lane in a block's shared memory, as squares of 8 x 8 entries.
#pragma once

#include <lanewise/kernel/detail/block/footprint.hpp>
#include <lanewise/kernel/detail/pair.cuh>
#include <lanewise/kernel/detail/tensor.cuh>
#include <lanewise/kernel/detail/threads.cuh>

#include <cstddef>
#include <type_traits>

namespace lanewise::detail::cuda::shared::diagonal {

inline constexpr int kSidePairs = kSide / 2;

/// Eight lines. They are rows in a square on or below the diagonal, and columns in one above it. A row of L
/// and a column of U thus look alike, and both are ready for the tensor cores as they lie.
template <class T>
struct Square {
  Pair<T> pairs[kSide * kSidePairs];

  /// A line's pairs are shuffled, so that threads that each take a line hit different banks.
  __device__ __forceinline__ Pair<T>& pair(int line, int which) {
    return pairs[line * kSidePairs + (which ^ (line >> (sizeof(T) == 8 ? 1 : 2)))];
  }

  __device__ __forceinline__ T& at(int line, int k) {
    return reinterpret_cast<T*>(&pair(line, k / 2))[k % 2];
  }

  /// When a warp takes the whole square, thread 4g + q has pair q of line g.
  __device__ __forceinline__ Pair<T>& own_pair() {
    return pair(thread_in_warp() / kSidePairs, thread_in_warp() % kSidePairs);
  }

  __device__ __forceinline__ void read(int line, T (&values)[kSide]) {
#pragma unroll
    for (int which = 0; which < kSidePairs; ++which) read_pair(values, which, pair(line, which));
  }

  __device__ __forceinline__ void write(int line, const T (&values)[kSide]) {
#pragma unroll
    for (int which = 0; which < kSidePairs; ++which) pair(line, which) = pair_of(values, which);
  }
};

/// Adds to the warp's square `sum` the dot product of each line of x with each line of y.
template <class T>
__device__ __forceinline__ void add_line_products(Pair<T>& sum, Square<T>& x, Square<T>& y) {
  if constexpr (kHasTensorCores && std::is_same_v<T, double>) {
    const Pair<T> a = x.own_pair();
    const Pair<T> b = y.own_pair();
    tensor_multiply_add(sum, a.x, b.x);
    tensor_multiply_add(sum, a.y, b.y);
  } else {
    const int even = thread_in_warp() % kSidePairs * 2;
#pragma unroll
    for (int which = 0; which < kSidePairs; ++which) {
      const Pair<T> a = x.pair(thread_in_warp() / kSidePairs, which);
      const Pair<T> b = y.pair(even, which);
      const Pair<T> c = y.pair(even + 1, which);
      sum = {sum.x + a.x * b.x + a.y * b.y, sum.y + a.x * c.x + a.y * c.y};
    }
  }
}

/// The same for two squares x.
template <class T>
__device__ __forceinline__ void add_line_products(Pair<T> (&sums)[2], Square<T>& x, Square<T>& next_x,
                                                  Square<T>& y) {
  if constexpr (kHasTensorCores && std::is_same_v<T, double>) {
    tensor_multiply_add(sums[0], sums[1], x.own_pair(), next_x.own_pair(), y.own_pair());
  } else {
    add_line_products(sums[0], x, y);
    add_line_products(sums[1], next_x, y);
  }
}

/// Columns past n are zero. What rows past n hold never reaches a real entry.
template <class T>
struct Squares {
  Square<T>* first;
  int n;
  int count;  ///< Along each side.

  __device__ __forceinline__ Square<T>& operator()(int i, int j) const { return first[j * count + i]; }

  [[nodiscard]] __device__ __forceinline__ T& at(unsigned row, unsigned column) const {
    const bool turned = row / kSide < column / kSide;
    return (*this)(row / kSide, column / kSide)
        .at((turned ? column : row) % kSide, (turned ? row : column) % kSide);
  }

  /// The entries of a row that lie in the squares of column j.
  __device__ __forceinline__ void read_row(int row, int j, T (&values)[kSide]) const {
    Square<T>& square = (*this)(row / kSide, j);
    if (row / kSide >= j) return square.read(row % kSide, values);
#pragma unroll
    for (int line = 0; line < kSide; ++line) values[line] = square.at(line, row % kSide);
  }

  __device__ __forceinline__ void write_row(int row, int j, const T (&values)[kSide]) const {
    Square<T>& square = (*this)(row / kSide, j);
    if (row / kSide >= j) return square.write(row % kSide, values);
#pragma unroll
    for (int line = 0; line < kSide; ++line) square.at(line, row % kSide) = values[line];
  }
};

}  // namespace lanewise::detail::cuda::shared::diagonal

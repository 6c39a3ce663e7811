#pragma once

namespace lanewise::detail::cuda {

/// Two neighbours in a row, which move in as few instructions as can be.
template <class T>
struct alignas(sizeof(T) < 16 ? 2 * sizeof(T) : 16) Pair {
  T x, y;
};

template <class T, int Width>
__device__ __forceinline__ void read_pair(T (&row)[Width], int pair, Pair<T> value) {
  row[2 * pair] = value.x;
  if (2 * pair + 1 < Width) row[2 * pair + 1] = value.y;
}

template <class T, int Width>
__device__ __forceinline__ Pair<T> pair_of(const T (&row)[Width], int pair) {
  return {row[2 * pair], 2 * pair + 1 < Width ? row[2 * pair + 1] : T(0)};
}

}  // namespace lanewise::detail::cuda

// The check of detail/growth.hpp, for a lane in Squares. Thread i looks after row i.
#pragma once

#include <lanewise/detail/growth.hpp>
#include <lanewise/kernel/detail/block/squares.cuh>
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::detail::cuda::shared::diagonal {

/// All of a block's threads call each member. Sizes come as magnitude_bits, and as zero from an idle thread.
template <class T, int Threads>
class GrowthCheck {
 public:
  static std::size_t shared_bytes(int n) {
    static_assert(sizeof(Storage) <= overhead_bytes(sizeof(T)));
    return sizeof(Storage) + matrix_bytes(n, sizeof(T));
  }

  /// They follow the check's own part of the block's shared memory.
  [[nodiscard]] __device__ __forceinline__ Squares<T> squares(int n) const {
    return {reinterpret_cast<Square<T>*>(storage_ + 1), n, ceil_div(n, kSide)};
  }

  /// With the largest of the entries that this thread has loaded.
  __device__ __forceinline__ void add_entries(int bits) {
    bits = warp_max(bits);
    if (thread_in_warp() == 0) storage_->entry_bits[warp_in_block()] = bits;
  }

  /// After add_entries and a barrier.
  [[nodiscard]] __device__ __forceinline__ T largest_entry() const {
    int largest = 0;
#pragma unroll
    for (const int bits : storage_->entry_bits) largest = max(largest, bits);
    return from_magnitude_bits<T>(largest);
  }

  /// After elimination, with the row's largest entry to the right of the diagonal, and the magnitude that the
  /// matrix had on it. `Parts` threads at equal distances in the block may each bring a part of the former.
  template <int Parts = 1>
  __device__ __forceinline__ bool row_passes(const Squares<T>& a, int bits_in_u, T diagonal_entry,
                                             T largest_entry, const GrowthLimits<T>& limits = {}) {
    const int row = thread_in_block();
    T* const largest_in_u = storage_->largest_in_u;
    largest_in_u[row] = from_magnitude_bits<T>(bits_in_u);
    __syncthreads();
    if constexpr (Parts > 1) {
      if (row < a.n) {
#pragma unroll
        for (int part = 1; part < Parts; ++part) {
          bits_in_u = max(bits_in_u, magnitude_bits(largest_in_u[row + part * Threads / Parts]));
        }
        largest_in_u[row] = from_magnitude_bits<T>(bits_in_u);
      }
      __syncthreads();
    }
    if (row >= a.n) return true;

    const T pivot = 1 / fabs(a.at(row, row));
    return is_finite(pivot) && pivot >= limits.pivot_floor(largest_entry) &&
           products_pass(a, row, limits.diagonal_product_bound(diagonal_entry),
                         limits.product_bound(largest_entry));
  }

 private:
  struct alignas(128) Storage {
    T largest_in_u[Threads];  ///< By rows.
    int entry_bits[Threads / kWarp];
  };

  [[nodiscard]] __device__ __forceinline__ bool products_pass(const Squares<T>& a, int row, T diagonal_bound,
                                                              T bound) const {
    const int i = row / kSide;
    const int line = row % kSide;
    bool good = true;
    const auto test_step = [&](int k, T l, T u) {
      good &= fabs(l * u) <= diagonal_bound;
      good &= fabs(l * storage_->largest_in_u[k]) <= bound;
    };
#pragma unroll 1
    for (int j = 0; j < i; ++j) {
      T l[kSide];
      T u[kSide];
      a(i, j).read(line, l);
      a(j, i).read(line, u);
#pragma unroll
      for (int c = 0; c < kSide; ++c) test_step(j * kSide + c, l[c], u[c]);
    }
#pragma unroll
    for (int c = 0; c < kSide - 1; ++c) {
      if (c < line) test_step(i * kSide + c, a(i, i).at(line, c), a(i, i).at(c, line));
    }
    return good;
  }

  Storage* storage_ = in_register(dynamic_shared<Storage>());
};

}  // namespace lanewise::detail::cuda::shared::diagonal

// The check of diagonal pivots that kGrowthLimit describes. Thread i looks after row i.
#pragma once

#include <lanewise/kernel/detail/block/squares.cuh>
#include <lanewise/kernel/detail/eliminate.cuh>
#include <lanewise/kernel/detail/warp.cuh>

namespace lanewise::detail::cuda::shared::diagonal {

/// All of a block's threads call each member. Those without a row pass zero for its sum.
template <class T, int Threads>
class GrowthCheck {
 public:
  static std::size_t shared_bytes(int n) {
    static_assert(sizeof(Sums) <= overhead_bytes(sizeof(T)));
    return sizeof(Sums) + matrix_bytes(n, sizeof(T));
  }

  /// They follow the check's own part of the block's shared memory.
  [[nodiscard]] __device__ __forceinline__ Squares<T> squares(int n) const {
    return {reinterpret_cast<Square<T>*>(sums_ + 1), n, ceil_div(n, kSide)};
  }

  /// For a sum that `Parts` threads share, at equal distances in the block. The first of them gets the whole.
  template <int Parts>
  __device__ __forceinline__ T whole(T part) {
    if constexpr (Parts > 1) {
      sums_->upper[thread_in_block()] = part;
      __syncthreads();
      if (thread_in_block() >= Threads / Parts) return 0;
#pragma unroll
      for (int other = 1; other < Parts; ++other)
        part += sums_->upper[thread_in_block() + other * Threads / Parts];
    }
    return part;
  }

  /// Before elimination, with the sum of the row's magnitudes and the one on the diagonal.
  __device__ __forceinline__ void note_matrix(T row_sum, T diagonal) {
    given_diagonal_ = diagonal;
    const int bits = warp_max(magnitude_bits(row_sum));
    if (thread_in_warp() == 0) sums_->norm_bits[warp_in_block()] = bits;
    __syncthreads();
  }

  /// After it, with the sum of the row's magnitudes to the right of the diagonal.
  __device__ __forceinline__ bool passes(const Squares<T>& a, T beyond_diagonal, T limit,
                                         bool tests_diagonal) {
    const int row = thread_in_block();
    bool usable = true;
    if (row < a.n) {
      in_diagonal_ = 1 / fabs(a.at(row, row));
      usable = pivot_fault(in_diagonal_) == Reason::none;
      sums_->upper[row] = in_row_ = in_diagonal_ + beyond_diagonal;
    }
    __syncthreads();

    if (row < a.n) add_earlier_steps(a, row / kSide, row % kSide);
    int norm_bits = 0;
#pragma unroll
    for (const int bits : sums_->norm_bits) norm_bits = max(norm_bits, bits);
    return __syncthreads_and(usable && (!tests_diagonal || in_diagonal_ / limit <= given_diagonal_) &&
                             in_row_ <= kLargestFinite<T> && magnitude_bits(in_row_ / limit) <= norm_bits);
  }

 private:
  struct alignas(128) Sums {
    T upper[Threads];                ///< Of the magnitudes in each row of U.
    int norm_bits[Threads / kWarp];  ///< The matrix's norm over each warp's rows.
  };

  __device__ __forceinline__ void add_step(int k, T l, T u) {
    in_diagonal_ += fabs(l) * fabs(u);
    in_row_ += fabs(l) * sums_->upper[k];
  }

  __device__ __forceinline__ void add_earlier_steps(const Squares<T>& a, int i, int line) {
#pragma unroll 1
    for (int j = 0; j < i; ++j) {
      T l[kSide];
      T u[kSide];
      a(i, j).read(line, l);
      a(j, i).read(line, u);
#pragma unroll
      for (int c = 0; c < kSide; ++c) add_step(j * kSide + c, l[c], u[c]);
    }
#pragma unroll
    for (int c = 0; c < kSide - 1; ++c) {
      if (c < line) add_step(i * kSide + c, a(i, i).at(line, c), a(i, i).at(c, line));
    }
  }

  Sums* sums_ = in_register(dynamic_shared<Sums>());
  T given_diagonal_ = 0;
  T in_diagonal_ = 0;  ///< Of |L||U|: the entry on the diagonal, and the sum of the row.
  T in_row_ = 0;
};

}  // namespace lanewise::detail::cuda::shared::diagonal

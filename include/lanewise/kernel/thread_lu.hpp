#pragma once

#include <lanewise/kernel/detail/thread/eliminate.hpp>

namespace lanewise::kernel {

/// LU with partial pivoting of an N x N lane, by one thread of a kernel or of the host.
///
/// T is double, float or a complex type such as cuda::std::complex<double>. On the host it may also be a
/// Pack. The factors are members, which a kernel keeps in registers while they take at most 800 bytes.
template <class T, int N>
class ThreadLu {
  static_assert(detail::RealNumber<T> || detail::ComplexNumber<T> || detail::PackOfNumbers<T>,
                "ThreadLu takes double, float, a complex type of either, or a Pack");
  static_assert(N >= 1 && N <= 128,
                "ThreadLu takes N from 1 to 128. Beyond, use BlockLu or lanewise::LinearSolver");

  using Value = detail::Working<T>;

 public:
  /// As in WarpLu and BlockLu, so that one template can use all three.
  static constexpr int kThreadsPerLane = 1;
  static constexpr int kRowsPerThread = N;
  LANEWISE_PORTABLE static constexpr int row(int r) { return r; }

  /// Until it has factored a matrix, its solutions are NaN.
  LANEWISE_PORTABLE ThreadLu() {
    detail::for_each_step<N>([&](int j) LANEWISE_INLINED {
      LANEWISE_UNROLL(N)
      for (int i = 0; i < N; ++i) lu_[j][i] = detail::nan_in_lanes<Value>();
    });
  }

  /// Factors the matrix whose entries are `entry(row, column)`. Returns a LaneStatus, which for a pack is a
  /// PackStatus. The solutions of a lane that fails are NaN.
  template <class Entry>
  LANEWISE_PORTABLE auto factor(Entry entry) {
    detail::for_each_step<N>([&](int j) LANEWISE_INLINED {
      LANEWISE_UNROLL(N)
      for (int i = 0; i < N; ++i) lu_[j][i] = detail::read_entry<T>(entry, i, j);
    });
    return detail::eliminate_alone(lu_, exchanges_);
  }

  /// Overwrites the right-hand side with the solution.
  LANEWISE_PORTABLE void solve(T (&x)[N]) const { solve_either<false>(x); }

  /// The same for the transposed matrix, which is not conjugated.
  LANEWISE_PORTABLE void solve_transposed(T (&x)[N]) const { solve_either<true>(x); }

 private:
  template <bool Transposed>
  LANEWISE_PORTABLE void solve_either(T (&x)[N]) const {
    Value y[N];
    LANEWISE_UNROLL(N)
    for (int i = 0; i < N; ++i) y[i] = detail::to_working<T>(x[i]);
    if constexpr (Transposed) detail::substitute_alone<true>(lu_, y);
    detail::for_each_step<N>([&](int step) LANEWISE_INLINED {
      exchanges_.template apply<1>(Transposed ? N - 1 - step : step, &y);
    });
    if constexpr (!Transposed) detail::substitute_alone<false>(lu_, y);
    LANEWISE_UNROLL(N)
    for (int i = 0; i < N; ++i) detail::assign(x[i], y[i]);
  }

  Value lu_[N][N];
  detail::Exchanges<Value, N> exchanges_;
};

}  // namespace lanewise::kernel

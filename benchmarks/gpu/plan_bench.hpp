// What the benchmarks of the plans, and of the dense methods beside LU, work on.
#pragma once

#include <lanewise/lanewise.hpp>

#include <Eigen/Core>

#include <functional>

#include "report.hpp"
#include "runtime/cuda/libraries.hpp"

namespace lanewise::bench {

/// A contestant made of closures. A plan has only `factor`.
struct Steps final : Contestant {
  explicit Steps(
      std::function<void()> factoring, std::function<void()> solving = [] {})
      : on_factor(std::move(factoring)), on_solve(std::move(solving)) {}

  void prepare() override { on_prepare(); }
  void factor() override { on_factor(); }
  void solve() override { on_solve(); }

  std::function<void()> on_prepare;
  std::function<void()> on_factor;
  std::function<void()> on_solve;
};

/// Lanes of `entries` each, with the pointers that NVIDIA's batched routines want.
template <class T>
struct LaneArray {
  using Native = typename detail::cuda::Routines<detail::Inner<T>>::Native;

  LaneArray(Index lanes, Index entries)
      : memory(Device::cuda(), lanes * entries),
        view(contiguous(memory.data(), lanes, entries)),
        pointers(lane_pointers(reinterpret_cast<Native*>(memory.data()), lanes, entries)) {}

  void fill(const Eigen::MatrixX<T>& lane) {
    support::tile(Device::cuda(), std::vector(lane.data(), lane.data() + lane.size()),
                  std::span(memory.data(), memory.size()));
  }

  Buffer<T> memory;
  Batch<T> view;
  Buffer<Native*> pointers;
};

template <class T>
Eigen::MatrixX<std::remove_const_t<T>> last_lane(const Batch<T>& view, Index rows) {
  Eigen::MatrixX<std::remove_const_t<T>> lane(rows, view.entries / rows);
  Device::cuda().copy(lane.data(), view.data + (view.lanes - 1) * view.lane_stride, view.entries * sizeof(T));
  return lane;
}

/// Random matrices, which differ between neighbours so that an iteration cannot keep them in step. Peers work
/// in place on `a`, which is filled again outside their time.
template <class T>
struct Bench {
  Bench(int size, int lane_count, bool definite) : n(size), lanes(lane_count) {
    for (int k = 0; definite && k < kDistinct; ++k) {
      auto one = matrices.middleCols(k * n, n);
      one = one * one.adjoint() + Eigen::MatrixX<T>::Identity(n, n);
    }
    matrix = matrices.middleCols((lanes - 1) % kDistinct * n, n);
  }

  static constexpr int kDistinct = 61;

  int n;
  int lanes;
  Device gpu = Device::cuda();
  Eigen::MatrixX<T> matrices = Eigen::MatrixX<T>::Random(n, n* kDistinct);
  Eigen::MatrixX<T> matrix;  ///< That of the last lane, which is the one that is judged.
  Eigen::MatrixX<T> right_side = Eigen::MatrixX<T>::Random(n, 1);
  LaneArray<T> a{lanes, Index{n} * n};
  LaneArray<T> square{lanes, Index{n} * n};
  LaneArray<T> vector{lanes, n};
  Batch<const T> result = square.view;  ///< Where the contestant leaves its matrices.
  Buffer<int> pivots{gpu, Index{lanes} * n};
  Buffer<int> info{gpu, lanes};
  int host_info = 0;
  detail::cuda::CublasHandle cublas = detail::cuda::make_cublas();
  detail::cuda::CusolverHandle cusolver = detail::cuda::make_cusolver();
};

}  // namespace lanewise::bench

#pragma once

#include <array>

#include "dense/lu/cuda/backends.hpp"
#include "dense/lu/cuda/registers/factor.cuh"
#include "dense/lu/cuda/registers/solve.cuh"

namespace lanewise::detail::cuda::registers {

template <class T, class Shape>
class RegistersLu final : public Backend<T> {
 public:
  explicit RegistersLu(const Problem& problem)
      : lanes_(problem.lanes), single_(problem.factors == Precision::single) {}

  void reserve(Arena& arena) override {
    const Index pack_bytes = single_ ? sizeof(Pack<Short<T>, Shape>) : sizeof(Pack<T, Shape>);
    packs_ = arena.take<std::byte>(ceil_div<Index>(lanes_, Shape::kLanes) * pack_bytes);
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    lanes_ = a.lanes;
    const std::size_t bytes = single_ ? sizeof(Scratch<T, Short<T>, Shape>) : sizeof(Scratch<T, T, Shape>);
    launch(single_ ? factor_kernel<T, Short<T>, Shape> : factor_kernel<T, T, Shape>,
           {blocks(), Shape::kThreads, Shape::kWarps * bytes}, device.stream(), a, lanes_, packs_, status);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    launch(single_ ? solve_kernel<T, Short<T>, Shape> : solve_kernel<T, T, Shape>,
           {blocks(), Shape::kThreads}, device.stream(), b, lanes_, packs_);
  }

 private:
  [[nodiscard]] Index blocks() const { return ceil_div<Index>(lanes_, Shape::kWarps * Shape::kLanes); }

  Index lanes_;
  bool single_;
  void* packs_ = nullptr;
};

/// Rows a thread for n = 1, 2, ... For real lanes, whichever of 1 to 4 gave the shortest Newton cycle on an
/// H100. For complex ones, two where they fit in 96 registers, which keeps more lanes in a warp.
inline constexpr std::array<int, kLargestRegistersN> kRealRows{
    1, 2, 3, 2, 3, 3, 4, 2, 2, 3, 3, 3, 3, 3, 2, 2, 2, 2, 2, 3, 3, 3, 2, 2, 1, 1, 1, 2, 2, 2, 2, 1};
inline constexpr std::array<int, kLargestRegistersN> kComplexRows{
    1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

/// There is a pair of kernels for each n.
template <class T, int N = 1>
BackendPtr<T> make(const Problem& problem) {
  if constexpr (N < kLargestRegistersN) {
    if (problem.n > N) return make<T, N + 1>(problem);
  }
  return std::make_unique<RegistersLu<T, Shape<N, (kIsComplex<T> ? kComplexRows : kRealRows)[N - 1]>>>(
      problem);
}

}  // namespace lanewise::detail::cuda::registers

namespace lanewise::detail::cuda {

/// Each scalar is instantiated in a file of its own, since each takes a minute to compile.
template <class T>
BackendPtr<T> make_registers_lu(const Device& /*device*/, const Problem& problem) {
  return registers::make<T>(problem);
}

}  // namespace lanewise::detail::cuda

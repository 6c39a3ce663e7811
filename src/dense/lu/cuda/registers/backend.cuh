#pragma once

#include <array>
#include <utility>

#include "dense/lu/cuda/backends.hpp"
#include "dense/lu/cuda/registers/factor.cuh"
#include "dense/lu/cuda/registers/solve.cuh"

namespace lanewise::detail::cuda::registers {

template <class T, class Shape>
class RegistersLu final : public Backend<T> {
 public:
  RegistersLu(const Device& device, const Problem& problem)
      : stream_(device.stream()), lanes_(problem.lanes), single_(problem.factors == Precision::single) {}

  void reserve(Arena& arena) override {
    const Index pack_bytes = single_ ? sizeof(Pack<Short<T>, Shape>) : sizeof(Pack<T, Shape>);
    packs_ = arena.take<std::byte>(ceil_div<Index>(lanes_, Shape::kLanes) * pack_bytes);
  }

  void factor(const Matrices<T>& a, LaneStatus* status) override {
    launch(factor_kernel<T, Shape>, {blocks(), Shape::kThreads, Shape::kWarps * sizeof(Scratch<T, Shape>)},
           stream_, a, lanes_, single_, packs_, status);
  }

  void solve(const RightHandSides<T>& b) override {
    launch(single_ ? solve_kernel<T, Short<T>, Shape> : solve_kernel<T, T, Shape>,
           {blocks(), Shape::kThreads}, stream_, b, lanes_, packs_);
  }

 private:
  [[nodiscard]] Index blocks() const { return ceil_div<Index>(lanes_, Shape::kWarps * Shape::kLanes); }

  cudaStream_t stream_;
  Index lanes_;
  bool single_;
  void* packs_ = nullptr;
};

/// Rows a thread for n = 1, 2, ...
using RowsPerThread = std::array<int, kLargestRegistersN>;

template <class T, class Shape>
BackendPtr<T> make_sized(const Device& device, const Problem& problem) {
  return std::make_unique<RegistersLu<T, Shape>>(device, problem);
}

/// There is a pair of kernels for each n.
template <class T, const RowsPerThread& Rows, int... Below>
BackendPtr<T> make(const Device& device, const Problem& problem,
                   std::integer_sequence<int, Below...> /*sizes*/) {
  constexpr std::array kConstructors{make_sized<T, Shape<Below + 1, Rows[Below]>>...};
  return kConstructors[problem.n - 1](device, problem);
}

inline constexpr auto kEverySize = std::make_integer_sequence<int, kLargestRegistersN>{};

}  // namespace lanewise::detail::cuda::registers

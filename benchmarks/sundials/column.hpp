// A column of air: layers of POLLU that mix with their neighbours. One layer is POLLU itself.
#pragma once

#include "pollu_sweep/kernels.hpp"

namespace lanewise::bench {

template <int Layers>
struct Column {
  static constexpr int kN = Layers * pollu::kSpecies;
  static constexpr double kMixing = 0.05;  ///< Of a layer's air, each minute.

  template <class T>
  POLLU_INLINE static pollu::Strided<T> from(pollu::Strided<T> all, int first) {
    return {&all[first], all.stride};
  }

  POLLU_INLINE static void slope(pollu::In factors, pollu::In y, pollu::Out dy) {
    const auto react = [&](int layer) __attribute__((always_inline)) {
      const int first = layer * pollu::kSpecies;
      pollu::slope(from(factors, layer * pollu::kReactions), from(y, first), from(dy, first));
    };
    react(0);
    if constexpr (Layers > 1) {
      static_assert(Layers == 3);
      react(1);
      react(2);
#ifndef __CUDACC__
#pragma GCC unroll 40
#endif
      for (int upper = pollu::kSpecies; upper < kN; ++upper) {
        const double flux = kMixing * (y[upper] - y[upper - pollu::kSpecies]);
        dy[upper] -= flux;
        dy[upper - pollu::kSpecies] += flux;
      }
    }
  }

  /// Adds to a column-major matrix.
  POLLU_INLINE static void jacobian(pollu::In factors, pollu::In y, pollu::Out matrix) {
    for (int layer = 0; layer < Layers; ++layer) {
      const int first = layer * pollu::kSpecies;
      pollu::jacobian(from(factors, layer * pollu::kReactions), from(y, first),
                      from(matrix, first * (kN + 1)), kN);
    }
    for (int upper = pollu::kSpecies; upper < kN; ++upper) {
      const int lower = upper - pollu::kSpecies;
      matrix[upper * kN + upper] -= kMixing;
      matrix[lower * kN + lower] -= kMixing;
      matrix[upper * kN + lower] += kMixing;
      matrix[lower * kN + upper] += kMixing;
    }
  }
};

using LaneFunction = void(pollu::In, pollu::In, pollu::Out);

template <LaneFunction Function>
POLLU_INLINE void on_lane(const pollu::Arrays& a, pollu::Index lane) {
  Function({a.factors + lane, a.lanes}, {a.y + lane, a.lanes}, {a.out + lane, a.lanes});
}

/// On the default stream.
template <LaneFunction Function>
void launch_on_lanes(const pollu::Arrays& arrays);

}  // namespace lanewise::bench

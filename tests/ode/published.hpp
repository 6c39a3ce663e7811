// Problems of Mazzia and Magherini's Test Set for Initial Value Problem Solvers, release 2.4 (University of
// Bari, 2008), with its reference solutions. POLLU is in the demo.
#pragma once

#include <lanewise/ode.hpp>

#include <vector>

namespace lanewise::models {

struct Published {
  std::vector<double> start;
  double end_time;
  std::vector<double> end;
};

/// The parameter is the first rate, which is published as 0.04.
struct Robertson {
  static constexpr int states = 3, parameters = 1;

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[0] = 1e4 * y[1] * y[2] - p[0] * y[0];
    f[2] = 3e7 * y[1] * y[1];
    f[1] = -f[0] - f[2];
  }

  static Published published() {
    return {{1, 0, 0}, 1e11, {2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050}};
  }
};

struct Hires {
  static constexpr int states = 8;

  template <class T>
  LANEWISE_ANYWHERE static constexpr void slope(T /*t*/, const T* y, const T* /*p*/, T* f) {
    f[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    f[1] = 1.71 * y[0] - 8.75 * y[1];
    f[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    f[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    f[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    f[5] = -280 * y[5] * y[7] + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    f[6] = 280 * y[5] * y[7] - 1.81 * y[6];
    f[7] = -f[6];
  }

  static Published published() {
    return {{1, 0, 0, 0, 0, 0, 0, 0.0057},
            321.8122,
            {7.371312573325668e-4, 1.442485726316185e-4, 5.888729740967575e-5, 1.175651343283149e-3,
             2.386356198831331e-3, 6.238968252742796e-3, 2.849998395185769e-3, 2.850001604814231e-3}};
  }
};

struct AkzoNobel {
  static constexpr int states = 6;
  LANEWISE_ANYWHERE static constexpr double mass(int row, int column) {
    return row == column && row < 5 ? 1 : 0;
  }

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* /*p*/, T* f) {
    const T r1 = 18.7 * math::pow(y[0], 4) * math::sqrt(y[1]);
    const T r2 = 0.58 * y[2] * y[3];
    const T r3 = 0.58 / 34.4 * y[0] * y[4];
    const T r4 = 0.09 * y[0] * y[3] * y[3];
    const T r5 = 0.42 * y[5] * y[5] * math::sqrt(y[1]);
    f[0] = -2 * r1 + r2 - r3 - r4;
    f[1] = -0.5 * r1 - r4 - 0.5 * r5 + 3.3 * (0.9 / 737 - y[1]);
    f[2] = r1 - r2 + r3;
    f[3] = -r2 + r3 - 2 * r4;
    f[4] = r2 - r3 + r5;
    f[5] = 115.83 * y[0] * y[3] - y[5];
  }

  static Published published() {
    return {{0.444, 0.00123, 0, 0.007, 0, 115.83 * 0.444 * 0.007},
            180,
            {1.150794920661702e-1, 1.203831471567715e-3, 1.611562887407974e-1, 3.656156421249283e-4,
             1.708010885264404e-2, 4.873531310307455e-3}};
  }
};

}  // namespace lanewise::models

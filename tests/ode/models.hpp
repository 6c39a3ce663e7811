// Small models whose solutions are known in closed form.
#pragma once

#include <lanewise/ode.hpp>

namespace lanewise::models {

/// y' = (a + b t) y + q y^2 + w cos(w t) - k (y - sin 3t) + 3 c cos 3t + d. A test sets the terms that it
/// wants.
struct Scalar {
  static constexpr int states = 1, parameters = 7;
  struct Terms {
    double a = 0, b = 0, q = 0, w = 0, k = 0, c = 0, d = 0;
  };

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    f[0] = (p[0] + p[1] * t + p[2] * y[0]) * y[0] + p[3] * math::cos(p[3] * t) -
           p[4] * (y[0] - math::sin(3 * t)) + 3 * p[5] * math::cos(3 * t) + p[6];
  }
};

/// Decay, with a pulse from 500 to 500.001. The parameter says which end of that is closed.
struct Pulse {
  static constexpr int states = 1, parameters = 1;

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    const T closed_right = math::select(t > 500 && t <= 500.001, 1000, 0);
    const T closed_left = math::select(t >= 500 && t < 500.001, 1000, 0);
    f[0] = -y[0] / 100 + math::select(p[0] > 0, closed_right, closed_left);
  }
};

/// y' = p0 t^2 + p1 t + p2 + p3 t y. Event 0 is y = p4 and event 1 is t = p5. Events 2 and 3 are terminal: y
/// = p6 and t = p7. Event 4 is y = p4 again, but only while rising.
struct Crossings {
  static constexpr int states = 1, parameters = 8;
  static constexpr ode::Event events[] = {
      {}, {}, {.terminal = true}, {.terminal = true}, {.direction = ode::Direction::rising}};

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    f[0] = (p[0] * t + p[1]) * t + p[2] + p[3] * t * y[0];
  }

  template <class T>
  LANEWISE_ANYWHERE static void event_values(T t, const T* y, const T* p, T* g) {
    g[0] = g[4] = y[0] - p[4];
    g[1] = t - p[5];
    g[2] = y[0] - p[6];
    g[3] = t - p[7];
  }
};

/// y'' = -2, until y = 0.
struct Ball {
  static constexpr int states = 2;
  static constexpr ode::Event events[] = {{.terminal = true}};

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* /*p*/, T* f) {
    f[0] = y[1];
    f[1] = -2;
  }

  template <class T>
  LANEWISE_ANYWHERE static void event_values(T /*t*/, const T* y, const T* /*p*/, T* g) {
    g[0] = y[0];
  }
};

/// a' = -p0 a^2 - p1 a - p2, and b' = -a'.
struct Conversion {
  static constexpr int states = 2, parameters = 3;

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[1] = (p[0] * y[0] + p[1]) * y[0] + p[2];
    f[0] = -f[1];
  }
};

/// x' = -p0 x - p1 z, and 0 = p2 (z^3 - x^3) + p3 (z - x) - p4 sin 20t + p5 (z^2 + 1) - p6 [t > 1].
struct Dae {
  static constexpr int states = 2, parameters = 7;
  LANEWISE_ANYWHERE static constexpr double mass(int row, int column) {
    return row == 0 && column == 0 ? 1 : 0;
  }

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    const T x = y[0];
    const T z = y[1];
    f[0] = -p[0] * x - p[1] * z;
    f[1] = p[2] * (z * z * z - x * x * x) + p[3] * (z - x) - p[4] * math::sin(20 * t) + p[5] * (z * z + 1) -
           math::select(t > 1, p[6], 0);
  }
};

/// A capacitor of 1 uF between two nodes, which resistors of 1 and 3 kOhm tie to the ground. No row of the
/// mass is zero, but their sum is. The voltage across the capacitor decays in 4 ms, and the nodes share it as
/// 1 to -3.
struct Capacitor {
  static constexpr int states = 2;
  LANEWISE_ANYWHERE static constexpr double mass(int row, int column) { return row == column ? 1e-6 : -1e-6; }

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* /*p*/, T* f) {
    f[0] = -y[0] / 1000;
    f[1] = -y[1] / 3000;
  }
};

/// x' = -x, with 0 = p0 a + b - x and 0 = a + p0 b - 2x, whose diagonal is useless for a small p0. Five more
/// algebraic variables are multiples of a, and their equations are shifted off the diagonal.
struct SparseDae {
  static constexpr int states = 8, parameters = 1;
  LANEWISE_ANYWHERE static constexpr double mass(int row, int column) {
    return row == 0 && column == 0 ? 1 : 0;
  }

  template <class T>
  LANEWISE_ANYWHERE static constexpr void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[0] = -y[0];
    f[1] = p[0] * y[1] + y[2] - y[0];
    f[2] = y[1] + p[0] * y[2] - 2 * y[0];
    for (int k = 0; k < 5; ++k) f[3 + (k + 1) % 5] = y[3 + k] - k * y[1];
  }
};

/// The same, with a pattern that is found only at run time.
struct TabledDae : SparseDae {
  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    SparseDae::slope(t, y, p, f);
  }
};

/// Diffusion at the rate p0 between N cells, with zero beyond both ends. Its pattern is found at run time.
template <int N>
struct Rod {
  static constexpr int states = N, parameters = 1;

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* p, T* f) {
    for (int i = 0; i < N; ++i)
      f[i] = p[0] * ((i > 0 ? y[i - 1] : T(0)) - 2 * y[i] + (i + 1 < N ? y[i + 1] : T(0)));
  }
};

/// Each state relaxes to the mean at the rate p0, and grows by cos t. Its Jacobian is dense. The event is
/// terminal.
template <int N>
struct Mixer {
  static constexpr int states = N, parameters = 2;
  static constexpr ode::Event events[] = {{.terminal = true}};

  template <class T>
  LANEWISE_ANYWHERE static void slope(T t, const T* y, const T* p, T* f) {
    T total = 0;
    for (int i = 0; i < N; ++i) total += y[i];
    const T inflow = p[0] * total / N + math::cos(t);
    for (int i = 0; i < N; ++i) f[i] = inflow - p[0] * y[i];
  }

  template <class T>
  LANEWISE_ANYWHERE static void event_values(T /*t*/, const T* y, const T* p, T* g) {
    g[0] = y[N - 1] - p[1];
  }
};

/// A decay beside a rotation at the rate p0. Diagonal pivots do not suit a step that spans many turns.
struct Rotor {
  static constexpr int states = 3, parameters = 1;
  static constexpr kernel::Pattern<3> pattern{{{1, 2}, {2, 1}}};

  template <class T>
  LANEWISE_ANYWHERE static void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[0] = -y[0];
    f[1] = p[0] * y[2];
    f[2] = -p[0] * y[1];
  }
};

}  // namespace lanewise::models

#include <lanewise/ode/export_model.hpp>

namespace {

struct Decay {
  static constexpr int states = 1, parameters = 1;
  static constexpr bool autonomous = true;

  template <class T>
  static constexpr void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[0] = -p[0] * y[0];
  }
};

}  // namespace

LANEWISE_EXPORT_MODEL(Decay, double)

// A sweep with a step size for each lane. nvcc compiles it for both devices, and a C++ compiler for the CPU.
#include <lanewise/ode.hpp>

#include <cstdio>
#include <vector>

using namespace lanewise;

struct Decay {
  static constexpr int states = 2, parameters = 1;

  template <class T>
  LANEWISE_ANYWHERE static constexpr void slope(T /*t*/, const T* y, const T* p, T* f) {
    f[0] = -p[0] * y[0];
    f[1] = -f[0] - y[1];
  }
};

/// The same, until the second species has risen to a quarter.
struct DecayWithEvent : Decay {
  static constexpr ode::Event events[] = {{.direction = ode::Direction::rising, .terminal = true}};

  template <class T>
  LANEWISE_ANYWHERE static void event_values(T /*t*/, const T* y, const T* /*p*/, T* g) {
    g[0] = y[1] - 0.25;
  }
};

namespace {

void with_saves_and_an_event(const Device& device, Batch<const double> p) {
  Buffer<double> y(device, std::vector<double>{1, 0, 1, 0});
  ode::Integrator<DecayWithEvent> integrator(device, 2);
  Buffer<double> saves(device, 8);
  integrator.set_saves({0.1, 1.0}, contiguous(saves.data(), 2, 4));
  integrator.advance(contiguous(y.data(), 2, 2), p, 0.0, 1.0);
  for (const ode::LaneResult& lane : integrator.results())
    std::printf("%s at t = %.4f, ", ode::to_string(lane.outcome), lane.time);
  std::printf("first save %.4f\n", saves.to_host()[0]);
}

}  // namespace

int main() try {
#ifdef __CUDACC__
  const Device device = Device::best();
#else
  const Device device = Device::cpu();
#endif
  Buffer<double> y(device, std::vector<double>{1, 0, 1, 0});
  const Buffer<double> rates(device, std::vector<double>{2, 1e6});

  ode::Integrator<Decay> integrator(device, /*lanes=*/2, {.rtol = 1e-6, .atol = 1e-10});
  integrator.advance(contiguous(y.data(), 2, 2), contiguous(rates.data(), 2, 1), /*from=*/0.0, /*to=*/1.0);
  const ode::Report report = integrator.check();
  if (!report.ok()) throw Error(report.message());

  for (const double value : y.to_host())
    std::printf("%.4f ", std::abs(value));  // 0.1353 0.4651 0.0000 0.3679
  with_saves_and_an_event(device, contiguous(rates.data(), 2, 1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

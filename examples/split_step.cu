// A CFD code's split step through the C API: transport, and then chemistry with a step size for each cell.
// The code keeps its own kernels. A flame runs along a tube of fuel, so at any time most cells are cold or
// burnt.
#include <lanewise/ode.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kCells = 400;
constexpr int kStates = 2;  // The fuel, and the temperature in units of the flame's.
constexpr double kStep = 1e-3;
constexpr double kDiffusion = 0.2;  // Of the difference to a neighbour, in each step.

struct Chemistry {
  lanewise_ode_points at;
  lanewise_output out;
  const double* rates;  ///< One for each cell.

  LANEWISE_ANYWHERE void operator()(int64_t k) const {
    const double* const y = static_cast<const double*>(at.y.data) + k * at.y.lane_stride;
    double* const slope = static_cast<double*>(out.data) + k * out.lane_stride;
    const double burning = rates[at.lanes[k]] * y[0] * exp(-10 / (0.2 + y[1]));
    slope[0] = -burning;
    slope[1] = burning;
  }
};

struct Transport {
  const double* from;
  double* to;

  LANEWISE_ANYWHERE void operator()(int64_t k) const {
    const int64_t cell = k / kStates;
    const double left = from[cell > 0 ? k - kStates : k];
    const double right = from[cell + 1 < kCells ? k + kStates : k];
    to[k] = from[k] + kDiffusion * (left - 2 * from[k] + right);
  }
};

#ifdef __CUDACC__
// Mapping: a thread per item.
// Layout:  cell after cell.
// Limit:   launch latency, in so short a tube.
template <class Work>
__global__ void for_each_kernel(int64_t count, Work work) {
  const int64_t k = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (k < count) work(k);
}
#endif

struct Tube {
  lanewise_device device = nullptr;
  double* rates = nullptr;

  template <class Work>
  void for_each(int64_t count, [[maybe_unused]] void* stream, const Work& work) const {
#ifdef __CUDACC__
    if (lanewise_device_is_gpu(device))
      return for_each_kernel<<<(count + 127) / 128, 128, 0, static_cast<cudaStream_t>(stream)>>>(count, work);
#endif
    for (int64_t k = 0; k < count; ++k) work(k);
  }
};

int slope(const lanewise_ode_points* points, const lanewise_output* out, void* user) {
  const Tube& tube = *static_cast<const Tube*>(user);
  tube.for_each(points->count, points->stream, Chemistry{*points, *out, tube.rates});
  return 0;
}

void require(int code) {
  if (code == LANEWISE_OK) return;
  std::fprintf(stderr, "%s\n", lanewise_last_error());
  std::exit(1);
}

double* upload(lanewise_device device, const std::vector<double>& values) {
  void* memory = nullptr;
  require(lanewise_device_allocate(device, values.size() * sizeof(double), &memory));
  require(lanewise_device_copy(device, memory, values.data(), values.size() * sizeof(double)));
  return static_cast<double*>(memory);
}

}  // namespace

int main() {
  Tube tube;
  require(lanewise_device_best(&tube.device));
  std::vector<double> host;
  for (int cell = 0; cell < kCells; ++cell)
    host.insert(host.end(), {cell < 20 ? 0.0 : 1.0, cell < 20 ? 1.0 : 0.0});
  double* const fields[2] = {upload(tube.device, host), upload(tube.device, host)};
  tube.rates = upload(tube.device, std::vector<double>(kCells, 5e6));

  const lanewise_ode_model model = {.n = kStates, .slope = slope, .autonomous = 1, .user = &tube};
  const lanewise_ode_options options = {.rtol = 1e-6, .atol = 1e-10, .reuse_steps = 1};
  lanewise_ode chemistry = nullptr;
  require(lanewise_ode_create(tube.device, kCells, &model, &options, &chemistry));

  constexpr int kSteps = 200;
  for (int step = 0; step < kSteps; ++step) {
    const lanewise_output cells = {fields[(step + 1) % 2], kCells, kStates, kStates, 1};
    tube.for_each(int64_t{kCells} * kStates, nullptr, Transport{fields[step % 2], fields[(step + 1) % 2]});
    require(lanewise_ode_advance(chemistry, &cells, step * kStep, (step + 1) * kStep));
    lanewise_ode_report report;
    require(lanewise_ode_check(chemistry, &report));
    if (report.failed == 0) continue;
    std::fprintf(stderr, "cell %ld: %s\n", static_cast<long>(report.first_lane),
                 lanewise_ode_advice(report.outcome));
    return 1;
  }

  require(lanewise_device_copy(tube.device, host.data(), fields[kSteps % 2], host.size() * sizeof(double)));
  double fuel = 0;
  double heat = 0;
  for (std::size_t k = 0; k < host.size(); ++k) (k % kStates == 0 ? fuel : heat) += host[k];
  std::printf("the flame has reached cell %.1f, and fuel and heat add up to %.6f\n", heat, fuel + heat);

  lanewise_ode_free(chemistry);
  for (double* const field : fields)
    lanewise_device_deallocate(tube.device, field, host.size() * sizeof(double));
  lanewise_device_deallocate(tube.device, tube.rates, kCells * sizeof(double));
  lanewise_device_free(tube.device);
}

// The README's example: the Newton systems (I - gamma*J) x = b of two lanes.
#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

int main() try {
  using namespace lanewise;
  const Device device = Device::best();
  const Buffer<double> jacobians(device, std::vector<double>{-2, 0, 2, -6, -6, 2, 0, -2});
  Buffer<double> x(device, std::vector<double>{0, 8, 12, 5});

  const auto solver = make_solver<double>(device);
  solver->set_sparsity(Sparsity::dense(2), /*lanes=*/2);
  solver->factor(Shifted<double>{.jacobian = contiguous(jacobians.data(), 2, 4), .gamma = 0.5});
  solver->solve(contiguous(x.data(), 2, 2));
  if (!solver->check().ok()) return 1;
  for (const double value : x.to_host()) std::printf("%g ", value);  // 1 2 3 4
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

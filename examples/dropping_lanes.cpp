// Padded matrices, and a caller that drops the lanes it has finished with.
#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

int main() try {
  using namespace lanewise;
  const Device device = Device::best();
  // Three matrices of 2 x 2, each of whose columns is padded to three entries.
  const Buffer<double> padded(device,
                              std::vector<double>{2, 0, 0, 0, 4, 0, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0});
  Buffer<double> x(device, std::vector<double>{2, 8, 4, 3, 0, 0});
  const auto solver = make_solver<double>(device);

  const MatrixBatch<const double> a{.data = padded.data(),
                                    .lanes = 3,
                                    .rows = 2,
                                    .cols = 2,
                                    .lane_stride = 6,
                                    .row_stride = 1,
                                    .column_stride = 3};
  solver->set_sparsity(Sparsity::dense(2), /*lanes=*/3);
  solver->set_active_lanes(2);
  solver->factor(a.slice(0, 2));
  solver->solve(contiguous(x.data(), 2, 2));

  if (!solver->check().ok()) return 1;  // The third lane is singular, but takes no part.
  for (const double value : x.to_host()) std::printf("%g ", value);  // 1 2 3 4 0 0
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

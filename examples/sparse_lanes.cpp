// Two lanes that share one sparse pattern. Its last row is a constraint, and has no diagonal entry.
//
//   | k  0  1 |       | k + 3  |
//   | 0  k  1 | x  =  | 2k + 3 |    for k = 2 and k = 4. In both lanes, x = (1, 2, 3).
//   | 1  1  0 |       | 3      |
#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

int main() try {
  using namespace lanewise;
  const Device device = Device::best();
  const std::vector<int> row_starts{0, 2, 4, 6};
  const std::vector<int> columns{0, 2, 1, 2, 0, 1};
  const Buffer<double> entries(device, std::vector<double>{2, 1, 2, 1, 1, 1, 4, 1, 4, 1, 1, 1});
  Buffer<double> x(device, std::vector<double>{5, 7, 3, 7, 11, 3});

  const auto solver = make_solver<double>(device, {.backend = "sparse"});
  solver->set_sparsity(Sparsity::csr(3, row_starts, columns), /*lanes=*/2);
  solver->factor(contiguous(entries.data(), 2, 6));
  solver->solve(contiguous(x.data(), 2, 3));
  if (!solver->check().ok()) return 1;
  for (const double value : x.to_host()) std::printf("%g ", value);  // 1 2 3 1 2 3
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

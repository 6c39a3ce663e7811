// The table of docs/kernel.md. An argument keeps only the rows of that n.
#include <cstdlib>

#include "measure.cuh"

namespace lanewise::bench {
namespace {

using kernel::BlockLu, kernel::SparseLu, kernel::Strided, kernel::ThreadLu, kernel::WarpLu;

// clang-format off
/// The Jacobian of POLLU, a model of air pollution, without its diagonal.
constexpr kernel::Pattern<20> kPollu({
    {0, 1}, {0, 3}, {0, 4}, {0, 5}, {0, 9}, {0, 10}, {0, 12}, {0, 18}, {0, 19}, {1, 0},
    {1, 3}, {1, 4}, {1, 9}, {1, 10}, {1, 18}, {2, 0}, {2, 3}, {2, 15}, {2, 18}, {3, 0},
    {3, 1}, {3, 2}, {4, 1}, {4, 5}, {4, 6}, {4, 8}, {4, 13}, {4, 16}, {5, 0}, {5, 1},
    {5, 4}, {5, 6}, {5, 8}, {5, 15}, {5, 16}, {6, 5}, {6, 13}, {7, 5}, {7, 6}, {7, 8},
    {8, 5}, {9, 1}, {9, 8}, {9, 10}, {10, 0}, {10, 1}, {10, 5}, {10, 8}, {10, 12}, {11, 1},
    {11, 10}, {12, 0}, {12, 10}, {13, 1}, {13, 9}, {14, 0}, {14, 5}, {15, 3}, {16, 5}, {17, 5},
    {17, 16}, {18, 0}, {18, 3}, {18, 19}, {19, 0}, {19, 18},
});
// clang-format on

/// A small gamma keeps the diagonal strong.
template <class Factors, int Threads>
Contestant sparse(const char* name) {
  Contestant who = contestant<SparseLu<double, kPollu, Factors>, 20, Threads>(name);
  who.gamma = 0.1;
  who.has_entry = [](int row, int column) { return kPollu.has(row, column); };
  return who;
}

std::vector<Contestant> contestants() {
  return {
      contestant<ThreadLu<double, 3>, 3, 128>("ThreadLu"),
      contestant<ThreadLu<double, 6>, 6, 128>("ThreadLu"),
      contestant<ThreadLu<double, 10>, 10, 64>("ThreadLu"),
      contestant<WarpLu<double, 10>, 10, 128>("WarpLu"),
      contestant<WarpLu<double, 16>, 16, 128>("WarpLu"),
      contestant<WarpLu<double, 22>, 22, 128>("WarpLu"),
      contestant<WarpLu<double, 22, 8>, 22, 128, 3>("WarpLu, smaller teams"),
      contestant<WarpLu<double, 32>, 32, 128>("WarpLu"),
      contestant<WarpLu<double, 32, 16>, 32, 128, 3>("WarpLu, smaller teams"),
      contestant<WarpLu<double, 32>, 32, 128, 1, true>("WarpLu, transposed"),
      contestant<BlockLu<double, 54>, 54, 64>("BlockLu"),
      contestant<BlockLu<double, 54, 32>, 54, 32>("BlockLu, one warp"),
      contestant<BlockLu<double, 64>, 64, 64>("BlockLu"),
      contestant<BlockLu<double, 64>, 64, 64, 1, true>("BlockLu, transposed"),
      contestant<BlockLu<double, 128>, 128, 128>("BlockLu"),
      sparse<kernel::InObject, 64>("SparseLu, in registers"),
      sparse<Strided<double, 32>, 32>("SparseLu, in shared memory"),
  };
}

}  // namespace
}  // namespace lanewise::bench

int main(int count, char** arguments) try {
  using namespace lanewise::bench;
  const long only = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 0;
  bool right = true;
  print_heading();
  for (const Contestant& who : contestants()) {
    if (only == 0 || only == who.n) right = measure(who) && right;
  }
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#include "subject.cuh"

namespace lanewise::kernel_test {

// nvcc would warn if a static __shared__ variable had an initialiser.
static_assert(std::is_trivially_default_constructible_v<kernel::BlockLu<double, 40>::TempStorage>);
static_assert(std::is_trivially_default_constructible_v<kernel::WarpLu<double, 9>::TempStorage>);

std::vector<Subject> block_subjects() {
  using kernel::BlockLu;
  return {
      subject<double, 3, kernel::WarpLu<double, 3, 2>, 32>("warp_in_both_units"),
      subject<float, 37, BlockLu<float, 37, 32>, 32>("block_of_one_warp"),
      subject<double, 67, BlockLu<double, 67>, 64>("block"),
  };
}

std::vector<double> solve_pack_under_nvcc() {
  using Pack = kernel::Pack<double, 2>;
  const Pack a[2][2] = {{2, 1}, {1, 3}};
  Pack x[2] = {4, math::exp(math::log(Pack(7)))};
  kernel::ThreadLu<Pack, 2> lu;
  lu.factor([&](int row, int column) { return a[row][column]; });
  lu.solve(x);
  return {x[0][0], x[1][1]};
}

}  // namespace lanewise::kernel_test

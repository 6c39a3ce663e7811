// The plans take a stride for each axis, and refuse exactly the views that overlap.
#include <random>
#include <set>

#include "fixture.hpp"

namespace lanewise::conformance {
namespace {

class PlanViews : public PlanFixture {
 protected:
  /// The top left corner of each lane of `whole`, which has `height` rows.
  template <class T>
  static MatrixBatch<T> corner(const Placed<T>& whole, Index height, Index rows, Index cols) {
    return {whole.view.data, whole.view.lanes, rows, cols, whole.view.lane_stride, 1, height};
  }
};
LANEWISE_ON_BOTH_DEVICES(PlanViews, "auto");

TEST_P(PlanViews, BlocksOfLargerMatrices) {
  for_each_scalar([]<class T>() {
    for (const Index n : {3, 66}) {
      const Index ld = n + 2;
      std::vector<Wide> lanes = random_lanes<T>(2, ld, ld);
      for (Wide& lane : lanes) lane = Number(4 * n) * Wide::identity(ld) - lane - lane.adjoint();
      const Placed<T> a(device(), lanes), out(device(), 2, ld, ld), r(device(), 2, ld, ld);
      const Placed<Real<T>> values(device(), 2, n, 1);
      const Wide block = a.get()[1].top_left(n, n);
      const Wide w = Wide::random(n, 2, false, 1);
      const auto written = [&](const Placed<T>& whole) { return whole.get()[1].top_left(n, n); };

      Inverse<T> inverse(device(), n, 2);
      EXPECT_EQ(reasons(inverse), std::vector(2, Reason::not_factored));
      inverse.compute(corner(a, ld, n, n), corner(out, ld, n, n).transposed());
      EXPECT_TRUE(agrees<T>(written(out).transposed() * (block * w), w, w.norm(), 4 * n));

      Qr<T> qr(device(), n, n, 2);
      qr.factor(corner(a, ld, n, n).transposed());
      qr.form_q(corner(out, ld, n, n));
      qr.form_r(corner(r, ld, n, n).transposed());
      EXPECT_TRUE(agrees<T>(written(out) * (written(r).transposed() * w), block.transposed() * w,
                            block.norm() * w.norm(), 4 * n));

      SymmetricEigen<T>(device(), n, 2)
          .compute(corner(a, ld, n, n), values.view, corner(out, ld, n, n).transposed());
      const Wide first = written(out).transposed().top_left(n, 1);
      EXPECT_TRUE(agrees<T>(block * first, values.get()[1](0, 0) * first, block.norm(), 8 * n));
      EXPECT_EQ(out.get()[0](n, 0), Number(0)) << "the padding was written";
    }
  });
}

TEST_P(PlanViews, OverlapIsDecidedExactly) {
  std::mt19937 engine(12);
  const auto between = [&](Index low, Index high) {
    return low + static_cast<Index>(engine() % (high - low + 1));
  };
  Buffer<double> memory = upload(std::vector(200, 1.0));
  Inverse<double> plan(device(), 2, 3);
  int refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    MatrixBatch<double> views[2];
    std::set<const double*> reached[2];
    for (const int v : {0, 1}) {
      views[v] = {
          memory.data() + between(90, 110), 3, 2, 2, between(-15, 15), between(-9, 9), between(-9, 9)};
      for (Index k = 0; k < 12; ++k) reached[v].insert(&views[v](k / 4, k / 2 % 2, k % 2));
    }
    const bool shares =
        std::ranges::any_of(reached[0], [&](const double* entry) { return reached[1].contains(entry); });
    const auto compute = [&] { plan.compute(views[0], views[1]); };
    if (reached[1].size() < 12 || shares) {
      EXPECT_THAT(compute,
                  refuses(reached[1].size() < 12 ? "inverse overlaps itself" : "a and inverse overlap"))
          << trial;
      ++refused;
    } else {
      EXPECT_NO_THROW(compute()) << trial;
    }
  }
  EXPECT_TRUE(refused > 100 && refused < 550) << refused;
}

TEST_P(PlanViews, EveryPairOfViewsIsChecked) {
  constexpr Index kLanes = 100'000;
  Buffer<float> memory = upload(std::vector(12 * kLanes, 1.0F));
  const Batch<float> a = contiguous(memory.data(), kLanes, 4);
  const Batch<float> values = contiguous(memory.data() + 8 * kLanes, kLanes, 2);
  Inverse<float> inverse(device(), 2, kLanes);
  EXPECT_THAT([&] { inverse.compute(a, interleaved(a.data, kLanes, 4)); }, refuses("a and inverse overlap"));
  EXPECT_NO_THROW(
      inverse.compute({a.data, kLanes, 4, 1, 2 * kLanes}, {a.data + kLanes, kLanes, 4, 1, 2 * kLanes}));
  SymmetricEigen<float> eigen(device(), 2, kLanes);
  EXPECT_THAT([&] { eigen.compute(a, contiguous(a.data + 3, kLanes, 2)); }, refuses("a and values overlap"));
  EXPECT_THAT([&] { eigen.compute(a, values, contiguous(a.data + 4, kLanes, 4)); },
              refuses("a and vectors overlap"));

  // Values that lie in the imaginary parts alone.
  const auto complex = contiguous(reinterpret_cast<std::complex<float>*>(a.data), 2, 4);
  SymmetricEigen<std::complex<float>> hermitian(device(), 2, 2);
  EXPECT_THAT([&] { hermitian.compute(complex, Batch<float>{a.data + 1, 2, 2, 4, 2}); },
              refuses("a and values overlap"));
}

}  // namespace
}  // namespace lanewise::conformance

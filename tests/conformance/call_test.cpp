// What can change between the calls of one solver: the strides of its matrices, and the count of its lanes.
#include <array>
#include <cmath>

#include "conformance.hpp"
#include "support/counting_allocator.hpp"

namespace lanewise::conformance {
namespace {

class Calls : public Conformance {
 protected:
  /// Copies contiguous matrices to where `view` will find them, among NaNs. Strides may be negative.
  static Buffer<double> scatter(const std::vector<double>& matrices, MatrixBatch<const double>& view) {
    const Index n = view.rows;
    const Index reach = view.lanes * std::abs(view.lane_stride) +
                        n * (std::abs(view.row_stride) + std::abs(view.column_stride));
    std::vector<double> host(2 * reach, NAN);
    const MatrixBatch<double> middle{&host[reach],    view.lanes,        n, n, view.lane_stride,
                                     view.row_stride, view.column_stride};
    for (Index k = 0; k < view.lanes * n * n; ++k) middle(k / (n * n), k % n, k / n % n) = matrices[k];
    Buffer<double> placed = upload(host);
    view.data = placed.data() + reach;
    return placed;
  }

  static void check_shrinking_and_growing(const Options& options, Index n) {
    const Index most = loops_over_lanes() ? 9 : n > 32 ? 21 : 301;
    const auto allocator = std::make_shared<support::CountingAllocator>(device());
    const auto lu = make_solver<double>(device().with_allocator(allocator), options);
    lu->set_sparsity(Sparsity::dense(n), most);
    for (const Index lanes : {Index{1}, most, most / 2, Index{0}, Index{3}, most - 1}) {
      auto systems = support::dominant_systems<double>(n, lanes);
      for (Index k = 0; k < lanes * n * n; ++k) {
        const Index lane = k / (n * n);
        systems.a[k] = lane == lanes - 1 && lanes % 2 == 0
                           ? 0
                           : systems.entry(lane, std::min(k % n, k / n % n), std::max(k % n, k / n % n));
      }
      const Buffer<double> a = upload(systems.a);
      lu->set_active_lanes(lanes);
      lu->factor(contiguous(a.data(), lanes, n * n));
      const auto solution = finish(*lu, systems);
      EXPECT_TRUE(solves(systems, solution)) << lanes << " lanes";
      EXPECT_EQ(solution.report.failed, lanes > 0 && lanes % 2 == 0 ? 1 : 0)
          << "n = " << n << ", " << lanes << " lanes";
      EXPECT_EQ(lu->lane_status().lanes, lanes);
      EXPECT_EQ(allocator->held, lu->description().bytes);
    }
  }
};
LANEWISE_ON_EVERY_BACKEND(Calls);

TEST_P(Calls, MatricesWithAStrideForEachAxis) {
  for (const Index n : supported({1, 3, 9, 22, 54, 140})) {
    const Index lanes = ragged_lanes(n);
    const auto systems = support::random_systems<double>(n, lanes);
    const auto lu = solver();
    lu->set_sparsity(Sparsity::dense(n, Order::row_major), lanes);
    const Index ld = n + 3;
    for (const auto& [lane, row, column] : std::initializer_list<std::array<Index, 3>>{
             {ld * ld, 1, ld}, {ld * ld, ld, 1}, {1, lanes, lanes * ld}, {-2 * ld * ld, -2, 2 * ld}}) {
      MatrixBatch<const double> a{nullptr, lanes, n, n, lane, row, column};
      const Buffer<double> held = scatter(systems.a, a);
      lu->factor(a);
      EXPECT_TRUE(solves_all(systems, finish(*lu, systems)))
          << "strides " << lane << ", " << row << ", " << column;
      lu->factor(ShiftedMatrices<double>{.jacobian = a.transposed(), .gamma = 0.5, .mass = a.transposed()});
      auto halved = systems;
      for (double& value : halved.a) value /= 2;
      EXPECT_TRUE(solves_all(halved, finish(*lu, halved, true)));
    }
  }
}

TEST_P(Calls, AWrongMatrixViewIsNamed) {
  const Buffer<double> a = upload(std::vector(18, 1.0));
  const auto lu = solver();
  lu->set_sparsity(Sparsity::dense(3), 2);
  EXPECT_THAT([&] { lu->factor(as_matrices(contiguous(a.data(), 2, 9), 2, 3)); },
              refuses("a.rows is 2, expected 3"));
  EXPECT_THAT([&] { lu->factor(as_matrices(contiguous(a.data(), 2, 9), 3, 2)); },
              refuses("a.cols is 2, expected 3"));
  lu->set_sparsity(Sparsity::csr(3, std::vector{0, 1, 2, 3}, std::vector{0, 1, 2}), 2);
  EXPECT_THAT([&] { lu->factor(as_matrices(contiguous(a.data(), 2, 9), 3, 3)); },
              refuses("sparse lanes need a Batch"));
}

TEST_P(Calls, FewerLanesAndMoreAgain) {
  for (const Index n : supported({3, 13, 54, 70})) {
    check_shrinking_and_growing({.backend = GetParam().backend}, n);
    if (GetParam().backend != "auto") continue;
    for (const Method method : {Method::lu, Method::cholesky, Method::qr}) {
      SCOPED_TRACE(static_cast<int>(method));
      check_shrinking_and_growing({.method = method, .backend = "sparse"}, n);
      if (method != Method::lu) check_shrinking_and_growing({.method = method}, n);
    }
  }
}

TEST_P(Calls, ANewLaneCountDropsTheFactors) {
  const auto systems = from_rows({kG, kG, kG}, {7, 6, 10, 7, 6, 10, 7, 6, 10});
  Buffer<double> a = upload(systems.a), b = upload(systems.b);
  const auto lu = solver();
  const auto reasons = [&] {
    std::vector<LaneStatus> status(lu->lane_status().lanes);
    device().copy(status.data(), lu->lane_status().data, status.size() * sizeof(LaneStatus));
    std::vector<Reason> all(status.size());
    std::ranges::transform(status, all.begin(), &LaneStatus::reason);
    return all;
  };
  EXPECT_THAT([&] { lu->set_active_lanes(1); }, refuses("before set_sparsity"));
  lu->set_sparsity(Sparsity::dense(3), 3);
  EXPECT_EQ(reasons(), std::vector(3, Reason::not_factored));
  lu->factor(contiguous(a.data(), 3, 9));
  EXPECT_THAT([&] { lu->set_active_lanes(4); }, refuses("lanes is 4, expected 0 to the 3"));
  lu->set_active_lanes(3);
  EXPECT_EQ(reasons(), std::vector(3, Reason::none));

  lu->set_active_lanes(2);
  EXPECT_EQ(reasons(), std::vector(2, Reason::not_factored));
  EXPECT_THAT([&] { lu->solve(contiguous(b.data(), 2, 3)); }, refuses("before set_linearisation"));
  EXPECT_THAT([&] { lu->factor(contiguous(a.data(), 3, 9)); }, refuses("a.lanes is 3, but the solver has 2"));
  lu->factor(contiguous(a.data(), 2, 9));
  lu->solve(contiguous(b.data(), 2, 3));
  EXPECT_THAT(b.to_host(), near({1, 2, 3, 1, 2, 3, 7, 6, 10}));
}

}  // namespace
}  // namespace lanewise::conformance

#include <lanewise/lanewise.h>

#include "conformance/conformance.hpp"

namespace lanewise::conformance {
namespace {

#define ASSERT_OK(call) ASSERT_EQ(call, LANEWISE_OK) << lanewise_last_error()

::testing::AssertionResult fails(int status, int expected, std::string_view words) {
  const std::string_view text = lanewise_last_error();
  return ::testing::AssertionResult(status == expected && text.find(words) != std::string_view::npos)
         << "status " << status << ": " << text;
}

class CApi : public Conformance {
 protected:
  void create(lanewise_scalar scalar) {
    ASSERT_OK(GetParam().gpu ? lanewise_device_cuda_on(0, nullptr, &device_)
                             : lanewise_device_cpu(2, &device_));
    ASSERT_OK(lanewise_solver_create(device_, scalar, &solver_));
  }

  void TearDown() override {
    lanewise_solver_free(solver_);
    lanewise_device_free(device_);
  }

  lanewise_device device_ = nullptr;
  lanewise_solver solver_ = nullptr;
};
LANEWISE_ON_BOTH_DEVICES(CApi, "auto");

TEST_P(CApi, SolvesDenseLanesAndNamesTheSingularOne) {
  create(LANEWISE_DOUBLE);
  const Buffer<double> a = upload<double>({0, 2, 1, 4, 1, 0, 1, 0, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2});
  Buffer<double> b = upload<double>({7, 1, 6, 1, 10, 1}), c = upload<double>({11, 4, 10, 1, 1, 1});
  const lanewise_input matrices{a.data(), 2, 9, 9, 1};
  const lanewise_output lane_fastest{b.data(), 2, 3, 1, 2}, plain{c.data(), 2, 3, 3, 1};
  ASSERT_OK(lanewise_solver_set_pivoting(solver_, LANEWISE_PIVOTING_DIAGONAL_FIRST));
  ASSERT_OK(lanewise_solver_set_dense(solver_, 2, 3, LANEWISE_ROW_MAJOR));
  ASSERT_OK(lanewise_solver_factor(solver_, &matrices));
  ASSERT_OK(lanewise_solver_solve(solver_, &lane_fastest));
  ASSERT_OK(lanewise_solver_solve_transposed(solver_, &plain));
  EXPECT_THAT(b.to_host(), near({1, NAN, 2, NAN, 3, NAN}));
  EXPECT_THAT(c.to_host(), near({1, 2, 3, NAN, NAN, NAN}));

  lanewise_report report;
  ASSERT_OK(lanewise_solver_check(solver_, &report));
  EXPECT_EQ(std::tuple(report.failed, report.first_lane, report.position), std::tuple(1, 1, 1));
  EXPECT_STREQ(lanewise_reason_text(report.reason), "singular");
  const lanewise_lane_status* on_device = nullptr;
  lanewise_lane_status status[2];
  ASSERT_OK(lanewise_solver_lane_status(solver_, &on_device));
  ASSERT_OK(lanewise_device_copy(device_, status, on_device, sizeof status));
  EXPECT_EQ(status[0].reason, LANEWISE_REASON_NONE);
  EXPECT_EQ(status[1].reason, LANEWISE_REASON_SINGULAR);
}

TEST_P(CApi, TakesPaddedMatricesAndFewerLanes) {
  EXPECT_EQ(lanewise_version(), LANEWISE_VERSION);
  create(LANEWISE_DOUBLE);
  const Buffer<double> padded = upload<double>({0, 4, NAN, -2, 0, NAN});  // By rows.
  Buffer<double> b = upload<double>({8, -6, -5, 8});
  const lanewise_matrices a{padded.data(), 1, 2, 2, 0, 3, 1};
  const lanewise_output first{b.data(), 1, 2, 2, 1}, second{b.data() + 2, 1, 2, 2, 1};
  ASSERT_OK(lanewise_solver_set_stream(solver_, nullptr));
  ASSERT_OK(lanewise_solver_set_dense(solver_, 5, 2, LANEWISE_COLUMN_MAJOR));
  EXPECT_TRUE(fails(lanewise_solver_set_active_lanes(solver_, 6), LANEWISE_USAGE_ERROR, "lanes is 6"));
  ASSERT_OK(lanewise_solver_set_active_lanes(solver_, 1));
  const lanewise_lane_status* on_device = nullptr;
  lanewise_lane_status status;
  ASSERT_OK(lanewise_solver_lane_status(solver_, &on_device));
  ASSERT_OK(lanewise_device_copy(device_, &status, on_device, sizeof status));
  EXPECT_EQ(status.reason, LANEWISE_REASON_NOT_FACTORED);

  ASSERT_OK(lanewise_solver_factor_matrices(solver_, &a));
  ASSERT_OK(lanewise_solver_solve(solver_, &first));
  ASSERT_OK(lanewise_solver_reanalyse(solver_));
  ASSERT_OK(lanewise_solver_factor_shifted_matrices(solver_, &a, 1, nullptr, nullptr));
  ASSERT_OK(lanewise_solver_solve(solver_, &second));
  EXPECT_THAT(b.to_host(), near({3, 2, 3, 2}));
}

TEST_P(CApi, AWrongEntryCountIsRefusedBeforeTheIndicesAreRead) {
  create(LANEWISE_DOUBLE);
  const int starts[] = {0, 1, 2};
  const int indices[] = {0, 1};
  EXPECT_TRUE(
      fails(lanewise_solver_set_sparse(solver_, 1, 2, LANEWISE_ROW_MAJOR, Index{1} << 28, starts, indices),
            LANEWISE_USAGE_ERROR, "row 1 ends at 2"));
}

TEST_P(CApi, ShiftsSparseFloatLanesWithEitherIndexSize) {
  create(LANEWISE_FLOAT);
  ASSERT_OK(lanewise_solver_set_backend(solver_, "sparse"));
  ASSERT_OK(lanewise_solver_set_method(solver_, LANEWISE_METHOD_QR));
  ASSERT_OK(lanewise_solver_set_ordering(solver_, LANEWISE_ORDERING_NATURAL));
  const int starts[] = {0, 1, 2}, indices[] = {1, 0};
  const int64_t wide_starts[] = {0, 1, 2}, wide_indices[] = {1, 0};
  for (const bool wide : {false, true}) {
    ASSERT_OK(wide ? lanewise_solver_set_sparse64(solver_, 1, 2, LANEWISE_COLUMN_MAJOR, 2, wide_starts,
                                                  wide_indices)
                   : lanewise_solver_set_sparse(solver_, 1, 2, LANEWISE_ROW_MAJOR, 2, starts, indices));
    const Buffer<float> values = upload(wide ? std::vector{-4.F, 1.F, 0.5F} : std::vector{1.F, -4.F});
    Buffer<float> b = upload<float>({0, 4});
    const lanewise_input jacobian{values.data(), 1, 2, 2, 1}, gamma{values.data() + 2, 1, 1, 1, 1};
    const lanewise_output x{b.data(), 1, 2, 2, 1};
    ASSERT_OK(
        lanewise_solver_factor_shifted(solver_, &jacobian, wide ? 9 : 0.5, wide ? &gamma : nullptr, nullptr));
    ASSERT_OK(lanewise_solver_solve(solver_, &x));
    EXPECT_THAT(b.to_host(), ::testing::Pointwise(::testing::FloatNear(1e-5), {1, 2}));
  }
  const char* backend = nullptr;
  const char* reason = nullptr;
  size_t bytes = 0;
  ASSERT_OK(lanewise_solver_describe(solver_, &backend, &reason, &bytes));
  EXPECT_STREQ(backend, "sparse");
  EXPECT_THAT(reason, ::testing::HasSubstr("entries a lane"));
  EXPECT_GT(bytes, 0);
}

TEST_P(CApi, TurnsEveryErrorIntoACodeAndAMessage) {
  create(LANEWISE_DOUBLE);
  constexpr int kUsage = LANEWISE_USAGE_ERROR;
  lanewise_device absent = device_;
  lanewise_report report;
  const int starts[] = {0, 1, 2}, indices[] = {0, 2};
  EXPECT_TRUE(fails(lanewise_device_cuda_on(-1, nullptr, &absent), LANEWISE_DEVICE_ERROR, "GPU"));
  EXPECT_EQ(absent, nullptr);
  EXPECT_TRUE(
      fails(lanewise_solver_check(nullptr, &report), kUsage, "lanewise_solver_check: solver is NULL"));
  EXPECT_TRUE(fails(lanewise_solver_check(solver_, &report), kUsage, "before set_sparsity"));
  EXPECT_TRUE(
      fails(lanewise_solver_set_method(solver_, static_cast<lanewise_method>(7)), kUsage, "method is 7"));
  EXPECT_TRUE(fails(lanewise_solver_set_backend(solver_, "magic"), kUsage, "\"magic\""));
  EXPECT_TRUE(fails(lanewise_solver_set_singularity_tolerance(solver_, 2), kUsage, "tolerance is 2"));
  EXPECT_TRUE(fails(lanewise_solver_set_sparse(solver_, 1, 2, LANEWISE_ROW_MAJOR, 2, starts, indices), kUsage,
                    "row 1 has column 2"));
  EXPECT_TRUE(fails(lanewise_solver_set_sparse(solver_, 1, -5, LANEWISE_ROW_MAJOR, 2, starts, indices),
                    kUsage, "n is -5"));
  EXPECT_TRUE(fails(lanewise_solver_set_dense(solver_, INT64_MAX, 9, LANEWISE_ROW_MAJOR),
                    LANEWISE_OUT_OF_MEMORY, "address space"));
  ASSERT_OK(lanewise_solver_set_dense(solver_, 1, 3, LANEWISE_COLUMN_MAJOR));
  EXPECT_TRUE(fails(lanewise_solver_factor(solver_, nullptr), kUsage, "a is NULL"));
  EXPECT_TRUE(
      fails(lanewise_solver_set_factors(solver_, LANEWISE_FACTORS_SINGLE), kUsage, "before the shape"));
}

}  // namespace
}  // namespace lanewise::conformance

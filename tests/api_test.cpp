// The parts of the API that no backend takes part in.
#include <lanewise/lanewise.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "support/counting_allocator.hpp"

namespace lanewise {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Api, BadArgumentsAreNamed) {
  EXPECT_THAT([] { Device::cpu(0); }, ThrowsMessage<UsageError>(HasSubstr("threads is 0")));
  EXPECT_THAT([] { Sparsity::dense(0); }, ThrowsMessage<UsageError>(HasSubstr("n is 0")));
  EXPECT_THAT([] { Buffer<int>(Device::cpu(), -1); }, ThrowsMessage<UsageError>(HasSubstr("count is -1")));
  EXPECT_THROW(Buffer<double>(Device::cpu(), std::numeric_limits<Index>::max()), OutOfMemory);
  EXPECT_THROW(Device::cuda_on(-1), DeviceError);
  EXPECT_THAT([] { make_solver<float>(Device::cpu(), {.backend = "cublas"}); },
              ThrowsMessage<UsageError>(HasSubstr("\"cublas\", but the CPU has: auto, ")));
}

TEST(Api, BestDeviceIsAGpuExactlyWhenOneIsUsable) {
  if (Device::best().is_gpu()) {
    EXPECT_NO_THROW(Device::cuda());
  } else {
    EXPECT_THAT([] { Device::cuda(); },
                ThrowsMessage<DeviceError>(::testing::StrEq(Device::best().why_not_gpu())));
  }
  EXPECT_STREQ(Device::cpu().why_not_gpu(), "");
}

TEST(Api, ASizeThatWouldWrapIsRefused) {
  for (const std::size_t short_of_zero : {1, 8, 64, 4096}) {
    EXPECT_THROW((void)Device::cpu().allocate(0 - short_of_zero), OutOfMemory);
  }
}

TEST(Api, ViewsReachTheirEntries) {
  static constexpr int kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  constexpr Batch<const int> kLaneFastest = interleaved(kNumbers, 3, 4);
  static_assert(kLaneFastest(2, 1) == 5 && kLaneFastest.lane(1)[3] == 10 &&
                kLaneFastest.slice(1, 2)(1, 2) == 8);
  EXPECT_EQ(kLaneFastest.slice(1, 2).lanes, 2);
  const Batch<const int> two = contiguous(kNumbers, 2, 6);
  EXPECT_EQ(as_matrices(two, 2, 3)(1, 0, 2), 10);
  EXPECT_EQ(as_matrices(two, 2, 3, Order::row_major)(1, 0, 2), 8);
  EXPECT_EQ(as_matrices(two, 2, 3).transposed().slice(1, 1)(0, 2, 1), 11);
}

TEST(Api, BufferReturnsItsMemoryOnce) {
  const auto allocator = std::make_shared<support::CountingAllocator>(Device::cpu());
  const Device device = Device::cpu().with_allocator(allocator);
  {
    Buffer<double> first(device, std::vector{1.0, 2.0});
    Buffer<double> second(device, 100);
    second = std::move(first);
    const Buffer<double> third(std::move(second));
    EXPECT_EQ(third.to_host(), (std::vector{1.0, 2.0}));
    EXPECT_EQ(allocator->held, 16);
  }
  EXPECT_EQ(allocator->held, 0);
}

TEST(Api, AUsersSolverNeedsOnlyTheCoreMembers) {
  struct Minimal final : LinearSolver<float> {
    void set_sparsity(const Sparsity& /*sparsity*/, Index /*lanes*/) override {}
    void set_linearisation(Batch<const float> /*a*/) override {}
    void set_linearisation(const Shifted<float>& /*a*/) override {}
    void solve_in_place(Batch<float> /*b*/) override {}
    Report check() override { return {}; }
    [[nodiscard]] std::string_view backend() const override { return "minimal"; }
  };
  EXPECT_THAT([] { Minimal().solve_transposed_in_place({}); },
              ThrowsMessage<UsageError>(HasSubstr("does not implement solve_transposed_in_place")));
}

}  // namespace
}  // namespace lanewise

// The sparse solver leaves the host program as it found it.
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "known.hpp"

namespace lanewise::conformance {
namespace {

bool has_metis() {
  try {
    return make_solver<double>(Device::cpu(), {.ordering = Ordering::metis}) != nullptr;
  } catch (const UsageError&) {
    return false;
  }
}

Index fill_of_grid(Ordering ordering) {
  const auto cholesky =
      make_solver<double>(Device::cpu(), {.method = Method::cholesky, .ordering = ordering});
  return cholesky->describe(support::laplacian(70).sparsity(), 1).factor_entries;
}

// NOLINTBEGIN(concurrency-mt-unsafe,cert-msc30-c,cert-msc50-cpp): the program's own generator is the subject.
TEST(SparseHost, MetisLeavesRandAndSignalsAlone) {
  if (!has_metis()) GTEST_SKIP() << "this build has no METIS";
  std::srand(7);
  const int expected = std::rand();
  std::srand(7);
  const Index alone = fill_of_grid(Ordering::metis);
  EXPECT_EQ(std::rand(), expected);
  EXPECT_LT(alone, fill_of_grid(Ordering::natural) / 2);

  std::atomic<int> running = 3;
  std::vector<std::jthread> threads(running);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_EQ(fill_of_grid(Ordering::metis), alone);
      --running;
    });
  }
  bool handlers_stayed = true;
  do {
    struct sigaction action{};
    sigaction(SIGTERM, nullptr, &action);
    handlers_stayed = handlers_stayed && action.sa_handler == SIG_DFL;
    std::this_thread::yield();
  } while (running > 0);
  EXPECT_TRUE(handlers_stayed);
}
// NOLINTEND(concurrency-mt-unsafe,cert-msc30-c,cert-msc50-cpp)

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
TEST(SparseHost, AnAnalysisThatRunsOutOfMemoryThrowsOurOwnError) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto analyse = [](Ordering ordering) {
    const Sparsity grid = support::laplacian(300).sparsity();
    const auto lu = make_solver<double>(Device::cpu(), {.ordering = ordering});
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t bytes = pages * sysconf(_SC_PAGESIZE) + (30 << 20);
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
    try {
      lu->set_sparsity(grid, 1);
    } catch (const OutOfMemory&) {
      _exit(0);
    }
  };
  EXPECT_EXIT(analyse(Ordering::automatic), ::testing::ExitedWithCode(0), "");
  EXPECT_EXIT(analyse(has_metis() ? Ordering::metis : Ordering::amd), ::testing::ExitedWithCode(0), "");
}
#endif

TEST(SparseHost, GoodInputRaisesNoFloatingPointException) {
  for (const SparseSystems& one :
       {support::laplacian(6), support::stokes(4), support::bordered_laplacian(30)}) {
    for (const Method method : {Method::lu, Method::qr, Method::cholesky}) {
      if (method == Method::cholesky && one.n != 36) continue;
      const SparseSystems systems = repeat(one, 13);
      std::vector<double> b(systems.lanes * systems.n, 1);
      const auto made = make_solver<double>(Device::cpu(2), {.method = method, .backend = "sparse"});
      std::feclearexcept(FE_ALL_EXCEPT);
      made->set_sparsity(systems.sparsity(), systems.lanes);
      made->factor(contiguous(systems.a.data(), systems.lanes, systems.entries()));
      made->solve(contiguous(b.data(), systems.lanes, systems.n));
      EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0) << "n = " << one.n;
      EXPECT_TRUE(made->check().ok());
    }
  }
}

}  // namespace
}  // namespace lanewise::conformance

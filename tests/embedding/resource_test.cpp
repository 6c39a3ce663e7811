// Memory and threads, as a program that embeds the library strains them.
#if LANEWISE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif
#include <malloc.h>

#include <functional>
#include <thread>
#include <tuple>

#include "sparse/fixture.hpp"
#include "support/counting_allocator.hpp"

namespace lanewise::conformance {
namespace {

using support::CountingAllocator;

/// One of each kind of solver, with systems that suit it.
struct Case {
  Options options;
  Systems<double> systems;
  bool is_sparse = false;
  Sparsity sparsity = is_sparse ? Compressed<double>(systems).sparsity : Sparsity::dense(systems.n);
  std::vector<double> values = is_sparse ? Compressed<double>(systems).values(systems) : systems.a;
};

std::vector<Case> cases() {
  const auto sparse = [](Kind kind) { return random_sparse<double>(kind, 30, 9, 2); };
  return {{{}, support::random_systems<double>(5, 40)},
          {{.pivoting = Pivoting::diagonal_first}, support::dominant_systems<double>(40, 3)},
          {{.method = Method::cholesky}, sparse(Kind::positive_definite)},
          {{.method = Method::qr}, support::random_systems<double>(7, 5)},
          {{}, sparse(Kind::permuted), true},  // Its first factorisation allocates again, for new pivots.
          {{.method = Method::cholesky}, sparse(Kind::positive_definite), true},
          {{.method = Method::qr}, sparse(Kind::dominant), true}};
}

class Resources : public Conformance {
 protected:
  /// Its own arrays come from `plain`.
  static bool answers_well(LinearSolver<double>& solver, const Case& problem,
                           const Device& plain = device()) {
    const Systems<double>& systems = problem.systems;
    const Buffer<double> a(plain, problem.values);
    Buffer<double> x(plain, systems.b);
    solver.set_sparsity(problem.sparsity, systems.lanes);
    solver.set_linearisation(contiguous(a.data(), systems.lanes, problem.sparsity.entries()));
    solver.solve_in_place(contiguous(x.data(), systems.lanes, systems.n));
    return solves_all(systems, {x.to_host(), solver.check(), std::vector<LaneStatus>(systems.lanes)}, false,
                      1e-12);
  }

  static std::size_t free_gpu_bytes() {
    std::size_t free = 0;
#if LANEWISE_WITH_CUDA
    std::size_t total = 0;
    if (GetParam().gpu) cudaMemGetInfo(&free, &total);
#endif
    return free;
  }

  std::shared_ptr<CountingAllocator> memory_;

  Device counted() {
    memory_ = std::make_shared<CountingAllocator>(device());
    return device().with_allocator(memory_);
  }
};
LANEWISE_ON_BOTH_DEVICES(Resources, "auto");

TEST_P(Resources, EachAllocationMayFailInTurn) {
  for (const Case& problem : cases()) {
    for (long failing = 0;; ++failing) {
      auto solver = make_solver<double>(counted(), problem.options);
      memory_->failing = failing;
      bool failed = false;
      try {
        EXPECT_TRUE(answers_well(*solver, problem));
      } catch (const OutOfMemory& error) {
        EXPECT_THAT(error.what(), ::testing::HasSubstr("cannot allocate"));
        EXPECT_TRUE(answers_well(*solver, problem));
        failed = true;
      }
      EXPECT_EQ(solver->description().bytes, memory_->held);
      solver.reset();
      EXPECT_EQ(memory_->held, 0);
      EXPECT_TRUE(failed || failing >= 2);
      if (!failed) break;
    }
  }
}

TEST_P(Resources, PlansHoldWhatTheyAnnounceAndLeakNothingWhenRefused) {
  const auto expect_of = [&]<class Made>(auto... shape) {
    const Device on = counted();
    std::ignore = Made(on, shape..., 9);
    const long allocations = memory_->requests;
    EXPECT_GT(allocations, 0);
    for (long failing = 0; failing < allocations; ++failing) {
      memory_->failing = memory_->requests + failing;
      EXPECT_THROW(Made(on, shape..., 9), OutOfMemory);
      EXPECT_EQ(memory_->held, 0);
    }
    const Made plan(on, shape..., 9);
    EXPECT_EQ(Made::bytes_needed(on, shape..., 9), memory_->held);
    EXPECT_EQ(Made::bytes_needed(on, shape..., 0), 0);
  };
  expect_of.operator()<Inverse<float>>(5);
  expect_of.operator()<Inverse<double>>(70);
  expect_of.operator()<Qr<std::complex<double>>>(7, 4);
  expect_of.operator()<SymmetricEigen<double>>(40);
}

TEST_P(Resources, ZeroLanesDoNothingInAnyPlanOrMethod) {
  const auto none = [](Index entries) { return contiguous<double>(nullptr, 0, entries); };
  Inverse<double> inverse(device(), 2, 0);
  Qr<double> qr(device(), 3, 2, 0);
  SymmetricEigen<double> spectrum(device(), 2, 0);
  inverse.compute(none(4), none(4));
  qr.factor(none(6));
  qr.solve(none(3), none(2));
  qr.form_q(none(6));
  spectrum.compute(none(4), none(2), none(4));
  EXPECT_TRUE(inverse.check().ok() && qr.check().ok() && spectrum.check().ok());
  for (const Case& problem : cases()) {
    const auto solver = make_solver<double>(device(), problem.options);
    solver->set_sparsity(problem.sparsity, 0);
    solver->set_linearisation(none(problem.sparsity.entries()));
    solver->solve_in_place(none(problem.systems.n));
    EXPECT_TRUE(solver->check().ok());
  }
}

TEST_P(Resources, TenThousandLifetimesLeaveMemoryFlat) {
  const std::vector<Case> all = cases();
  const auto live = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const Case& problem = all[round % 20 < std::ssize(all) ? round % 20 : 0];
      ASSERT_TRUE(answers_well(*make_solver<double>(device(), problem.options), problem));
    }
  };
  live(200);  // Libraries and thread pools settle.
  const std::size_t host_before = mallinfo2().uordblks;
  const std::size_t gpu_before = free_gpu_bytes();
  live(10'000);
  EXPECT_LT(mallinfo2().uordblks, host_before + 160'000) << "16 bytes a round";
  EXPECT_GE(free_gpu_bytes() + (2 << 20), gpu_before);
}

TEST_P(Resources, EightThreadsEachHaveSolversAndAStream) {
  const std::vector<Case> all = cases();
  const auto work = [&](int first, const Device& own) {
    for (int round = first; round < first + 21; ++round) {
      const Case& problem = all[round % all.size()];
      EXPECT_TRUE(answers_well(*make_solver<double>(own, problem.options), problem, own));
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      if (!GetParam().gpu) return work(thread, device());
#if LANEWISE_WITH_CUDA
      cudaStream_t stream = nullptr;
      ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
      work(thread, Device::cuda(stream));
      cudaStreamDestroy(stream);
#endif
    });
  }
}

}  // namespace
}  // namespace lanewise::conformance

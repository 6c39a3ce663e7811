// Lanewise through its public interface, and NVIDIA's libraries called directly.
#include "lapack_peer.hpp"
#include "runtime/cuda/libraries.hpp"

namespace lanewise::bench {
namespace {

namespace cuda = detail::cuda;

class Lanewise final : public Contestant {
 public:
  Lanewise(const Sparsity& sparsity, Batch<const double> a, Batch<double> b, const Options& options)
      : a_(a), b_(b), solver_(make_solver<double>(Device::cuda(), options)) {
    solver_->set_sparsity(sparsity, a.lanes);
  }

  void factor() override { solver_->set_linearisation(a_); }
  void solve() override { solver_->solve_in_place(b_); }

 private:
  Batch<const double> a_;
  Batch<double> b_;
  std::unique_ptr<LinearSolver<double>> solver_;
};

class Cublas final : public LapackPeer {
 public:
  using LapackPeer::LapackPeer;

  void factor() override {
    cuda::check(
        cublasDgetrfBatched(handle_.get(), n_, matrices_.data(), n_, pivots_.data(), info_.data(), lanes_),
        "getrfBatched");
  }

  void solve() override {
    int info = 0;
    cuda::check(cublasDgetrsBatched(handle_.get(), CUBLAS_OP_N, n_, per_lane_, matrices_.data(), n_,
                                    pivots_.data(), vectors_.data(), n_, &info, lanes_),
                "getrsBatched");
  }

 private:
  cuda::CublasHandle handle_ = cuda::make_cublas();
};

class CusolverLoop final : public LapackPeer {
 public:
  explicit CusolverLoop(const Task& task) : LapackPeer(task), workspace_(gpu_, workspace_size()) {}

  void factor() override {
    for (Index lane = 0; lane < lanes_; ++lane) {
      cuda::check(cusolverDnDgetrf(handle_.get(), n_, n_, lu_.data() + lane * n_ * n_, n_, workspace_.data(),
                                   pivots_.data() + lane * n_, info_.data() + lane),
                  "getrf");
    }
  }

  void solve() override {
    for (Index lane = 0; lane < lanes_; ++lane) {
      cuda::check(cusolverDnDgetrs(handle_.get(), CUBLAS_OP_N, n_, per_lane_, lu_.data() + lane * n_ * n_, n_,
                                   pivots_.data() + lane * n_, task_.b.data + lane * n_ * per_lane_, n_,
                                   info_.data() + lane),
                  "getrs");
    }
  }

 private:
  int workspace_size() {
    int entries = 0;
    cuda::check(cusolverDnDgetrf_bufferSize(handle_.get(), n_, n_, lu_.data(), n_, &entries), "sizing getrf");
    return entries;
  }

  cuda::CusolverHandle handle_ = cuda::make_cusolver();
  Buffer<double> workspace_;
};

}  // namespace

ContestantPtr make_lanewise(const Sparsity& sparsity, Batch<const double> a, Batch<double> b,
                            const Options& options) {
  return std::make_unique<Lanewise>(sparsity, a, b, options);
}
ContestantPtr make_lanewise(const Task& task, const Options& options) {
  const Index n = task.b.entries;
  return make_lanewise(Sparsity::dense(n), contiguous(task.workload.matrices(), task.lanes(), n * n), task.b,
                       options);
}
ContestantPtr make_cublas(const Task& task) { return std::make_unique<Cublas>(task); }
ContestantPtr make_cusolver_loop(const Task& task) { return std::make_unique<CusolverLoop>(task); }

}  // namespace lanewise::bench

// cuSOLVER's deprecated batched sparse solvers, called directly.
#include "sparse_peers.hpp"

#define DISABLE_CUSOLVER_DEPRECATED
#include <cusolverRf.h>
#include <cusolverSp.h>

#include "../klu_lanes.hpp"
#include "runtime/cuda/libraries.hpp"

namespace lanewise::bench {
namespace {

using detail::cuda::check;
using detail::cuda::Owned;
using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Of the first lane: A(p, q) = LU.
struct HostFactors {
  explicit HostFactors(const support::SparseSystems& few) : p(few.n), q(few.n) {
    const support::SparseSystems columns = by_columns(few);
    KluLanes klu(columns.starts, columns.columns, columns.a.data(), 1);
    Eigen::SparseMatrix<double> lower(few.n, few.n), upper(few.n, few.n);
    lower.resizeNonZeros(klu.numeric[0]->lnz);
    upper.resizeNonZeros(klu.numeric[0]->unz);
    klu_extract(klu.numeric[0], klu.symbolic, lower.outerIndexPtr(), lower.innerIndexPtr(), lower.valuePtr(),
                upper.outerIndexPtr(), upper.innerIndexPtr(), upper.valuePtr(), nullptr, nullptr, nullptr,
                p.data(), q.data(), nullptr, nullptr, &klu.common);
    l = lower;
    u = upper;
  }

  std::vector<int> p, q;
  Csr l, u;
};

class SparsePeer : public Contestant {
 protected:
  explicit SparsePeer(const SparseTask& task)
      : n_(static_cast<int>(task.few.n)),
        entries_(static_cast<int>(task.few.entries())),
        lanes_(static_cast<int>(task.lanes)),
        starts_(gpu_, task.few.starts),
        columns_(gpu_, task.few.columns) {}

  Device gpu_ = Device::cuda();
  int n_;
  int entries_;
  int lanes_;
  Buffer<int> starts_;
  Buffer<int> columns_;
};

class CusolverRf final : public SparsePeer {
 public:
  CusolverRf(const SparseTask& task, HostFactors host)
      : SparsePeer(task),
        p_(gpu_, host.p),
        q_(gpu_, host.q),
        matrices_(lane_pointers(task.a, lanes_, entries_)),
        vectors_(lane_pointers(task.x, lanes_, n_)),
        work_(gpu_, 2 * task.lanes * n_) {
    cusolverRfHandle_t handle = nullptr;
    check(cusolverRfCreate(&handle), "creating a handle");
    handle_.reset(handle);
    check(cusolverRfSetResetValuesFastMode(handle, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON), "setting its mode");
    support::SparseSystems few = task.few;
    check(cusolverRfBatchSetupHost(
              lanes_, n_, entries_, few.starts.data(), few.columns.data(),
              std::vector(lanes_, few.a.data()).data(), static_cast<int>(host.l.nonZeros()),
              host.l.outerIndexPtr(), host.l.innerIndexPtr(), host.l.valuePtr(),
              static_cast<int>(host.u.nonZeros()), host.u.outerIndexPtr(), host.u.innerIndexPtr(),
              host.u.valuePtr(), host.p.data(), host.q.data(), handle),
          "RfBatchSetupHost");
    check(cusolverRfBatchAnalyze(handle), "RfBatchAnalyze");
  }

  void factor() override {
    check(cusolverRfBatchResetValues(lanes_, n_, entries_, starts_.data(), columns_.data(), matrices_.data(),
                                     p_.data(), q_.data(), handle_.get()),
          "RfBatchResetValues");
    check(cusolverRfBatchRefactor(handle_.get()), "RfBatchRefactor");
  }

  void solve() override {
    check(cusolverRfBatchSolve(handle_.get(), p_.data(), q_.data(), 1, work_.data(), n_, vectors_.data(), n_),
          "RfBatchSolve");
  }

 private:
  Buffer<int> p_;
  Buffer<int> q_;
  Buffer<double*> matrices_;
  Buffer<double*> vectors_;
  Buffer<double> work_;
  Owned<cusolverRfHandle_t, cusolverRfDestroy> handle_;
};

class CusolverQr final : public SparsePeer {
 public:
  explicit CusolverQr(const SparseTask& task)
      : SparsePeer(task), task_(task), b_(gpu_, task.lanes * n_), work_(gpu_, 0) {
    gpu_.copy(b_.data(), task.x, b_.size() * sizeof(double));
    cusolverSpHandle_t handle = nullptr;
    check(cusolverSpCreate(&handle), "creating a handle");
    handle_.reset(handle);
    csrqrInfo_t info = nullptr;
    check(cusolverSpCreateCsrqrInfo(&info), "creating QR's record");
    info_.reset(info);
    cusparseMatDescr_t general = nullptr;
    if (cusparseCreateMatDescr(&general) != CUSPARSE_STATUS_SUCCESS)
      throw Error("cannot describe the matrix");
    general_.reset(general);

    std::size_t inner_bytes = 0;
    std::size_t work_bytes = 0;
    check(cusolverSpXcsrqrAnalysisBatched(handle, n_, n_, entries_, general, starts_.data(), columns_.data(),
                                          info),
          "csrqrAnalysisBatched");
    check(cusolverSpDcsrqrBufferInfoBatched(handle, n_, n_, entries_, general, task.a, starts_.data(),
                                            columns_.data(), lanes_, info, &inner_bytes, &work_bytes),
          "csrqrBufferInfoBatched");
    work_ = Buffer<std::byte>(gpu_, static_cast<Index>(work_bytes));
  }

  void factor() override {}

  void solve() override {
    check(cusolverSpDcsrqrsvBatched(handle_.get(), n_, n_, entries_, general_.get(), task_.a, starts_.data(),
                                    columns_.data(), b_.data(), task_.x, lanes_, info_.get(), work_.data()),
          "csrqrsvBatched");
  }

 private:
  SparseTask task_;
  Buffer<double> b_;
  Buffer<std::byte> work_;
  Owned<cusolverSpHandle_t, cusolverSpDestroy> handle_;
  Owned<csrqrInfo_t, cusolverSpDestroyCsrqrInfo> info_;
  Owned<cusparseMatDescr_t, cusparseDestroyMatDescr> general_;
};

}  // namespace

bool cusolver_rf_works() {
  int major = 0;
  int minor = 0;
  check(cusolverGetProperty(MAJOR_VERSION, &major), "reading cuSOLVER's version");
  check(cusolverGetProperty(MINOR_VERSION, &minor), "reading cuSOLVER's version");
  return major == 11 && minor < 5;
}

ContestantPtr make_cusolver_rf(const SparseTask& task) {
  return std::make_unique<CusolverRf>(task, HostFactors(task.few));
}

ContestantPtr make_cusolver_qr(const SparseTask& task) { return std::make_unique<CusolverQr>(task); }

std::vector<int> klu_order(const support::SparseSystems& few) { return HostFactors(few).q; }

}  // namespace lanewise::bench

// The plans, Cholesky and complex LU beside NVIDIA's routines. Names are plans/task/n/lanes/contestant.
#include "plan_bench.hpp"

namespace lanewise::bench {
namespace {

using detail::message;
using detail::cuda::check;
using Z = std::complex<double>;
using Reals = Bench<double>;
constexpr cublasFillMode_t kLower = CUBLAS_FILL_MODE_LOWER;

template <class T>
struct Job {
  std::string name;
  bool definite;
  Index most_entries;
  double (*error)(Bench<T>&);
  int least_entries = 64;  ///< A smaller lane counts as this large.
};

template <class T>
void add(const Job<T>& job, const std::string& contestant, Steps (*make)(Bench<T>&), int largest_n = 256) {
  for (const int n : {3, 8, 16, 32, 64, 256}) {
    if (n > largest_n) return;
    const auto lanes = static_cast<int>(job.most_entries / std::max(n * n, job.least_entries));
    add_case(message("plans/", job.name, '/', n, '/', lanes, '/', contestant), [=](benchmark::State& state) {
      std::srand(1);  // An iteration takes a time that depends on its matrix.
      Bench<T> bench(n, lanes, job.definite);
      Steps steps = make(bench);
      steps.on_prepare = [&] {
        bench.a.fill(bench.matrices);
        bench.vector.fill(bench.right_side);
      };
      steps.prepare();
      steps.factor();
      steps.solve();
      if (const double error = job.error(bench); !(error < 1e-12))
        throw Error(message("wrong answer: ", error));
      time_contestant(state, steps, lanes);
    });
  }
}

template <class T>
double solution_error(Bench<T>& b) {
  const auto x = last_lane(b.vector.view, b.n);
  return (b.matrix * x - b.right_side).norm() / (b.matrix.norm() * x.norm());
}

template <class T, Method M>
Steps our_solver(Bench<T>& b) {
  const std::shared_ptr solver = make_solver<T>(b.gpu, {.method = M});
  solver->set_sparsity(Sparsity::dense(b.n), b.lanes);
  return Steps([&b, solver] { solver->set_linearisation(b.a.view); },
               [&b, solver] { solver->solve_in_place(b.vector.view); });
}

void add_inverses() {
  const Job<double> job{"inverse", false, 1 << 26, [](Reals& b) {
                          const auto x = last_lane(b.result, b.n);
                          return (b.matrix * x - Eigen::MatrixXd::Identity(b.n, b.n)).norm() /
                                 (b.matrix.norm() * x.norm());
                        }};
  add(
      job, "lanewise", +[](Reals& b) {
        return Steps([&b, plan = std::make_shared<Inverse<double>>(b.gpu, b.n, b.lanes)] {
          plan->compute(b.a.view, b.square.view);
        });
      });
  add(
      job, "matinvBatched",
      +[](Reals& b) {
        return Steps([&b] {
          check(cublasDmatinvBatched(b.cublas.get(), b.n, b.a.pointers.data(), b.n, b.square.pointers.data(),
                                     b.n, b.info.data(), b.lanes),
                "matinv");
        });
      },
      32);
  add(
      job, "getriBatched", +[](Reals& b) {
        return Steps([&b] {
          check(cublasDgetrfBatched(b.cublas.get(), b.n, b.a.pointers.data(), b.n, b.pivots.data(),
                                    b.info.data(), b.lanes),
                "getrf");
          check(cublasDgetriBatched(b.cublas.get(), b.n, b.a.pointers.data(), b.n, b.pivots.data(),
                                    b.square.pointers.data(), b.n, b.info.data(), b.lanes),
                "getri");
        });
      });
}

void add_qrs() {
  const Job<double> job{"qr", false, 1 << 25, [](Reals& b) {
                          const Eigen::MatrixXd r = last_lane(b.result, b.n).triangularView<Eigen::Upper>();
                          return (r.transpose() * r - b.matrix.transpose() * b.matrix).norm() /
                                 b.matrix.squaredNorm();
                        }};
  add(
      job, "lanewise", +[](Reals& b) {
        const auto plan = std::make_shared<Qr<double>>(b.gpu, b.n, b.n, b.lanes);
        b.result = plan->packed();
        return Steps([&b, plan] { plan->factor(b.a.view); });
      });
  add(
      job, "geqrfBatched", +[](Reals& b) {
        b.result = b.a.view;
        return Steps([&b] {
          check(cublasDgeqrfBatched(b.cublas.get(), b.n, b.n, b.a.pointers.data(), b.n,
                                    b.vector.pointers.data(), &b.host_info, b.lanes),
                "geqrf");
        });
      });
}

Steps jacobi(Reals& b) {
  syevjInfo_t made = nullptr;
  check(cusolverDnCreateSyevjInfo(&made), "creating syevj's settings");
  const std::shared_ptr<syevjInfo> settings(made, cusolverDnDestroySyevjInfo);
  int entries = 0;
  check(cusolverDnDsyevjBatched_bufferSize(b.cusolver.get(), CUSOLVER_EIG_MODE_VECTOR, kLower, b.n,
                                           b.a.view.data, b.n, b.vector.view.data, &entries, made, b.lanes),
        "sizing syevj");
  b.result = b.a.view;
  return Steps([&b, settings, entries, work = std::make_shared<Buffer<double>>(b.gpu, entries)] {
    check(cusolverDnDsyevjBatched(b.cusolver.get(), CUSOLVER_EIG_MODE_VECTOR, kLower, b.n, b.a.view.data, b.n,
                                  b.vector.view.data, work->data(), entries, b.info.data(), settings.get(),
                                  b.lanes),
          "syevj");
  });
}

#if CUSOLVER_VERSION >= 11701
Steps tridiagonal(Reals& b) {
  cusolverDnParams_t made = nullptr;
  check(cusolverDnCreateParams(&made), "creating cuSOLVER's parameters");
  const std::shared_ptr<cusolverDnParams> params(made, cusolverDnDestroyParams);
  std::size_t on_gpu = 0;
  std::size_t on_host = 0;
  check(cusolverDnXsyevBatched_bufferSize(b.cusolver.get(), made, CUSOLVER_EIG_MODE_VECTOR, kLower, b.n,
                                          CUDA_R_64F, b.a.view.data, b.n, CUDA_R_64F, b.vector.view.data,
                                          CUDA_R_64F, &on_gpu, &on_host, b.lanes),
        "sizing Xsyev");
  b.result = b.a.view;
  return Steps([&b, params, work = std::make_shared<Buffer<char>>(b.gpu, on_gpu),
                host = std::vector<char>(on_host)]() mutable {
    check(
        cusolverDnXsyevBatched(b.cusolver.get(), params.get(), CUSOLVER_EIG_MODE_VECTOR, kLower, b.n,
                               CUDA_R_64F, b.a.view.data, b.n, CUDA_R_64F, b.vector.view.data, CUDA_R_64F,
                               work->data(), work->size(), host.data(), host.size(), b.info.data(), b.lanes),
        "Xsyev");
  });
}
#endif

void add_spectra() {
  // Few enough lanes for the peers to take in one call.
  const Job<double> job{
      "eigen", true, 1 << 20, [](Reals& b) {
        const auto v = last_lane(b.result, b.n);
        return (v * last_lane(b.vector.view, b.n).asDiagonal() * v.transpose() - b.matrix).norm() /
               b.matrix.norm();
      }};
  const auto ours = +[](Reals& b) {
    return Steps([&b, plan = std::make_shared<SymmetricEigen<double>>(b.gpu, b.n, b.lanes)] {
      plan->compute(b.a.view, b.vector.view, b.square.view);
    });
  };
  add(Job<double>{"eigen", true, 1 << 26, job.error, 16}, "lanewise", ours, 64);
  add(job, "lanewise", ours);
  add(job, "syevjBatched", jacobi);
#if CUSOLVER_VERSION >= 11701
  add(job, "XsyevBatched", tridiagonal);
#endif
}

void add_cycles() {
  const Job<double> cholesky{"cholesky_cycle", true, 1 << 26, solution_error<double>, 16};
  add(cholesky, "lanewise", our_solver<double, Method::cholesky>);
  add(
      cholesky, "potrfBatched", +[](Reals& b) {
        return Steps(
            [&b] {
              check(cusolverDnDpotrfBatched(b.cusolver.get(), kLower, b.n, b.a.pointers.data(), b.n,
                                            b.info.data(), b.lanes),
                    "potrf");
            },
            [&b] {
              check(cusolverDnDpotrsBatched(b.cusolver.get(), kLower, b.n, 1, b.a.pointers.data(), b.n,
                                            b.vector.pointers.data(), b.n, b.info.data(), b.lanes),
                    "potrs");
            });
      });

  const Job<Z> complex{"complex_cycle", false, 1 << 26, solution_error<Z>};
  add(complex, "lanewise", our_solver<Z, Method::lu>);
  add(
      complex, "getrfBatched", +[](Bench<Z>& b) {
        return Steps(
            [&b] {
              check(cublasZgetrfBatched(b.cublas.get(), b.n, b.a.pointers.data(), b.n, b.pivots.data(),
                                        b.info.data(), b.lanes),
                    "getrf");
            },
            [&b] {
              check(
                  cublasZgetrsBatched(b.cublas.get(), CUBLAS_OP_N, b.n, 1, b.a.pointers.data(), b.n,
                                      b.pivots.data(), b.vector.pointers.data(), b.n, &b.host_info, b.lanes),
                  "getrs");
            });
      });
}

[[maybe_unused]] const bool kAdded = [] {
  add_inverses();
  add_qrs();
  add_spectra();
  add_cycles();
  return true;
}();

}  // namespace
}  // namespace lanewise::bench

// Each lane is copied into Eigen's own storage, so its bits do not depend on where it lies.
#include "runtime/cpu/eigen.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "dense/lapack/routines.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::dense {
namespace {

template <class T>
class EigenRoutine final : public Routine<T> {
  using Matrix = Eigen::MatrixX<Outer<T>>;

 public:
  explicit EigenRoutine(RoutineName name) : name_(name) {}

  void run(const Device& device, const Arguments<T>& arguments) override {
    cpu::for_each_quiet_share(device.threads(), arguments.a.count,
                              [&](int /*share*/, Index begin, Index end) {
                                if (name_ == RoutineName::potrf) potrf(arguments, begin, end);
                                if (name_ == RoutineName::geqrf) geqrf(arguments, begin, end);
                                if (name_ == RoutineName::heev) heev(arguments, begin, end);
                              });
  }

 private:
  static Eigen::Map<Matrix> matrix(const Lanes<T>& a, Index lane) {
    return {reinterpret_cast<Outer<T>*>(a.column(lane, 0)), a.rows, a.cols};
  }

  static void potrf(const Arguments<T>& arguments, Index begin, Index end) {
    Matrix work;
    for (Index lane = begin; lane < end; ++lane) {
      work = matrix(arguments.a, lane);
      // Eigen::LLT calls this too, but does not tell which column failed.
      arguments.info[lane] =
          static_cast<int>(Eigen::internal::llt_inplace<Outer<T>, Eigen::Lower>::blocked(work)) + 1;
      matrix(arguments.a, lane) = work;
    }
  }

  static void geqrf(const Arguments<T>& arguments, Index begin, Index end) {
    const Lanes<T>& a = arguments.a;
    Eigen::HouseholderQR<Matrix> qr(a.rows, a.cols);
    for (Index lane = begin; lane < end; ++lane) {
      matrix(a, lane) = qr.compute(matrix(a, lane)).matrixQR();
      // Eigen keeps the scales of the reflectors' adjoints.
      matrix({a.cols, 1, a.count, arguments.tau}, lane) = qr.hCoeffs().conjugate();
    }
  }

  static void heev(const Arguments<T>& arguments, Index begin, Index end) {
    const Lanes<T>& a = arguments.a;
    Eigen::SelfAdjointEigenSolver<Matrix> solver(a.rows);
    for (Index lane = begin; lane < end; ++lane) {
      solver.compute(matrix(a, lane),
                     arguments.with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
      arguments.info[lane] = solver.info() == Eigen::Success ? 0 : 1;
      std::copy_n(solver.eigenvalues().data(), a.rows, arguments.values + lane * a.rows);
      if (arguments.with_vectors) matrix(a, lane) = solver.eigenvectors();
    }
  }

  RoutineName name_;
};

}  // namespace

template <class T>
RoutinePtr<T> make_eigen_routine(RoutineName name) {
  return std::make_unique<EigenRoutine<T>>(name);
}

#define LANEWISE_INSTANTIATE(T) template RoutinePtr<T> make_eigen_routine(RoutineName);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::dense

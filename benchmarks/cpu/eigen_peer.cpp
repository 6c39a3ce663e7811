// Eigen as a user would call it, built for this very processor.
#include <Eigen/LU>

#include <vector>

#include "contender.hpp"

namespace lanewise::bench {
namespace {

template <int N>
class EigenPeer final : public Contender<double> {
  using Matrix = Eigen::Matrix<double, N, N>;
  using Vector = Eigen::Matrix<double, N, 1>;

 public:
  EigenPeer(Index n, Index lanes) : n_(n), factors_(lanes), x_(Vector::Zero(n)) {}

  void factor(const double* a) override {
    for (auto& lu : factors_) {
      lu.compute(Eigen::Map<const Matrix>(a, n_, n_));
      a += n_ * n_;
    }
  }

  void solve_in_place(double* b) override {
    for (const auto& lu : factors_) {
      Eigen::Map<Vector> vector(b, n_);
      x_ = lu.solve(vector);  // Faster than in place, where Eigen has to follow the permutation's cycles.
      vector = x_;
      b += n_;
    }
  }

 private:
  Index n_;
  std::vector<Eigen::PartialPivLU<Matrix>> factors_;
  Vector x_;
};

}  // namespace

Peer make_fixed_eigen(Index n, Index lanes) {
  if (n == 3) return std::make_unique<EigenPeer<3>>(n, lanes);
  if (n == 10) return std::make_unique<EigenPeer<10>>(n, lanes);
  if (n == 11) return std::make_unique<EigenPeer<11>>(n, lanes);
  if (n == 22) return std::make_unique<EigenPeer<22>>(n, lanes);
  if (n == 54) return std::make_unique<EigenPeer<54>>(n, lanes);
  return nullptr;
}

Peer make_dynamic_eigen(Index n, Index lanes) {
  return std::make_unique<EigenPeer<Eigen::Dynamic>>(n, lanes);
}

}  // namespace lanewise::bench

// One lane at a time through Eigen's blocked LU, with the lanes shared out among threads.
#include "runtime/cpu/eigen.hpp"

#include <lanewise/detail/pivot_rules.hpp>

#include <Eigen/LU>

#include <bit>

#include "dense/lu/cpu/backends.hpp"
#include "runtime/cpu/parallel.hpp"

namespace lanewise::detail::cpu {
namespace {

template <class T>
class EigenLu final : public Backend<T> {
  using Matrix = Eigen::MatrixX<Outer<T>>;
  using Vector = Eigen::VectorX<Outer<T>>;

 public:
  EigenLu(const Device& device, const Problem& problem)
      : threads_(device.threads()), n_(problem.n), lanes_(problem.lanes) {}

  void reserve(Arena& arena) override {
    factors_ = arena.take<Outer<T>>(lanes_ * n_ * n_);
    destinations_ = arena.take<int>(lanes_ * n_);
    scratch_ = arena.take<Outer<T>>(std::min<Index>(threads_, lanes_) * scratch_stride());
  }

  void factor(const Device& /*device*/, const Matrices<T>& a, LaneStatus* status) override {
    lanes_ = a.lanes;
    status_ = status;
    for_each_share(threads_, lanes_, [&](int /*share*/, Index begin, Index end) {
      for (Index lane = begin; lane < end; ++lane) status[lane] = factor_lane(a, lane);
    });
  }

  void solve(const Device& /*device*/, const RightHandSides<T>& b) override {
    for_each_share(threads_, lanes_, [&](int share, Index begin, Index end) {
      Eigen::Map<Vector> x(scratch_ + share * scratch_stride(), n_);
      for (Index lane = begin; lane < end; ++lane) {
        for (Index rhs = 0; rhs < b.per_lane; ++rhs) solve_one(b, lane, rhs, x);
      }
    });
  }

 private:
  // Whole cache lines, so that threads share none and all see the same alignment.
  [[nodiscard]] Index scratch_stride() const { return round_up<Index>(n_, 64 / sizeof(T)); }

  [[nodiscard]] Eigen::Map<Matrix> factors(Index lane) const { return {factors_ + lane * n_ * n_, n_, n_}; }

  LaneStatus factor_lane(const Matrices<T>& a, Index lane) {
    Eigen::Map<Matrix> lu = factors(lane);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < n_; ++i) lu(i, j) = std::bit_cast<Outer<T>>(a.entry(lane, i, j));
    }
    const Eigen::PartialPivLU<Eigen::Ref<Matrix>> in_place(lu);
    std::copy_n(in_place.permutationP().indices().data(), n_, destinations_ + lane * n_);

    for (int k = 0; k < n_; ++k) {
      const Reason fault = pivot_fault(std::bit_cast<T>(lu(k, k)));
      // Eigen's pivot search can pass over a NaN, which then stays behind in L.
      if (!lu.col(k).allFinite()) return {.reason = Reason::not_finite, .position = k};
      if (fault != Reason::none) return {.reason = fault, .position = k};
    }
    for (int k = 0; k < n_ && can_be_ruined<T>(n_); ++k) {
      const auto in_u = lu.col(k).head(k + 1);
      const RealOf<T> size = std::max(in_u.real().cwiseAbs().maxCoeff(), in_u.imag().cwiseAbs().maxCoeff());
      if (is_ruined<T>(size, static_cast<int>(n_), k, [&](int row) { return a.entry(lane, row, k); })) {
        return {.reason = Reason::unstable, .position = k};
      }
    }
    return {};
  }

  void solve_one(const RightHandSides<T>& b, Index lane, Index rhs, Eigen::Map<Vector>& x) const {
    const Eigen::Map<Matrix> lu = factors(lane);
    const int* destination = destinations_ + lane * n_;
    const auto read = [&](Index i) { return std::bit_cast<Outer<T>>(b.entry(lane, rhs, i)); };
    const auto write = [&](Index i, Outer<T> value) { b.entry(lane, rhs, i) = std::bit_cast<T>(value); };
    if (status_[lane].reason != Reason::none) {
      for (Index i = 0; i < n_; ++i) b.entry(lane, rhs, i) = not_a_number<T>();
    } else if (b.transposed) {
      for (Index i = 0; i < n_; ++i) x[i] = read(i);
      lu.transpose().template triangularView<Eigen::Lower>().solveInPlace(x);
      lu.transpose().template triangularView<Eigen::UnitUpper>().solveInPlace(x);
      for (Index i = 0; i < n_; ++i) write(i, x[destination[i]]);
    } else {
      for (Index i = 0; i < n_; ++i) x[destination[i]] = read(i);
      lu.template triangularView<Eigen::UnitLower>().solveInPlace(x);
      lu.template triangularView<Eigen::Upper>().solveInPlace(x);
      for (Index i = 0; i < n_; ++i) write(i, x[i]);
    }
  }

  int threads_;
  Index n_;
  Index lanes_;
  Outer<T>* factors_ = nullptr;
  int* destinations_ = nullptr;  ///< Where pivoting moved each row.
  Outer<T>* scratch_ = nullptr;
  const LaneStatus* status_ = nullptr;
};

}  // namespace

template <class T>
BackendPtr<T> make_eigen_lu(const Device& device, const Problem& problem) {
  return std::make_unique<EigenLu<T>>(device, problem);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_eigen_lu(const Device&, const Problem&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cpu

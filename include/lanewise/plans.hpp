// The solver's neighbours. A plan is built for a shape, takes its memory then, and runs many times.
//
// T is float, double, or std::complex of either. A Batch holds column-major matrices, and a MatrixBatch any
// others. Views point to the device's memory. On a GPU, all but check() only enqueue work on its stream.
// Inputs are left unchanged, and an output must not overlap another view unless its member says so.
//
// The overloads for a MatrixBatch are templates so that a list in braces always means a Batch.
#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>
#include <lanewise/device.hpp>
#include <lanewise/error.hpp>
#include <lanewise/scalar.hpp>
#include <lanewise/status.hpp>

#include <cstddef>
#include <memory>
#include <optional>

namespace lanewise {

namespace detail {
class PlanState;
}

/// What all plans share. They can be moved but not copied, and belong to one thread at a time.
class LANEWISE_API Plan {
 public:
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;

  /// Waits for the device, and sums up the latest compute or factor.
  Report check();

  /// One status a lane, in the device's memory, written in stream order. Does not wait. Until the plan is
  /// given its matrices, each is Reason::not_factored.
  [[nodiscard]] Batch<const LaneStatus> lane_status() const;

  /// As LinearSolver::set_stream.
  void set_stream(CUstream_st* stream);

 protected:
  explicit Plan(std::unique_ptr<detail::PlanState> state);
  ~Plan();

  /// Throws UsageError once the plan was moved from.
  [[nodiscard]] detail::PlanState& state() const;

 private:
  std::unique_ptr<detail::PlanState> state_;
};

/// By elimination with partial pivoting.
template <class T>
class LANEWISE_API Inverse : public Plan {
 public:
  Inverse(const Device& device, Index n, Index lanes);

  /// All that the constructor would take from the device's allocator.
  static std::size_t bytes_needed(const Device& device, Index n, Index lanes);

  /// A failed lane's inverse is all NaN. `inverse` may be `a` itself.
  void compute(Batch<const T> a, Batch<T> inverse);
  template <class = void>
  void compute(MatrixBatch<const T> a, MatrixBatch<T> inverse) {
    compute_matrices(a, inverse);
  }

 private:
  void compute_matrices(MatrixBatch<const T> a, MatrixBatch<T> inverse);
};

/// Householder QR without pivoting, for rows >= cols.
template <class T>
class LANEWISE_API Qr : public Plan {
 public:
  /// A lane is rank deficient at a diagonal entry of R of at most `rank_tolerance` times its column's 1-norm.
  /// The default is 4*sqrt(rows) times the machine epsilon. So is a lane whose columns, once they are scaled
  /// to unit length, are found to be dependent to within rounding.
  Qr(const Device& device, Index rows, Index cols, Index lanes, std::optional<double> rank_tolerance = {});

  static std::size_t bytes_needed(const Device& device, Index rows, Index cols, Index lanes);

  /// A rank-deficient lane still gets its Q and R. One that is not finite gets NaN.
  void factor(Batch<const T> a);
  template <class = void>
  void factor(MatrixBatch<const T> a) {
    factor_matrices(a);
  }

  /// Each x minimises |Ax - b|, or is all NaN in a failed lane. b may have k times the plan's lanes, as for
  /// a LinearSolver, and so may the vectors of the next two.
  void solve(Batch<const T> b, Batch<T> x);

  /// With the square Q, in place.
  void apply_q(Batch<T> vectors);
  void apply_q_adjoint(Batch<T> vectors);

  /// The first cols columns of Q, or all of them if q has rows*rows entries.
  void form_q(Batch<T> q);
  template <class = void>
  void form_q(MatrixBatch<T> q) {
    form_q_matrices(q);
  }

  /// cols x cols, with zeros below the diagonal.
  void form_r(Batch<T> r);
  template <class = void>
  void form_r(MatrixBatch<T> r) {
    form_r_matrices(r);
  }

  /// The output of LAPACK's geqrf, in the device's memory: R above the reflectors, and their scales.
  [[nodiscard]] Batch<const T> packed() const;
  [[nodiscard]] Batch<const T> tau() const;

 private:
  void factor_matrices(MatrixBatch<const T> a);
  void form_q_matrices(MatrixBatch<T> q);
  void form_r_matrices(MatrixBatch<T> r);
};

enum class Triangle { lower, upper };

/// For symmetric or Hermitian lanes. Reads one triangle, and only the real part of the diagonal.
template <class T>
class LANEWISE_API SymmetricEigen : public Plan {
 public:
  SymmetricEigen(const Device& device, Index n, Index lanes, Triangle triangle = Triangle::lower);

  static std::size_t bytes_needed(const Device& device, Index n, Index lanes);

  /// The values ascend, and column k of the orthonormal `vectors` belongs to value k. A failed lane gets NaN.
  /// `vectors` may be `a` itself.
  void compute(Batch<const T> a, Batch<Real<T>> values, Batch<T> vectors);
  void compute(Batch<const T> a, Batch<Real<T>> values);
  template <class = void>
  void compute(MatrixBatch<const T> a, Batch<Real<T>> values, MatrixBatch<T> vectors) {
    compute_matrices(a, values, vectors);
  }
  template <class = void>
  void compute(MatrixBatch<const T> a, Batch<Real<T>> values) {
    compute_matrices(a, values, std::nullopt);
  }

 private:
  void compute_matrices(MatrixBatch<const T> a, Batch<Real<T>> values, std::optional<MatrixBatch<T>> vectors);
};

}  // namespace lanewise

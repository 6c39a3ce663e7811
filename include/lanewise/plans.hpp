// The solver's neighbours. A plan is built for a shape, takes its memory then, and runs many times.
//
// T is float, double, or std::complex of either. Matrices are column-major, and views point to the device's
// memory. On a GPU, all but check() only enqueue work on its stream. Inputs are left unchanged.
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

  /// One status a lane, in the device's memory, written in stream order. Does not wait.
  [[nodiscard]] Batch<const LaneStatus> lane_status() const;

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
};

/// Householder QR without pivoting, for rows >= cols.
template <class T>
class LANEWISE_API Qr : public Plan {
 public:
  /// A lane is rank deficient at a diagonal entry of R of at most `rank_tolerance` times its column's 1-norm.
  /// The default is 4*sqrt(rows) times the machine epsilon.
  Qr(const Device& device, Index rows, Index cols, Index lanes, std::optional<double> rank_tolerance = {});

  static std::size_t bytes_needed(const Device& device, Index rows, Index cols, Index lanes);

  /// A rank-deficient lane still gets its Q and R. One that is not finite gets NaN.
  void factor(Batch<const T> a);

  /// Each x minimises |Ax - b|, or is all NaN in a failed lane. b may have k times the plan's lanes, as for
  /// a LinearSolver, and so may the vectors of the next two.
  void solve(Batch<const T> b, Batch<T> x);

  /// With the square Q, in place.
  void apply_q(Batch<T> vectors);
  void apply_q_adjoint(Batch<T> vectors);

  /// The first cols columns of Q, or all of them if q has rows*rows entries.
  void form_q(Batch<T> q);
  /// cols x cols, with zeros below the diagonal.
  void form_r(Batch<T> r);

  /// The output of LAPACK's geqrf, in the device's memory: R above the reflectors, and their scales.
  [[nodiscard]] Batch<const T> packed() const;
  [[nodiscard]] Batch<const T> tau() const;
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
};

}  // namespace lanewise

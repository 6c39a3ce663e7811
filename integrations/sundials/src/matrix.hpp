#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/solver.hpp>

#include <memory>
#include <optional>

#include "attachment.hpp"
#include "pattern_sum.hpp"
#include "shape.hpp"
#include "structure.hpp"

namespace lanewise::sundials {

/// The values of a matrix, of any structure. Every operation happens at once, with one exception.
///
/// CVODE and ARKODE keep J in a private clone S, and form each Newton matrix in A:
///
///     new J:     zero A, fill A, copy A to S, A = M - gamma*A, set up A
///     reused J:  copy S to A,                 A = M - gamma*A, set up A
///
/// S borrows A's array and the shift is only noted, for the solver to apply as it loads. No step but the
/// zeroing then touches memory. Any other use of A, S or M first makes the copy and the shift real. Only the
/// integrator's own zeroing of A does not: S is about to be replaced, and is NaN until then.
///
/// The Attachment tells the integrator's calls from the program's, so the program's clones never borrow.
class Matrix : public std::enable_shared_from_this<Matrix> {
 public:
  /// Zero, without memory until its values are needed.
  Matrix(const Shape& shape, std::shared_ptr<const Structure> structure);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] Index size() const { return shape_.lanes * structure_->sparsity().entries(); }

  /// Both throw if a sum has left entries outside the pattern.
  Input read();
  Output write();
  /// The array, for values that replace all that this matrix held.
  Output overwrite();

  std::shared_ptr<Matrix> clone();
  void zero();
  void copy_from(Matrix& source);
  /// Becomes `scale` times itself plus `addend`, of any pattern. Null stands for the identity.
  void scale_add(double scale, Matrix* addend);
  void multiply(bool transposed, Input x, Output y);

  /// The pattern that the solver in factor_in must have.
  [[nodiscard]] const Sparsity& pattern_to_factor() const;
  void factor_in(LinearSolver<double>& solver);

  [[nodiscard]] const Attachment& attachment() const { return attachment_; }
  void attach(const Attachment& attachment) { attachment_ = attachment; }
  /// Before S is destroyed. A then passes back to the program, which may still hold its pointer.
  void end_loan();

  /// Throws unless the other has the same lanes and device.
  void require_like(const Shape& shape) const;

 private:
  struct Shift {
    double scale;
    std::shared_ptr<Matrix> addend;
  };

  /// S, while it borrows this matrix's array.
  [[nodiscard]] std::shared_ptr<Matrix> borrower() const;
  [[nodiscard]] bool can_put_off_adding(const Matrix* addend) const;
  /// The array as it stands, allocated if need be.
  Output array();
  /// An array that holds the values now, though it may be shared.
  Input current();
  void fill(double value);
  /// Leaves this matrix alone with an array that holds its values.
  void settle();
  void settle_dependant();
  void recall_loan();
  void scale_add_now(double scale, Matrix* addend);
  void scale_add_pattern(double scale, const Sparsity& pattern, Input values);
  void require_within_pattern() const;

  Shape shape_;
  std::shared_ptr<const Structure> structure_;
  Buffer<double> values_;
  double blank_ = 0;               ///< Every value, while there is neither an array nor a lender.
  std::optional<PatternSum> sum_;  ///< For the latest addend that had another pattern.
  bool widened_ = false;           ///< The entries outside the pattern are in `sum_`.

  // As A.
  Attachment attachment_;
  std::weak_ptr<Matrix> saved_;
  std::optional<Shift> shift_;

  // As S.
  std::shared_ptr<Matrix> lender_;

  // As M.
  std::weak_ptr<Matrix> dependant_;
};

}  // namespace lanewise::sundials

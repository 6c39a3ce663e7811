#include "matrix.hpp"

#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "boundary.hpp"
#include "compute/compute.hpp"

namespace lanewise::sundials {
namespace {

Sparsity diagonal_pattern(Index n) {
  std::vector<Index> starts(n + 1);
  std::iota(starts.begin(), starts.end(), 0);
  return Sparsity::csr(n, starts, std::span<const Index>(starts).first(n));
}

}  // namespace

Matrix::Matrix(const Shape& shape, std::shared_ptr<const Structure> structure)
    : shape_(shape), structure_(std::move(structure)), values_(shape.device, 0) {
  if (structure_->sparsity().entries() > std::numeric_limits<Index>::max() / shape.lanes) {
    refuse(shape, " exceed the address space");
  }
}

Input Matrix::read() {
  const Input values = current();
  require_within_pattern();
  return values;
}

Output Matrix::write() {
  settle_dependant();
  settle();
  require_within_pattern();
  return array();
}

Output Matrix::overwrite() {
  settle_dependant();
  recall_loan();
  const Output values = array();
  shift_.reset();
  lender_.reset();
  widened_ = false;
  return values;
}

std::shared_ptr<Matrix> Matrix::clone() {
  auto made = std::make_shared<Matrix>(shape_, structure_);
  if (attachment_.in_initialisation()) {
    recall_loan();  // An earlier integrator may still live, and borrow.
    saved_ = made;
  }
  return made;
}

void Matrix::zero() {
  settle_dependant();
  if (const auto saved = borrower(); saved && attachment_.in_setup()) {
    saved->lender_.reset();
    saved->blank_ = std::numeric_limits<double>::quiet_NaN();
  }
  overwrite();
  fill(0);
}

void Matrix::copy_from(Matrix& source) {
  require_like(source.shape_);
  if (&source == this) return;
  const Sparsity& pattern = source.structure_->sparsity();
  if (pattern.is_dense() != structure_->sparsity().is_dense()) {
    refuse("the matrices differ in kind or pattern");
  }
  settle_dependant();
  if (source.lender_.get() == this) return shift_.reset();
  if (source.values_.size() == 0 && !source.lender_) {
    overwrite();
    return fill(source.blank_);
  }

  const Input from = source.read();
  if (source.saved_.lock().get() == this && values_.size() == 0 && !source.lender_) {
    lender_ = source.shared_from_this();
  } else if (same_pattern(pattern, structure_->sparsity())) {
    const Output to = overwrite();
    for_each(shape_.device, lanes_of(to), Copy{from, to});
  } else {
    overwrite();
    fill(0);
    scale_add_pattern(1, pattern, from);
  }
}

void Matrix::scale_add(double scale, Matrix* addend) {
  if (addend) {
    require_like(addend->shape_);
    addend->read();  // If it throws, nothing has changed.
  }
  if (!can_put_off_adding(addend)) {
    write();
    return scale_add_now(scale, addend);
  }
  settle_dependant();
  shift_ = Shift{scale, addend ? addend->shared_from_this() : nullptr};
  if (addend) addend->dependant_ = weak_from_this();
}

void Matrix::multiply(bool transposed, Input x, Output y) {
  const Input values = current();
  if (widened_ && sum_) {
    sum_->widened()->multiply(shape_.device, sum_->complete(values), transposed, x, y);
  } else {
    structure_->multiply(shape_.device, values, transposed, x, y);
  }
}

const Sparsity& Matrix::pattern_to_factor() const {
  return (widened_ && sum_ ? *sum_->widened() : *structure_).sparsity();
}

void Matrix::factor_in(LinearSolver<double>& solver) {
  if (!shift_) return solver.set_linearisation(widened_ && sum_ ? sum_->complete(current()) : current());
  const Shift& shift = *shift_;
  solver.set_linearisation(Shifted<double>{
      .jacobian = array(), .gamma = -shift.scale, .mass = shift.addend ? shift.addend->read() : Input{}});
}

void Matrix::end_loan() {
  const auto lender = std::exchange(lender_, nullptr);
  if (!lender || lender.use_count() == 1 || !lender->shift_) return;
  // A shift that the pattern has no room for can only be factored, and may go on waiting.
  if (lender->shift_->addend || lender->structure_->has_diagonal()) lender->settle();
}

void Matrix::require_like(const Shape& shape) const {
  if (!shape_.matches(shape)) refuse("a matrix has ", shape_, ", expected ", shape);
}

std::shared_ptr<Matrix> Matrix::borrower() const {
  auto saved = saved_.lock();
  return saved && saved->lender_.get() == this ? saved : nullptr;
}

bool Matrix::can_put_off_adding(const Matrix* addend) const {
  if (shift_ || !borrower()) return false;
  if (!addend) return true;
  const auto dependant = addend->dependant_.lock();
  return addend != this && !addend->lender_ && (!dependant || dependant.get() == this) &&
         same_pattern(addend->structure_->sparsity(), structure_->sparsity());
}

Output Matrix::array() {
  if (values_.size() == 0) values_ = Buffer<double>(shape_.device, size());
  return shape_.view(values_.data(), structure_->sparsity().entries());
}

Input Matrix::current() {
  if (lender_) return lender_->array();
  if (shift_ || values_.size() == 0) settle();
  return array();
}

void Matrix::fill(double value) {
  double* const values = array().data;
  run(shape_.device, {Formula::constant, value, values, 0, values, values}, size());
}

void Matrix::settle() {
  if (lender_) {
    lender_->recall_loan();
  } else if (values_.size() == 0) {
    fill(blank_);
  }
  recall_loan();
  if (!shift_) return;
  scale_add_now(shift_->scale, shift_->addend.get());
  shift_.reset();
}

void Matrix::settle_dependant() {
  const auto dependant = dependant_.lock();
  if (dependant && dependant->shift_ && dependant->shift_->addend.get() == this) dependant->settle();
}

void Matrix::recall_loan() {
  const auto saved = borrower();
  if (!saved) return;
  const Output to = saved->array();
  for_each(shape_.device, lanes_of(to), Copy{array(), to});
  saved->lender_.reset();  // It may have been the last owner of this matrix, so nothing follows.
}

void Matrix::scale_add_now(double scale, Matrix* addend) {
  const Output values = array();
  if (addend && same_pattern(addend->structure_->sparsity(), structure_->sparsity())) {
    for_each(shape_.device, lanes_of(values), ScaleAdd{scale, values, addend->read()});
  } else if (addend) {
    scale_add_pattern(scale, addend->structure_->sparsity(), addend->read());
  } else if (structure_->has_diagonal()) {
    run(shape_.device, {Formula::scale, scale, values.data, 0, values.data, values.data}, size());
    structure_->add_identity(shape_.device, values);
  } else {
    scale_add_pattern(scale, diagonal_pattern(shape_.n), kOnes);
  }
}

void Matrix::scale_add_pattern(double scale, const Sparsity& pattern, Input values) {
  PatternSum& sum = sum_ && same_pattern(sum_->addend(), pattern)
                        ? *sum_
                        : sum_.emplace(shape_, structure_->sparsity(), pattern);
  sum.scale_add(scale, array(), values);
  widened_ = sum.widened() != nullptr;
}

void Matrix::require_within_pattern() const {
  if (!widened_) return;
  refuse("a sum has entries outside this matrix's pattern",
         structure_->has_diagonal() ? "" : ", which lacks part of the diagonal",
         ", so it can only be factored or multiplied until it is zeroed or overwritten");
}

}  // namespace lanewise::sundials

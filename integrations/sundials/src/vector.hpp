// The content of our N_Vector, and the way its operations reach the device.
#pragma once

#include <lanewise/buffer.hpp>

#include <array>
#include <memory>

#include "compute/compute.hpp"
#include "shape.hpp"

namespace lanewise::sundials {

/// Operations on vectors of one shape that have not run yet.
class Queue {
 public:
  void push(const Shape& shape, const Operation& operation) {
    if (count_ == operations_.size()) flush(shape);
    operations_[count_++] = operation;
  }

  void flush(const Shape& shape) {
    if (count_ > 0) run(shape.device, {operations_.data(), std::exchange(count_, 0)}, shape.length());
  }

 private:
  std::array<Operation, 48> operations_;
  std::size_t count_ = 0;
};

class Vector {
 public:
  /// It has no memory until allocate or borrow.
  explicit Vector(const Shape& shape) : shape_(shape), storage_(shape.device, 0) {}
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;

  [[nodiscard]] std::unique_ptr<Vector> empty_clone() const;
  void allocate();
  /// Keeps its own memory, because SUNDIALS swaps a vector's pointer and later puts the old one back.
  void borrow(double* data);
  void free_unused_memory();
  /// For a vector whose pointer may be held while operations go on.
  void never_lag() { may_lag_ = false; }
  void defer_in_clones(bool enable);

  [[nodiscard]] const Shape& shape() const { return shape_; }

  [[nodiscard]] bool has_data() const { return data_ != nullptr; }
  /// Brings the values up to date first. Null if it has no memory.
  double* data();
  Batch<double> view();

  /// This vector is the measure's x.
  double reduce(Measure measure, Vector& y, Vector& mask);
  double weighted_norm(Measure squares, Vector& weights, Vector& mask);

  /// Throws unless the two can meet in one operation.
  void require_like(const Vector& other) const;

  /// Those of the latest N_VConstrMask that this vector took part in, while they exist.
  [[nodiscard]] std::shared_ptr<Vector> constraints() const { return constraints_.lock(); }
  void note_constraints(const Vector& constraints) { constraints_ = constraints.self_; }

  lanewise_norm norm = LANEWISE_NORM_WORST_LANE;

 private:
  friend class Call;

  Reduction reduction(Measure measure, Vector& y, Vector& mask);

  Shape shape_;
  Buffer<double> storage_;
  double* data_ = nullptr;
  std::shared_ptr<Queue> queue_;  ///< Shared with clones. Null unless operations are deferred.
  bool may_lag_ = false;          ///< It is a clone with memory of its own.
  Reducer reducer_;
  std::shared_ptr<Vector> self_{this,
                                [](Vector*) {}};  ///< Owns nothing, but tells others when this has gone.
  std::weak_ptr<Vector> constraints_;
};

/// The operations of one call from SUNDIALS. They run together in finish(), or later still if all their
/// vectors may lag and share a queue.
class Call {
 public:
  explicit Call(Vector& any_output)
      : leader_(any_output), queue_(any_output.queue_ ? *any_output.queue_ : own_queue_) {}

  void add(Formula formula, double a, Vector& x, double b, Vector& y, Vector& z) {
    queue_.push(leader_.shape_, {formula, a, enlist(x), b, enlist(y), enlist(z)});
  }

  void finish() {
    if (due_) queue_.flush(leader_.shape_);
  }

 private:
  double* enlist(Vector& vector) {
    leader_.require_like(vector);
    const bool shares_queue = vector.queue_.get() == &queue_;
    due_ = due_ || !shares_queue || !vector.may_lag_;
    return shares_queue ? vector.data_ : vector.data();
  }

  Vector& leader_;
  Queue own_queue_;
  Queue& queue_;
  bool due_ = false;
};

/// Null if v is another kind of vector.
Vector* as_ours(N_Vector v);
/// Throws if it is.
Vector& vector_of(N_Vector v);

/// Fills in the operations that compute.
void set_arithmetic(N_Vector_Ops ops);

}  // namespace lanewise::sundials

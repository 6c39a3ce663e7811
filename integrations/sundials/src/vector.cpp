#include "vector.hpp"

#include <cmath>
#include <cstdint>

#include "boundary.hpp"

namespace lanewise::sundials {

std::unique_ptr<Vector> Vector::empty_clone() const {
  auto clone = std::make_unique<Vector>(shape_);
  clone->norm = norm;
  clone->queue_ = queue_;
  clone->may_lag_ = true;
  return clone;
}

void Vector::allocate() {
  storage_ = Buffer<double>(shape_.device, shape_.length());
  data_ = storage_.data();
}

void Vector::borrow(double* data) {
  if (data == this->data()) {
    may_lag_ = false;
    return;
  }
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(double) != 0) {
    refuse("data is ", data, ", expected a multiple of ", alignof(double));
  }
  if (data && !can_reach(shape_.device, data)) refuse("data is not memory of GPU ", shape_.device.gpu());
  data_ = data;
  may_lag_ = false;
}

void Vector::free_unused_memory() {
  if (data_ != storage_.data()) storage_ = Buffer<double>(shape_.device, 0);
}

void Vector::defer_in_clones(bool enable) {
  data();
  queue_ = enable ? std::make_shared<Queue>() : nullptr;
}

double* Vector::data() {
  if (queue_) queue_->flush(shape_);
  return data_;
}

Batch<double> Vector::view() {
  require_like(*this);
  return shape_.view(data(), shape_.n);
}

void Vector::require_like(const Vector& other) const {
  if (!shape_.matches(other.shape_) || shape_.layout != other.shape_.layout) {
    refuse("one vector has ", shape_, ", but another has ", other.shape_);
  }
  if (!other.has_data()) refuse("a vector has no data");
}

Reduction Vector::reduction(Measure measure, Vector& y, Vector& mask) {
  for (const Vector* operand : {this, &y, &mask}) require_like(*operand);
  return {measure, data(), y.data(), mask.data()};
}

double Vector::reduce(Measure measure, Vector& y, Vector& mask) {
  return reducer_.reduce(shape_.device, reduction(measure, y, mask), shape_.length());
}

double Vector::weighted_norm(Measure squares, Vector& weights, Vector& mask) {
  if (norm == LANEWISE_NORM_WHOLE_BATCH) {
    return std::sqrt(reduce(squares, weights, mask) / static_cast<double>(shape_.length()));
  }
  const Lanes lanes{shape_.lanes, shape_.n, shape_.layout == LANEWISE_INTERLEAVED};
  const double worst = reducer_.worst_lane(shape_.device, reduction(squares, weights, mask), lanes);
  return std::sqrt(worst / static_cast<double>(shape_.n));
}

}  // namespace lanewise::sundials

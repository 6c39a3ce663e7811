#pragma once

#include <lanewise/buffer.hpp>

#include <memory>
#include <optional>

#include "shape.hpp"
#include "structure.hpp"

namespace lanewise::sundials {

/// Adds a matrix of one pattern to a matrix of another, as ARKODE does with a mass matrix.
///
/// The addend may have entries for which the matrix has no room. SUNDIALS' sparse matrix would grow, but
/// our arrays never move. So such a sum is completed in a second array, on the union of the two patterns.
class PatternSum {
 public:
  PatternSum(const Shape& shape, const Sparsity& own, const Sparsity& addend);

  [[nodiscard]] const Sparsity& addend() const { return addend_; }
  /// The union, or null if the matrix has room for every entry.
  [[nodiscard]] const Structure* widened() const { return wide_ ? wide_->structure.get() : nullptr; }

  void scale_add(double scale, Output own, Input addend);
  /// The latest sum on the union, with the matrix's own entries as they are now.
  Input complete(Input own);

 private:
  struct Wide {
    std::shared_ptr<const Structure> structure;
    Buffer<Index> in_own;
    Buffer<Index> in_addend;
    Buffer<double> values;

    Output view(const Shape& shape) { return shape.view(values.data(), structure->sparsity().entries()); }
  };

  Shape shape_;
  Sparsity addend_;
  Buffer<Index> in_addend_;  ///< For each of the matrix's entries, the addend's at that position, or -1.
  std::optional<Wide> wide_;
};

}  // namespace lanewise::sundials

// Keeps the analysis of a pattern in step with the matrices that come to be factored.
#pragma once

#include <lanewise/device.hpp>
#include <lanewise/solver.hpp>

#include <functional>

#include "sparse/analysis/analysis.hpp"

namespace lanewise::detail::sparse {

/// Throws UsageError when this build lacks the ordering.
void require_available(Ordering ordering);

class Analyser {
 public:
  /// Builds the backend for a new analysis. If it throws, the old analysis stays.
  using Install = std::function<void(const AnalysisPtr&)>;

  Analyser(const Sparsity& sparsity, const Options& options, double tolerance);

  [[nodiscard]] const AnalysisPtr& analysis() const { return analysis_; }

  /// Call it before each factorisation. It throws UsageError when no values could make these matrices
  /// regular. It waits for the device at the first LU, to choose pivots, and at a shift that the factors have
  /// no room for.
  template <class T>
  void prepare_for(const Device& device, const Matrices<T>& a, const Install& install);

  /// The next LU counts as the first.
  void forget_pivots() { wants_pivots_ = analysis_->is_lu(); }

 private:
  AnalysisPtr analysis_;
  bool wants_pivots_;
  bool holds_identity_;
};

}  // namespace lanewise::detail::sparse

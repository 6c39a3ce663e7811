// All that is decided about a batch of sparse lanes before, or at, its first factorisation.
#pragma once

#include <lanewise/solver.hpp>

#include <memory>

#include "core/backend.hpp"
#include "sparse/analysis/analysis.hpp"
#include "sparse/verdict.hpp"

namespace lanewise::detail::sparse {

/// The name in Options::backend.
inline constexpr std::string_view kName = "sparse";

struct Plan {
  Pattern pattern;  ///< With its whole diagonal, so that a shift finds room.
  int unmatched_row =
      -1;  ///< If there is one, the caller's entries alone are singular whatever their values.
  Ordering ordering = Ordering::automatic;
  double tolerance = 0;
  bool tests_diagonal = true;
  HostLayout layout{};
  /// For LU: room for any lane's own pivots. It has no slots where they would dwarf the shared factors.
  HostLayout fallback{};

  template <class T>
  [[nodiscard]] Limits<T> limits() const {
    return {static_cast<T>(tolerance), tests_diagonal};
  }
  [[nodiscard]] bool falls_back() const { return layout.rule == Rule::eliminate; }
};

using PlanPtr = std::shared_ptr<const Plan>;

/// A plan with the diagonal as its pivots. It has no layouts if a dense backend should do the work: because
/// the options name one, or because the factors fill in almost completely.
PlanPtr make_plan(const Sparsity& sparsity, const Options& options, double tolerance);

inline bool goes_dense(const Plan& plan) { return plan.layout.slots == 0; }

/// Throws UsageError when no values could make these matrices regular.
void require_regular(const Plan& plan, bool adds_identity);

/// Waits for the device and tries the plan on a few lanes. Returns a plan whose pivots suit more, or null.
template <class T>
PlanPtr with_better_pivots(const Plan& plan, const Device& device, const Matrices<T>& a, Index lanes);

template <class T>
BackendPtr<T> make_backend(const Device& device, PlanPtr plan, Index lanes);

/// Writes each lane out in full, for a dense backend to factor.
template <class T>
BackendPtr<T> make_expanding(const Device& device, const Pattern& pattern, Index lanes, BackendPtr<T> dense);

}  // namespace lanewise::detail::sparse

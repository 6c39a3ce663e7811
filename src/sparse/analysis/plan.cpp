#include "sparse/analysis/plan.hpp"

#include <algorithm>

#include "core/message.hpp"
#include "sparse/analysis/matching.hpp"
#include "sparse/analysis/ordering.hpp"

namespace lanewise::detail::sparse {
namespace {

/// The share of n*n from which factors count as dense.
constexpr double kDenseShare = 0.8;

/// A lane's own pivots may fill in to the larger of these: so many entries, or so many times the shared ones.
constexpr Index kFallbackEntries = Index{1} << 23;
constexpr Index kFallbackRatio = 8;
/// Row numbers are kept among the factors, where a float must hold them exactly.
constexpr int kLargestFallbackN = 1 << 24;

HostLayout lay_out_fallback(const Plan& plan) {
  const int n = plan.pattern.n;
  const Outline pivoted = outline(plan.pattern, natural_order(n), Rule::pivot, plan.ordering);
  const Index limit = std::clamp(kFallbackRatio * plan.layout.slots, kFallbackEntries, kMostEntries);
  const bool fits = pivoted.entries <= limit && n <= kLargestFallbackN;
  return fits ? lay_out(plan.pattern, pivoted) : lay_out_inputs(plan.pattern, pivoted);
}

}  // namespace

PlanPtr make_plan(const Sparsity& sparsity, const Options& options, double tolerance) {
  const Rule rule = options.method == Method::lu   ? Rule::eliminate
                    : options.method == Method::qr ? Rule::reflect
                                                   : Rule::cholesky;
  const Pattern given = pattern_of(sparsity);
  const int n = given.n;
  const auto plan = std::make_shared<Plan>(
      Plan{.pattern = with_diagonal(given),
           .unmatched_row =
               match(n, rule == Rule::cholesky ? mirrored(given.entries) : given.entries).unmatched_row,
           .ordering = options.ordering,
           .tolerance = tolerance});
  if (options.backend != "auto" && options.backend != kName) return plan;

  plan->layout = lay_out(plan->pattern, outline(plan->pattern, natural_order(n), rule, plan->ordering));
  if (!plan->falls_back()) return plan;
  if (options.backend == "auto" && plan->layout.slots >= kDenseShare * n * n) {
    plan->layout = {};
  } else {
    plan->fallback = lay_out_fallback(*plan);
  }
  return plan;
}

void require_regular(const Plan& plan, bool adds_identity) {
  if (adds_identity || plan.unmatched_row < 0) return;
  throw UsageError(message("the pattern is structurally singular: no column is left for the pivot of row ",
                           plan.unmatched_row));
}

}  // namespace lanewise::detail::sparse

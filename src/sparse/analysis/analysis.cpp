#include "sparse/analysis/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sparse/analysis/matching.hpp"

namespace lanewise::detail::sparse {
namespace {

/// The share of n*n from which factors count as dense.
constexpr double kDenseShare = 0.8;

/// A lane's own pivots may fill in to the larger of these: so many entries, or so many times the shared ones.
constexpr Index kFallbackEntries = Index{1} << 23;
constexpr Index kFallbackRatio = 16;
/// Row numbers are kept among the factors, where a float must hold them exactly.
constexpr int kLargestFallbackN = 1 << 24;

Factorisation kind_of(Method method) {
  if (method == Method::lu) return Factorisation::static_lu;
  return method == Method::qr ? Factorisation::qr : Factorisation::cholesky;
}

bool is_nearly_dense(const PivotOrder& order) {
  const auto n = static_cast<double>(order.columns.size());
  return order.kind == Factorisation::static_lu && static_cast<double>(order.entries) >= kDenseShare * n * n;
}

PivotOrder order_diagonal(const Analysis& analysis, Factorisation kind) {
  return order_pivots(analysis.pattern, natural_order(analysis.pattern.n), kind, analysis.ordering);
}

/// Whether the matrices will be shifted is not yet known. So a matching's order is extended to the whole
/// diagonal where that is cheap, which spares a second analysis. LU will look at the values anyway.
std::optional<PivotOrder> extended_to_diagonal(const Analysis& analysis, PivotOrder order) {
  constexpr Index kSmallFactors = 4096;
  const Index budget =
      std::min(kMostEntries, order.kind == Factorisation::qr ? std::max(2 * order.entries, kSmallFactors)
                                                             : order.entries + order.entries / 8);
  if (order.stretched.links.empty()) {
    order.entries = count_entries(analysis.pattern, order, budget);
  } else {
    order = order_diagonal(analysis, order.kind);
  }
  if (order.entries > budget) return {};
  return order;
}

/// May take the identity's entries out of the analysis's pattern again.
PivotOrder first_order(Analysis& analysis, Pattern given, const Matching& matching, Factorisation kind) {
  const bool lacks_diagonal = given.entries.size() < analysis.pattern.entries.size();
  if (!lacks_diagonal || kind == Factorisation::cholesky || matching.unmatched_row >= 0) {
    return order_diagonal(analysis, kind);
  }
  PivotOrder matched = order_pivots(given, matching.pivot_rows, kind, analysis.ordering);
  if (matched.entries > kMostEntries || is_nearly_dense(matched)) {
    if (PivotOrder diagonal = order_diagonal(analysis, kind); diagonal.entries < matched.entries)
      return diagonal;
  }
  if (std::optional<PivotOrder> extended = extended_to_diagonal(analysis, matched))
    return std::move(*extended);
  analysis.pattern = std::move(given);
  return matched;
}

HostLayout lay_out_fallback(const Analysis& analysis) {
  const PivotOrder order =
      order_pivots(analysis.pattern, match_pattern(analysis.pattern.n, analysis.pattern.entries).pivot_rows,
                   Factorisation::pivoting_lu, analysis.ordering);
  const Index limit = std::clamp(kFallbackRatio * analysis.layout.slots, kFallbackEntries, kMostEntries);
  const bool fits = order.entries <= limit && std::ssize(order.columns) <= kLargestFallbackN;
  return fits ? lay_out(analysis.pattern, order) : lay_out_inputs(analysis.pattern, order);
}

AnalysisPtr finished(Analysis analysis, HostLayout layout) {
  analysis.layout = std::move(layout);
  if (analysis.is_lu()) analysis.fallback = lay_out_fallback(analysis);
  return std::make_shared<Analysis>(std::move(analysis));
}

Analysis without_layouts(const Analysis& analysis) {
  return {analysis.pattern, analysis.unmatched_row, analysis.ordering, analysis.tolerance};
}

}  // namespace

template <class T>
Tolerances<T> Analysis::tolerances() const {
  // Cutting a row into m pieces can shrink a pivot of QR by the root of m.
  Tolerances<T> result{.singularity = static_cast<T>(tolerance / std::sqrt(1 + layout.n - layout.unknowns))};
  // With nothing to fall back on, shared pivots are the last resort. They fail only at half of the digits.
  if (is_lu() && fallback.slots == 0)
    result.growth.diagonal = result.growth.normwise = 1 / std::sqrt(kEpsilon<T>);
  return result;
}

#define LANEWISE_INSTANTIATE(T) template Tolerances<T> Analysis::tolerances() const;
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

AnalysisPtr analyse(const Sparsity& sparsity, const Options& options, double tolerance) {
  const Factorisation kind = kind_of(options.method);
  Pattern given = pattern_of(sparsity);
  const Matching matching =
      match_pattern(given.n, kind == Factorisation::cholesky ? mirrored(given.entries) : given.entries);
  Analysis analysis{with_diagonal(given), matching.unmatched_row, options.ordering, tolerance};
  if (options.backend == "auto" || options.backend == kName) {
    const PivotOrder order = first_order(analysis, std::move(given), matching, kind);
    if (options.backend == kName || !is_nearly_dense(order) || order.entries > kMostEntries) {
      HostLayout layout = lay_out(analysis.pattern, order);
      return finished(std::move(analysis), std::move(layout));
    }
  }
  analysis.pattern = with_diagonal(std::move(analysis.pattern));
  return std::make_shared<Analysis>(std::move(analysis));
}

AnalysisPtr with_diagonal_pivots(const Analysis& analysis) {
  Analysis fresh = without_layouts(analysis);
  fresh.pattern = with_diagonal(std::move(fresh.pattern));
  HostLayout layout = lay_out(fresh.pattern, order_diagonal(fresh, analysis.layout.kind));
  return finished(std::move(fresh), std::move(layout));
}

AnalysisPtr with_layout(const Analysis& analysis, HostLayout layout) {
  // The fallback holds any pivots. Only whether it is small enough depends on the shared ones.
  if (analysis.fallback.slots == 0) return finished(without_layouts(analysis), std::move(layout));
  const auto changed = std::make_shared<Analysis>(without_layouts(analysis));
  changed->layout = std::move(layout);
  changed->fallback = analysis.fallback;
  return changed;
}

std::vector<int> pivot_rows_of(const HostLayout& layout) {
  std::vector<int> pivot_rows(layout.n);
  for (int step = 0; step < layout.n; ++step) pivot_rows[layout.column_order[step]] = layout.row_order[step];
  return pivot_rows;
}

}  // namespace lanewise::detail::sparse

// All that is decided about a batch of sparse lanes before, or at, its first factorisation.
#pragma once

#include <lanewise/solver.hpp>

#include <memory>
#include <string_view>

#include "sparse/analysis/symbolic.hpp"
#include "sparse/checks.hpp"

namespace lanewise::detail::sparse {

/// The name in Options::backend.
inline constexpr std::string_view kName = "sparse";

struct Analysis {
  Pattern pattern;  ///< With its whole diagonal, so that a shift finds room, unless that fills in much.
  int unmatched_row =
      -1;  ///< If there is one, the caller's entries alone are singular whatever their values.
  Ordering ordering = Ordering::automatic;
  double tolerance = 0;
  HostLayout layout{};
  /// For LU: room for any lane's own pivots. It has no slots where they would dwarf the shared factors.
  HostLayout fallback{};

  /// Because the options name a dense backend, or because the factors fill in almost completely.
  [[nodiscard]] bool goes_dense() const { return layout.slots == 0; }
  [[nodiscard]] bool is_lu() const { return layout.kind == Factorisation::static_lu; }

  template <class T>
  [[nodiscard]] Tolerances<T> tolerances() const;
};

using AnalysisPtr = std::shared_ptr<const Analysis>;

/// From the pattern alone: the pivots are the diagonal if it is all there, and otherwise a matching.
AnalysisPtr analyse(const Sparsity& sparsity, const Options& options, double tolerance);

/// Afresh, for matrices to which a shift adds the identity.
AnalysisPtr with_diagonal_pivots(const Analysis& analysis);

AnalysisPtr with_layout(const Analysis& analysis, HostLayout layout);

/// The pivots' rows, by column.
std::vector<int> pivot_rows_of(const HostLayout& layout);

}  // namespace lanewise::detail::sparse

#include "sparse/analyser.hpp"

#include <utility>

#include "core/message.hpp"
#include "runtime/cpu/quiet_floats.hpp"
#include "sparse/analysis/metis.hpp"
#include "sparse/analysis/sampling.hpp"
#include "sparse/host_memory.hpp"

namespace lanewise::detail::sparse {

void require_available(Ordering ordering) {
  if (ordering == Ordering::metis) require_metis();
}

Analyser::Analyser(const Sparsity& sparsity, const Options& options, double tolerance)
    : analysis_(in_host_memory([&] {
        const cpu::QuietFloats quiet;
        return analyse(sparsity, options, tolerance);
      })),
      wants_pivots_(analysis_->is_lu()),
      holds_identity_(count_diagonal(analysis_->pattern.entries) == analysis_->pattern.n) {}

template <class T>
void Analyser::prepare_for(const Device& device, const Matrices<T>& a, const Install& install) {
  const bool adds_identity = a.diagonal != 0;
  if (!adds_identity && analysis_->unmatched_row >= 0) {
    throw UsageError(message("the pattern is structurally singular: no column is left for the pivot of row ",
                             analysis_->unmatched_row));
  }
  const bool lacks_room = adds_identity && !holds_identity_;
  if (a.lanes == 0 || analysis_->goes_dense() || !(wants_pivots_ || lacks_room)) return;

  const cpu::QuietFloats quiet;
  bool wants_pivots = false;
  const AnalysisPtr next = in_host_memory([&] {
    // Of a shifted matrix, only the diagonal makes pivots that stay good as gamma shrinks.
    const bool is_off_diagonal = analysis_->layout.row_order != analysis_->layout.column_order;
    AnalysisPtr start =
        lacks_room || (adds_identity && is_off_diagonal) ? with_diagonal_pivots(*analysis_) : analysis_;
    if (!start->is_lu()) return start;
    PivotChoice choice = choose_pivots(*start, device, a);
    // With no fallback, good lanes would fail for ever on pivots that no values have confirmed.
    wants_pivots = !choice.saw_regular_lane && start->fallback.slots == 0;
    return choice.better ? with_layout(*start, std::move(*choice.better)) : start;
  });
  if (next != analysis_) install(next);
  analysis_ = next;
  wants_pivots_ = wants_pivots;
  holds_identity_ = holds_identity_ || adds_identity;
}

#define LANEWISE_INSTANTIATE(T) \
  template void Analyser::prepare_for(const Device&, const Matrices<T>&, const Install&);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::sparse

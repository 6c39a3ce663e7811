#include "sparse/analysis/stretching.hpp"

#include <lanewise/detail/portable.hpp>

#include <algorithm>

namespace lanewise::detail::sparse {
namespace {

/// Shorter pieces need more links, and longer ones fill in more.
constexpr int kPieceLength = 16;

}  // namespace

Stretched stretch(const Pattern& pattern, std::span<const int> pivot_rows, std::span<const int> column_order,
                  int longest_row) {
  const Lists rows = entries_by_rows(pattern.n, pattern.entries);
  const std::vector<int> step = inverse(column_order);
  Stretched result{.entries = pattern.entries};
  for (int row = 0; row < pattern.n; ++row) {
    const int length = static_cast<int>(rows[row].size());
    if (length <= longest_row) continue;
    std::vector<int> entries(rows[row].begin(), rows[row].end());
    std::ranges::sort(entries, {}, [&](int entry) { return step[pattern.entries[entry].column]; });
    const auto pivot =
        std::ranges::find(entries, row, [&](int entry) { return pivot_rows[pattern.entries[entry].column]; });
    const int kept = static_cast<int>(pivot - entries.begin()) / kPieceLength;
    const int first_new = pattern.n + static_cast<int>(result.links.size());
    const auto row_of = [&](int piece) {
      return piece == kept ? row : first_new + (piece < kept ? piece : piece - 1);
    };

    for (int k = 0; k < length; ++k) result.entries[entries[k]].row = row_of(k / kPieceLength);
    for (int piece = 0; piece < ceil_div(length, kPieceLength); ++piece) {
      if (piece == kept) continue;
      const int own = row_of(piece);
      const int other = row_of(piece < kept ? piece + 1 : piece - 1);
      result.links.push_back({other, pattern.entries[entries[Index{piece} * kPieceLength]]});
      result.entries.insert(result.entries.end(), {{own, own}, {other, own}});
    }
  }
  return result;
}

}  // namespace lanewise::detail::sparse

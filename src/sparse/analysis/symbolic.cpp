#include "sparse/analysis/symbolic.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/message.hpp"
#include "sparse/analysis/fill.hpp"

namespace lanewise::detail::sparse {
namespace {

/// Appends a triangle's slots, and returns where its columns start.
std::vector<int> append_slots(const Lists& triangle, std::vector<int>& rows) {
  std::vector<int> starts = triangle.starts;
  for (int& start : starts) start += static_cast<int>(rows.size());
  rows.insert(rows.end(), triangle.items.begin(), triangle.items.end());
  return starts;
}

template <class Place>
Layout with_arrays(const HostLayout& layout, const Place& place) {
  return {.kind = layout.kind,
          .n = layout.n,
          .unknowns = layout.unknowns,
          .entries = layout.entries,
          .slots = layout.slots,
          .row_order = place(layout.row_order),
          .column_order = place(layout.column_order),
          .link_rows = place(layout.link_rows),
          .input_starts = place(layout.input_starts),
          .input_rows = place(layout.input_rows),
          .sources = place(layout.sources),
          .row_starts = place(layout.row_starts),
          .row_inputs = place(layout.row_inputs),
          .input_columns = place(layout.input_columns),
          .column_steps = place(layout.column_steps),
          .lower = place(layout.lower),
          .upper = place(layout.upper),
          .rows = place(layout.rows),
          .mirrors = place(layout.mirrors),
          .has_stand_ins = layout.has_stand_ins,
          .stand_ins = place(layout.stand_ins)};
}

/// Lists the pattern's entries by columns. Returns where each input lies in the caller's matrix.
std::vector<Entry> list_inputs(const Pattern& pattern, const PivotOrder& order, HostLayout& layout) {
  const bool is_symmetric = order.kind == Factorisation::cholesky;
  std::vector<Entry> entries = reordered(pattern, order);
  entries.resize(pattern.entries.size());  // The links' entries are not read.
  for (auto& [row, column] : entries) {
    if (is_symmetric && row < column) std::swap(row, column);
  }
  // Cholesky keeps one of two mirror images: the one below the caller's diagonal.
  std::vector<int> sorted = natural_order(static_cast<int>(entries.size()));
  std::ranges::sort(sorted, {}, [&](int entry) {
    return std::tuple(entries[entry].column, entries[entry].row,
                      pattern.entries[entry].row < pattern.entries[entry].column);
  });

  Lists columns;
  std::vector<Entry> given;
  auto next = sorted.begin();
  for (int j = 0; j < layout.n; ++j) {
    for (int previous = -1; next != sorted.end() && entries[*next].column == j; ++next) {
      const int row = entries[*next].row;
      if (std::exchange(previous, row) == row) continue;
      columns.items.push_back(row);
      layout.sources.push_back(source_of(pattern, *next));
      given.push_back(pattern.entries[*next]);
    }
    columns.close();
  }
  layout.input_starts = std::move(columns.starts);
  layout.input_rows = std::move(columns.items);
  return given;
}

void mark_links(const PivotOrder& order, HostLayout& layout) {
  const std::vector<int> row_steps = inverse(order.rows);
  layout.link_rows.resize(layout.n);
  for (int j = 0; j < layout.n; ++j) {
    if (order.columns[j] < layout.unknowns) continue;
    const Link& link = order.stretched.links[order.columns[j] - layout.unknowns];
    layout.row_order[j] = ~link.first.row;
    layout.column_order[j] = ~link.first.column;
    layout.link_rows[j] = row_steps[link.other_row];
  }
}

Fill fill_of(const Pattern& pattern, const PivotOrder& order) {
  const int n = static_cast<int>(order.columns.size());
  const std::vector<Entry> entries = reordered(pattern, order);
  if (order.entries <= kMostEntries) {
    if (merges_rows(order.kind)) return merged_fill(n, entries);
    if (order.kind == Factorisation::cholesky) return cholesky_fill(n, entries);
    if (std::optional<Fill> fill = elimination_fill(n, entries, kMostEntries)) return std::move(*fill);
  }
  throw OutOfMemory(message("the factors would fill in to as many as ", order.entries,
                            " entries a lane, and the limit is ", kMostEntries));
}

}  // namespace

Source source_of(const Pattern& pattern, int entry) {
  return {entry < pattern.given ? entry : -1, pattern.entries[entry].row == pattern.entries[entry].column};
}

int slot_of(const HostLayout& layout, int row, int column) {
  if (row == column) return row;
  const std::vector<int>& starts = row > column ? layout.lower : layout.upper;
  const auto end = layout.rows.begin() + starts[column + 1];
  const auto found = std::lower_bound(layout.rows.begin() + starts[column], end, row);
  return found != end && *found == row ? static_cast<int>(found - layout.rows.begin()) : -1;
}

HostLayout lay_out_inputs(const Pattern& pattern, const PivotOrder& order) {
  HostLayout layout{.kind = order.kind,
                    .n = static_cast<int>(order.columns.size()),
                    .unknowns = pattern.n,
                    .row_order = order.rows,
                    .column_order = order.columns};
  const std::vector<Entry> inputs = list_inputs(pattern, order, layout);
  if (layout.n > layout.unknowns) mark_links(order, layout);
  if (merges_rows(layout.kind)) {
    Lists rows = entries_by_rows(pattern.n, inputs);
    layout.row_starts = std::move(rows.starts);
    layout.row_inputs = std::move(rows.items);
  }
  if (layout.kind == Factorisation::pivoting_lu) {
    for (const Entry input : inputs) layout.input_columns.push_back(input.column);
    layout.column_steps = inverse(order.columns);
  }
  return layout;
}

HostLayout lay_out(const Pattern& pattern, const PivotOrder& order) {
  const Fill fill = fill_of(pattern, order);
  HostLayout layout = lay_out_inputs(pattern, order);
  const int n = layout.n;
  layout.rows = natural_order(n);
  layout.lower = append_slots(fill.lower, layout.rows);
  layout.upper = append_slots(fill.upper, layout.rows);
  layout.entries = layout.kind == Factorisation::cholesky ? layout.lower[n] : layout.upper[n];
  layout.slots = layout.entries + (merges_rows(layout.kind) ? n + layout.unknowns : 0);
  for (int j = 0; j < n && !merges_rows(layout.kind); ++j) {
    for (const int k : fill.upper[j]) layout.mirrors.push_back(slot_of(layout, j, k));
  }
  return layout;
}

Layout upload(const HostLayout& layout, Arena& arena, const Device& device) {
  return with_arrays(layout, [&](const auto& array) { return upload(array, arena, device); });
}

Layout view(const HostLayout& layout) {
  return with_arrays(layout, [](const auto& array) { return array.data(); });
}

}  // namespace lanewise::detail::sparse

#include "sparse/analysis/analysis.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/message.hpp"
#include "sparse/analysis/fill.hpp"
#include "sparse/analysis/ordering.hpp"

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
  return {.rule = layout.rule,
          .n = layout.n,
          .notes = layout.notes,
          .slots = layout.slots,
          .row_order = place(layout.row_order),
          .column_order = place(layout.column_order),
          .input_starts = place(layout.input_starts),
          .input_rows = place(layout.input_rows),
          .sources = place(layout.sources),
          .row_starts = place(layout.row_starts),
          .row_inputs = place(layout.row_inputs),
          .lower = place(layout.lower),
          .upper = place(layout.upper),
          .rows = place(layout.rows),
          .mirrors = place(layout.mirrors)};
}

}  // namespace

std::vector<Entry> reordered(const Pattern& pattern, std::span<const int> row_order,
                             std::span<const int> column_order) {
  const std::vector<int> row_step = inverse(row_order);
  const std::vector<int> column_step = inverse(column_order);
  std::vector<Entry> entries;
  entries.reserve(pattern.entries.size());
  for (const auto [row, column] : pattern.entries) entries.push_back({row_step[row], column_step[column]});
  return entries;
}

Outline outline_in_order(const Pattern& pattern, std::span<const int> pivot_rows, Rule rule,
                         std::vector<int> column_order) {
  Outline result{.rule = rule, .column_order = std::move(column_order)};
  for (const int column : result.column_order) result.row_order.push_back(pivot_rows[column]);
  const std::vector<Entry> entries = reordered(pattern, result.row_order, result.column_order);
  const Index triangle = count_fill(pattern.n, merges_rows(rule) ? row_stars(pattern.n, entries) : entries);
  result.entries = pattern.n + (rule == Rule::cholesky ? 1 : 2) * triangle;
  return result;
}

Outline outline(const Pattern& pattern, std::span<const int> pivot_rows, Rule rule, Ordering ordering) {
  const int n = pattern.n;
  const std::vector<Entry> edges = merges_rows(rule) ? column_intersections(n, pattern.entries)
                                                     : reordered(pattern, pivot_rows, natural_order(n));
  const bool by_markowitz =
      ordering == Ordering::automatic && rule == Rule::eliminate && n <= kLargestMarkowitzN;
  return outline_in_order(pattern, pivot_rows, rule,
                          by_markowitz ? markowitz_order(n, edges) : order_nodes(ordering, n, edges));
}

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

HostLayout lay_out_inputs(const Pattern& pattern, const Outline& outline) {
  struct Input {
    int column;
    int row;
    bool above;  // In the caller's matrix. Cholesky keeps one of two mirror images: the first when sorted.
    int entry;
  };
  std::vector<Input> inputs;
  int entry = 0;
  for (auto [row, column] : reordered(pattern, outline.row_order, outline.column_order)) {
    if (outline.rule == Rule::cholesky && row < column) std::swap(row, column);
    inputs.push_back({column, row, pattern.entries[entry].row < pattern.entries[entry].column, entry});
    ++entry;
  }
  std::ranges::sort(inputs, {}, [](const Input& in) { return std::tuple(in.column, in.row, in.above); });

  HostLayout layout{.rule = outline.rule,
                    .n = pattern.n,
                    .row_order = outline.row_order,
                    .column_order = outline.column_order};
  Lists columns;
  std::vector<Entry> numbered;
  auto input = inputs.begin();
  for (int j = 0; j < layout.n; ++j) {
    for (int previous = -1; input != inputs.end() && input->column == j; ++input) {
      if (std::exchange(previous, input->row) == input->row) continue;
      numbered.push_back({input->row, static_cast<int>(numbered.size())});
      columns.items.push_back(input->row);
      layout.sources.push_back(source_of(pattern, input->entry));
    }
    columns.close();
  }
  layout.input_starts = std::move(columns.starts);
  layout.input_rows = std::move(columns.items);
  if (layout.rule == Rule::reflect) {
    Lists rows = by_rows(layout.n, numbered);
    layout.row_starts = std::move(rows.starts);
    layout.row_inputs = std::move(rows.items);
  }
  return layout;
}

HostLayout lay_out(const Pattern& pattern, const Outline& outline) {
  if (outline.entries > kMostEntries) {
    throw OutOfMemory(message("the factors would fill in to as many as ", outline.entries,
                              " entries a lane, and the limit is ", kMostEntries));
  }
  const int n = pattern.n;
  const Rule rule = outline.rule;
  const std::vector<Entry> entries = reordered(pattern, outline.row_order, outline.column_order);
  const Fill fill = merges_rows(rule)        ? merged_fill(n, entries)
                    : rule == Rule::cholesky ? elimination_fill(n, mirrored(entries))
                                             : elimination_fill(n, entries);

  HostLayout layout = lay_out_inputs(pattern, outline);
  layout.rows = natural_order(n);
  layout.lower = append_slots(fill.lower, layout.rows);
  layout.upper = append_slots(fill.upper, layout.rows);
  layout.notes = rule == Rule::cholesky ? layout.lower[n] : layout.upper[n];
  layout.slots = layout.notes + (rule == Rule::reflect ? 2 * n : rule == Rule::pivot ? n : 0);
  for (int j = 0; j < n && !merges_rows(rule); ++j) {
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

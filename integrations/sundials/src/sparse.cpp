// The sparse kind of matrix: one CSR or CSC pattern for all lanes.
#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "boundary.hpp"
#include "compute/compute.hpp"
#include "sunmatrix.hpp"

namespace lanewise::sundials {
namespace {

/// The numbers 0 to keys.size() - 1, grouped by their keys, in a device's memory.
struct Grouped {
  Grouped(const Device& device, const std::vector<int>& keys, Index groups)
      : host_starts(groups + 1), starts(device, 0), members(device, 0) {
    for (const int key : keys) ++host_starts[key + 1];
    std::partial_sum(host_starts.begin(), host_starts.end(), host_starts.begin());
    std::vector<int> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int member) { return std::pair(keys[member], member); });
    starts = Buffer<int>(device, host_starts);
    members = Buffer<int>(device, order);
  }

  std::vector<int> host_starts;
  Buffer<int> starts;
  Buffer<int> members;
};

/// What the host works out from a pattern.
struct Survey {
  explicit Survey(const Sparsity& pattern)
      : diagonal(pattern.n(), -1),
        column_colours(colour_columns(pattern)),
        colours(std::ranges::max(column_colours) + 1) {
    for (const auto [row, column] : positions_of(pattern)) {
      if (row == column) diagonal[row] = static_cast<int>(rows.size());
      rows.push_back(static_cast<int>(row));
      columns.push_back(static_cast<int>(column));
      entry_colours.push_back(column_colours[column]);
    }
  }

  std::vector<int> rows;  ///< Of each entry.
  std::vector<int> columns;
  std::vector<int> diagonal;  ///< Each row's entry on it, or -1.
  std::vector<int> column_colours;
  std::vector<int> entry_colours;
  Index colours;
};

class Sparse final : public Structure {
 public:
  Sparse(const Device& device, const Sparsity& pattern, const Survey& survey)
      : sparsity_(pattern),
        has_diagonal_(std::ranges::min(survey.diagonal) >= 0),
        rows_(device, survey.rows),
        columns_(device, survey.columns),
        diagonal_(device, survey.diagonal),
        by_rows_(device, survey.rows, pattern.n()),
        by_columns_(device, survey.columns, pattern.n()),
        columns_by_colour_(device, survey.column_colours, survey.colours),
        entries_by_colour_(device, survey.entry_colours, survey.colours) {}

  [[nodiscard]] const Sparsity& sparsity() const override { return sparsity_; }
  [[nodiscard]] bool has_diagonal() const override { return has_diagonal_; }

  void add_identity(const Device& device, Output values) const override {
    for_each(device, part_of(values, sparsity_.n()), AddOneAt{diagonal_.data(), values});
  }

  void multiply(const Device& device, Input values, bool transposed, Input x, Output y) const override {
    const Grouped& lines = transposed ? by_columns_ : by_rows_;
    const int* const partners = (transposed ? rows_ : columns_).data();
    for_each(device, part_of(values, sparsity_.n()),
             SparseProduct{values, lines.starts.data(), lines.members.data(), partners, x, y});
  }

  [[nodiscard]] Index colours() const override { return std::ssize(columns_by_colour_.host_starts) - 1; }

  [[nodiscard]] Colour colour(Index number) const override {
    const std::vector<int>& starts = columns_by_colour_.host_starts;
    return {columns_by_colour_.members.data(), starts[std::max<Index>(number - 1, 0)], starts[number],
            starts[number + 1]};
  }

  void store_colour(const Device& device, Index number, const Quotient& quotient,
                    Output values) const override {
    const int first = entries_by_colour_.host_starts[number];
    for_each(device, part_of(values, entries_by_colour_.host_starts[number + 1] - first),
             StoreSparseColour{quotient, entries_by_colour_.members.data() + first, rows_.data(),
                               columns_.data(), values});
  }

 private:
  Sparsity sparsity_;
  bool has_diagonal_;
  Buffer<int> rows_;
  Buffer<int> columns_;
  Buffer<int> diagonal_;
  Grouped by_rows_;
  Grouped by_columns_;
  Grouped columns_by_colour_;
  Grouped entries_by_colour_;
};

/// What a constructor calls the two arrays of its pattern.
struct Names {
  const char* starts;
  const char* indices;
};

template <class Integer>
SUNMatrix make_sparse(const char* call, Names names, sunindextype lanes, sunindextype n, lanewise_order order,
                      const Integer* starts, const Integer* indices, lanewise_layout layout,
                      lanewise_device device, SUNContext context) {
  return guarded(call, SUNMatrix{}, [&] {
    require_context(context);
    const Shape shape = Shape::of(lanes, n, layout, device);
    if (order != LANEWISE_ROW_MAJOR && order != LANEWISE_COLUMN_MAJOR) {
      refuse("order is ", order, ", which is no lanewise_order");
    }
    const Index entries = not_null(names.starts, starts)[n];
    if (entries < 1 || entries > std::numeric_limits<int>::max()) {
      refuse(names.starts, "[n] is ", entries, ", expected 1 to ", std::numeric_limits<int>::max());
    }
    const std::span all_starts(starts, shape.n + 1);
    const std::span all_indices(not_null(names.indices, indices), entries);
    const Sparsity pattern = order == LANEWISE_ROW_MAJOR ? Sparsity::csr(n, all_starts, all_indices)
                                                         : Sparsity::csc(n, all_starts, all_indices);
    return make_sunmatrix(shape, make_sparse_structure(shape.device, pattern), context);
  });
}

}  // namespace

std::shared_ptr<const Structure> make_sparse_structure(const Device& device, const Sparsity& pattern) {
  return std::make_shared<Sparse>(device, pattern, Survey(pattern));
}

}  // namespace lanewise::sundials

using lanewise::sundials::make_sparse;

SUNMatrix SUNMatrix_LanewiseSparse(sunindextype lanes, sunindextype n, const int* row_starts,
                                   const int* columns, lanewise_device device, SUNContext context) {
  return make_sparse(__func__, {"row_starts", "columns"}, lanes, n, LANEWISE_ROW_MAJOR, row_starts, columns,
                     LANEWISE_CONTIGUOUS, device, context);
}

SUNMatrix SUNMatrix_LanewiseSparseWithLayout(sunindextype lanes, sunindextype n, const int* row_starts,
                                             const int* columns, lanewise_layout layout,
                                             lanewise_device device, SUNContext context) {
  return make_sparse(__func__, {"row_starts", "columns"}, lanes, n, LANEWISE_ROW_MAJOR, row_starts, columns,
                     layout, device, context);
}

SUNMatrix SUNMatrix_LanewiseSparseWithOrder(sunindextype lanes, sunindextype n, lanewise_order order,
                                            const sunindextype* starts, const sunindextype* indices,
                                            lanewise_layout layout, lanewise_device device,
                                            SUNContext context) {
  return make_sparse(__func__, {"starts", "indices"}, lanes, n, order, starts, indices, layout, device,
                     context);
}

#pragma once

#include <lanewise/export.h>
#include <lanewise/batch.hpp>

#include <memory>
#include <span>
#include <vector>

namespace lanewise {

/// Says what a lane's entries mean. Validated once, when it is made, and cheap to copy.
class LANEWISE_API Sparsity {
 public:
  /// n*n entries: (i, j) is entry `j*n + i` in column-major order, and `i*n + j` in row-major.
  static Sparsity dense(Index n, Order order = Order::column_major);

  /// Row i holds entries `starts[i]` to `starts[i + 1] - 1`, and entry k lies in column `indices[k]`.
  /// Both arrays are on the host, count from 0 and are copied. A row's columns may come in any order.
  static Sparsity csr(Index n, std::span<const int> starts, std::span<const int> indices);
  static Sparsity csr(Index n, std::span<const Index> starts, std::span<const Index> indices);

  /// As csr(), with rows and columns exchanged.
  static Sparsity csc(Index n, std::span<const int> starts, std::span<const int> indices);
  static Sparsity csc(Index n, std::span<const Index> starts, std::span<const Index> indices);

  [[nodiscard]] Index n() const { return n_; }
  [[nodiscard]] Index entries() const { return is_dense() ? n_ * n_ : std::ssize(indices()); }
  /// `row_major` for CSR, and `column_major` for CSC.
  [[nodiscard]] Order order() const { return order_; }
  [[nodiscard]] bool is_dense() const { return !arrays_; }

  /// The arrays that csr() or csc() was given. Empty for dense lanes.
  [[nodiscard]] std::span<const Index> starts() const { return arrays_ ? arrays_->starts : View(); }
  [[nodiscard]] std::span<const Index> indices() const { return arrays_ ? arrays_->indices : View(); }

 private:
  using View = std::span<const Index>;
  struct Arrays {
    std::vector<Index> starts;
    std::vector<Index> indices;
  };

  Sparsity(Index n, Order order) : n_(n), order_(order) {}
  Sparsity(Index n, Order order, Arrays arrays);

  Index n_;
  Order order_;
  std::shared_ptr<const Arrays> arrays_;
};

}  // namespace lanewise

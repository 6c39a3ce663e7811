#pragma once

#include <lanewise/detail/colouring.hpp>
#include <lanewise/device.hpp>
#include <lanewise/sparsity.hpp>

#include <compare>
#include <memory>
#include <vector>

#include "compute/tasks.hpp"

namespace lanewise::sundials {

/// All that depends on what a lane's entries mean. A kind of matrix is one of these and a constructor.
class Structure {
 public:
  virtual ~Structure() = default;

  [[nodiscard]] virtual const Sparsity& sparsity() const = 0;

  [[nodiscard]] virtual bool has_diagonal() const = 0;
  /// Only if it has its whole diagonal.
  virtual void add_identity(const Device& device, Output values) const = 0;
  virtual void multiply(const Device& device, Input values, bool transposed, Input x, Output y) const = 0;

  /// Columns of one colour share no row, so one evaluation gives the difference quotients of them all.
  [[nodiscard]] virtual Index colours() const = 0;
  [[nodiscard]] virtual Colour colour(Index number) const = 0;
  virtual void store_colour(const Device& device, Index number, const Quotient& quotient,
                            Output values) const = 0;

 protected:
  /// So many items for each lane of `values`, in the order that suits its layout.
  static Lanes part_of(Input values, Index items) {
    return {values.lanes, items, lanes_of(values).interleaved};
  }
};

std::shared_ptr<const Structure> make_sparse_structure(const Device& device, const Sparsity& pattern);

using lanewise::detail::colour_columns;
using lanewise::detail::Position;
using lanewise::detail::positions_of;

/// Whether entry k means the same in both.
bool same_pattern(const Sparsity& a, const Sparsity& b);

}  // namespace lanewise::sundials

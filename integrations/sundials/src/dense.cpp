// The dense kind of matrix.
#include "boundary.hpp"
#include "compute/compute.hpp"
#include "sunmatrix.hpp"

namespace lanewise::sundials {
namespace {

class Dense final : public Structure {
 public:
  explicit Dense(Index n) : sparsity_(Sparsity::dense(n)) {}

  [[nodiscard]] const Sparsity& sparsity() const override { return sparsity_; }
  [[nodiscard]] bool has_diagonal() const override { return true; }

  void add_identity(const Device& device, Output values) const override {
    const Index n = sparsity_.n();
    const Output diagonal{values.data, values.lanes, n, values.lane_stride, values.entry_stride * (n + 1)};
    for_each(device, lanes_of(diagonal), AddOne{diagonal});
  }

  void multiply(const Device& device, Input values, bool transposed, Input x, Output y) const override {
    for_each(device, part_of(values, sparsity_.n()), DenseProduct{values, transposed, x, y});
  }

  [[nodiscard]] Index colours() const override { return sparsity_.n(); }

  [[nodiscard]] Colour colour(Index number) const override {
    return {nullptr, std::max<Index>(number - 1, 0), number, number + 1};
  }

  void store_colour(const Device& device, Index number, const Quotient& quotient,
                    Output values) const override {
    for_each(device, part_of(values, sparsity_.n()), StoreDenseColumn{quotient, number, values});
  }

 private:
  Sparsity sparsity_;
};

SUNMatrix make_dense(const char* call, sunindextype lanes, sunindextype n, lanewise_layout layout,
                     lanewise_device device, SUNContext context) {
  return guarded(call, SUNMatrix{}, [&] {
    require_context(context);
    const Shape shape = Shape::of(lanes, n, layout, device);
    return make_sunmatrix(shape, std::make_shared<Dense>(n), context);
  });
}

}  // namespace
}  // namespace lanewise::sundials

SUNMatrix SUNMatrix_LanewiseDense(sunindextype lanes, sunindextype n, lanewise_device device,
                                  SUNContext context) {
  return lanewise::sundials::make_dense(__func__, lanes, n, LANEWISE_CONTIGUOUS, device, context);
}

SUNMatrix SUNMatrix_LanewiseDenseWithLayout(sunindextype lanes, sunindextype n, lanewise_layout layout,
                                            lanewise_device device, SUNContext context) {
  return lanewise::sundials::make_dense(__func__, lanes, n, layout, device, context);
}

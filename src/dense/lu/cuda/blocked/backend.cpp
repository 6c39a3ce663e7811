// Lanes too large for the chip: a recursive LU that leaves nearly all its flops to cuBLAS's batched GEMM.
#include <lanewise/detail/pivot_rules.hpp>

#include <algorithm>

#include "dense/lu/cuda/backends.hpp"
#include "dense/lu/cuda/blocked/factors.hpp"
#include "runtime/cuda/libraries.hpp"

namespace lanewise::detail::cuda {
namespace {

/// Rows or columns from `begin` to `end - 1`.
struct Range {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
};

template <class T>
class BlockedLu final : public Backend<T> {
 public:
  explicit BlockedLu(const Problem& problem)
      : lu_{static_cast<int>(problem.n), round_up(static_cast<int>(problem.n), problem.n < 256 ? 2 : 8),
            problem.lanes},
        width_(blocked::panel_width<T>(lu_.n)) {}

  void reserve(Arena& arena) override {
    lu_.values = arena.take<T>(lu_.lanes * lu_.lane_stride());
    lu_.permutation = arena.take<int>(lu_.lanes * lu_.n);
    if (can_be_ruined<T>(lu_.n)) lu_.sizes_in_u = arena.take<int>(lu_.lanes * lu_.n);
    if (!arena.only_measures() && lu_.n > width_) cublas_ = make_cublas();
  }

  void factor(const Device& device, const Matrices<T>& a, LaneStatus* status) override {
    lu_.lanes = a.lanes;
    if (cublas_) set_stream(cublas_, device.stream());
    lu_.status = status;
    blocked::enqueue_load(device.stream(), a, lu_);
    factor_columns(device.stream(), {0, lu_.n});
    if (can_be_ruined<T>(lu_.n)) blocked::enqueue_growth_check(device.stream(), a, lu_);
  }

  void solve(const Device& device, const RightHandSides<T>& b) override {
    blocked::enqueue_solve(device.stream(), lu_, b);
  }

 private:
  /// Two parts, of which the first is whole panels.
  [[nodiscard]] std::pair<Range, Range> halve(Range range) const {
    const int middle = range.begin + round_up(range.size() / 2, width_);
    return {{range.begin, middle}, {middle, range.end}};
  }

  void factor_columns(cudaStream_t stream, Range columns) {
    if (columns.size() <= width_) return blocked::enqueue_panel(stream, lu_, columns.begin);
    const auto [left, right] = halve(columns);
    factor_columns(stream, left);
    solve_rows_of_u(stream, left, right);
    subtract_product({right.begin, lu_.n}, left, right);
    factor_columns(stream, right);
  }

  void solve_rows_of_u(cudaStream_t stream, Range rows, Range columns) {
    if (rows.size() <= width_) {
      return blocked::enqueue_triangle(stream, lu_, rows.begin, columns.begin, columns.end);
    }
    const auto [upper, lower] = halve(rows);
    solve_rows_of_u(stream, upper, columns);
    subtract_product(lower, upper, columns);
    solve_rows_of_u(stream, lower, columns);
  }

  /// A(rows, columns) -= A(rows, inner) * A(inner, columns). Column-major cuBLAS sees the transposes.
  void subtract_product(Range rows, Range inner, Range columns) {
    T minus_one(-1);
    T one(1);
    const int ld = lu_.row_stride;
    const Index stride = lu_.lane_stride();
    constexpr Index kMostLanes = 65535;
    for_each_batch(lu_.lanes, kMostLanes, [&](Index first, int lanes) {
      const auto corner = [&](Range down, Range across) {
        return native(lu_.at(first, down.begin, across.begin));
      };
      check(Routines<T>::gemm_batched(cublas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, columns.size(), rows.size(),
                                      inner.size(), native(&minus_one), corner(inner, columns), ld, stride,
                                      corner(rows, inner), ld, stride, native(&one), corner(rows, columns),
                                      ld, stride, lanes),
            "gemmStridedBatched");
    });
  }

  blocked::Factors<T> lu_;
  int width_;
  CublasHandle cublas_;
};

}  // namespace

template <class T>
BackendPtr<T> make_blocked_lu(const Device& /*device*/, const Problem& problem) {
  return std::make_unique<BlockedLu<T>>(problem);
}

#define LANEWISE_INSTANTIATE(T) template BackendPtr<T> make_blocked_lu(const Device&, const Problem&);
LANEWISE_FOR_EACH_SCALAR(LANEWISE_INSTANTIATE)

}  // namespace lanewise::detail::cuda

#include <lanewise/error.hpp>
#include <lanewise/sparsity.hpp>

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "core/message.hpp"

namespace lanewise {
namespace {

template <class... Parts>
[[noreturn]] void refuse(std::string_view format, const Parts&... parts) {
  throw UsageError(detail::message("Sparsity::", format, ": ", parts...));
}

void validate_size(std::string_view format, Index n) {
  constexpr Index kLargest = std::numeric_limits<int>::max();
  if (n < 1 || n > kLargest) refuse(format, "n is ", n, ", expected 1 to ", kLargest);
}

void validate(Index n, Order order, std::span<const Index> starts, std::span<const Index> indices) {
  const bool by_rows = order == Order::row_major;
  const std::string_view format = by_rows ? "csr" : "csc";
  const std::string_view outer = by_rows ? "row " : "column ";
  const std::string_view inner = by_rows ? "column " : "row ";

  validate_size(format, n);
  if (std::ssize(starts) != n + 1)
    refuse(format, "starts has ", starts.size(), " elements, expected ", n + 1);
  if (starts[0] != 0) refuse(format, outer, "0 starts at ", starts[0], ", expected 0");
  if (const auto drop = std::ranges::is_sorted_until(starts); drop != starts.end()) {
    refuse(format, outer, drop - starts.begin() - 1, " starts at ", drop[-1], " but ends at ", *drop);
  }
  if (starts[n] != std::ssize(indices)) {
    refuse(format, outer, n - 1, " ends at ", starts[n], ", but indices has ", indices.size(), " elements");
  }

  std::vector<Index> last_seen_in(n, -1);
  for (Index i = 0; i < n; ++i) {
    for (const Index j : indices.subspan(starts[i], starts[i + 1] - starts[i])) {
      if (j < 0 || j >= n) refuse(format, outer, i, " has ", inner, j, ", expected 0 to ", n - 1);
      if (std::exchange(last_seen_in[j], i) == i) refuse(format, outer, i, " has ", inner, j, " twice");
    }
  }
}

template <class Integer>
std::vector<Index> widen(std::span<const Integer> values) {
  return {values.begin(), values.end()};
}

}  // namespace

Sparsity::Sparsity(Index n, Order order, Arrays arrays)
    : n_(n), order_(order), arrays_(std::make_shared<Arrays>(std::move(arrays))) {
  validate(n, order, starts(), indices());
}

Sparsity Sparsity::dense(Index n, Order order) {
  validate_size("dense", n);
  return {n, order};
}

Sparsity Sparsity::csr(Index n, std::span<const int> starts, std::span<const int> indices) {
  return {n, Order::row_major, {widen(starts), widen(indices)}};
}

Sparsity Sparsity::csr(Index n, std::span<const Index> starts, std::span<const Index> indices) {
  return {n, Order::row_major, {widen(starts), widen(indices)}};
}

Sparsity Sparsity::csc(Index n, std::span<const int> starts, std::span<const int> indices) {
  return {n, Order::column_major, {widen(starts), widen(indices)}};
}

Sparsity Sparsity::csc(Index n, std::span<const Index> starts, std::span<const Index> indices) {
  return {n, Order::column_major, {widen(starts), widen(indices)}};
}

}  // namespace lanewise

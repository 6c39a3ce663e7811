#include "pattern_sum.hpp"

#include <map>
#include <numeric>
#include <vector>

#include "compute/compute.hpp"

namespace lanewise::sundials {
namespace {

std::map<Position, Index> entries_by_position(const Sparsity& pattern) {
  std::map<Position, Index> entries;
  for (const Position& position : positions_of(pattern)) entries.emplace(position, std::ssize(entries));
  return entries;
}

/// For each entry of `pattern`, the entry of `other` at the same position, or -1.
Buffer<Index> find_entries(const Device& device, const Sparsity& pattern, const Sparsity& other) {
  const std::map<Position, Index> entries = entries_by_position(other);
  std::vector<Index> found;
  for (const Position& position : positions_of(pattern)) {
    const auto entry = entries.find(position);
    found.push_back(entry == entries.end() ? -1 : entry->second);
  }
  return {device, found};
}

Sparsity union_of(const Sparsity& a, const Sparsity& b) {
  std::map<Position, Index> entries = entries_by_position(a);
  entries.merge(entries_by_position(b));
  std::vector<Index> starts(a.n() + 1);
  std::vector<Index> columns;
  for (const auto& [position, entry] : entries) {
    ++starts[position.row + 1];
    columns.push_back(position.column);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return Sparsity::csr(a.n(), starts, columns);
}

}  // namespace

PatternSum::PatternSum(const Shape& shape, const Sparsity& own, const Sparsity& addend)
    : shape_(shape), addend_(addend), in_addend_(find_entries(shape.device, own, addend)) {
  if (own.is_dense()) return;
  const Sparsity both = union_of(own, addend);
  if (both.entries() == own.entries()) return;
  wide_ = Wide{make_sparse_structure(shape.device, both),
               find_entries(shape.device, both, own),
               find_entries(shape.device, both, addend),
               {shape.device, shape.lanes * both.entries()}};
}

void PatternSum::scale_add(double scale, Output own, Input addend) {
  for_each(shape_.device, lanes_of(own), ScaleAddFound{scale, own, addend, in_addend_.data()});
  if (!wide_) return;
  const Output wide = wide_->view(shape_);
  for_each(shape_.device, lanes_of(wide), CopyFound{addend, wide_->in_addend.data(), wide});
}

Input PatternSum::complete(Input own) {
  if (!wide_) return own;
  const Output wide = wide_->view(shape_);
  for_each(shape_.device, lanes_of(wide), CopyFound{own, wide_->in_own.data(), wide});
  return wide;
}

}  // namespace lanewise::sundials

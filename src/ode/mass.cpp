#include "ode/mass.hpp"

#include <Eigen/QR>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/message.hpp"
#include "core/scalars.hpp"

namespace lanewise::ode::detail {
namespace {

using Entries = std::vector<MassEntry>;

/// A larger block is taken to be regular, since a dense factorisation of it would take too long.
constexpr std::size_t kLargestBlock = 2000;

/// Splits the entries into blocks that share no row or column.
std::map<int, Entries> blocks_of(int n, const Entries& entries) {
  std::vector<int> parent(2 * static_cast<std::size_t>(n));  // Rows, and then columns.
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int k) {
    while (parent[k] != k) k = parent[k] = parent[parent[k]];
    return k;
  };
  for (const MassEntry& entry : entries) parent[root(entry.row)] = root(n + entry.column);
  std::map<int, Entries> blocks;
  for (const MassEntry& entry : entries) blocks[root(entry.row)].push_back(entry);
  return blocks;
}

/// Appends the projector onto the sums of a block's rows that vanish.
void add_constraints(const Entries& block, double epsilon, Entries& projector) {
  std::map<int, Index> rows;
  std::map<int, Index> columns;
  for (const MassEntry& entry : block) {
    rows.emplace(entry.row, std::ssize(rows));
    columns.emplace(entry.column, std::ssize(columns));
  }
  if (rows.size() == 1 || rows.size() > kLargestBlock) return;
  Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(std::ssize(rows), std::ssize(columns));
  for (const MassEntry& entry : block) dense(rows[entry.row], columns[entry.column]) += entry.value;

  // Scaled, so that a small capacitance beside a large one is not taken for none.
  const Eigen::VectorXd scales = dense.cwiseAbs().rowwise().maxCoeff().cwiseInverse();
  dense = scales.asDiagonal() * dense;
  dense.colwise().normalize();
  Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr(dense);
  const Index nullity = dense.rows() - qr.setThreshold(4 * epsilon * std::sqrt(dense.rows())).rank();
  if (nullity == 0) return;
  const Eigen::MatrixXd sums = scales.asDiagonal() * Eigen::MatrixXd(qr.householderQ()).rightCols(nullity);
  const Eigen::MatrixXd basis = Eigen::MatrixXd(qr.compute(sums).householderQ()).leftCols(nullity);
  for (const auto& [row, i] : rows) {
    for (const auto& [other, j] : rows) projector.push_back({row, other, basis.row(i).dot(basis.row(j))});
  }
}

template <class T>
Compressed<T> upload(Arrays& arrays, int n, Entries entries) {
  std::ranges::sort(entries, {}, [](const MassEntry& entry) { return std::pair(entry.row, entry.column); });
  std::vector<int> starts(n + 1);
  std::vector<int> columns;
  std::vector<T> values;
  for (const MassEntry& entry : entries) {
    ++starts[entry.row + 1];
    columns.push_back(entry.column);
    values.push_back(static_cast<T>(entry.value));
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return {arrays.upload(starts), arrays.upload(columns), arrays.upload(values)};
}

}  // namespace

template <class T>
Mass<T> upload_mass(Arrays& arrays, int n, Entries entries) {
  std::erase_if(entries, [](const MassEntry& entry) { return entry.value == 0; });
  std::vector<bool> has_entry(n);
  double largest = 0;
  for (const auto& [row, column, value] : entries) {
    if (!std::isfinite(value))
      throw UsageError(message("the mass is ", value, " in row ", row, " and column ", column));
    has_entry[row] = true;
    largest = std::max(largest, std::abs(value));
  }

  Entries projector;
  for (const auto& [root, block] : blocks_of(n, entries)) add_constraints(block, kEpsilon<T>, projector);
  Mass<T> mass{.matrix = upload<T>(arrays, n, entries),
               .rows_are_apart = projector.empty(),
               .largest = static_cast<T>(largest > 0 ? largest : 1)};
  for (int row = 0; row < n; ++row) {
    if (!has_entry[row]) projector.push_back({row, row, 1});
  }
  if (!projector.empty()) mass.constraints = upload<T>(arrays, n, projector);
  return mass;
}

#define LANEWISE_INSTANTIATE(T) template Mass<T> upload_mass(Arrays&, int, Entries);
LANEWISE_FOR_EACH_REAL(LANEWISE_INSTANTIATE)

}  // namespace lanewise::ode::detail

#include "families.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace lanewise::conformance {
namespace {

Wide tabulate(Index rows, Index cols, const std::function<Number(Index, Index)>& entry) {
  Wide a(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = entry(i, j);
  }
  return a;
}

/// Between 2^-12 and 2^12, in no order.
long double scale_of(Index k) { return std::ldexp(1.0L, static_cast<int>(k * 7 % 25) - 12); }

std::vector<long double> inverse_scales(Index n) {
  std::vector<long double> units(n);
  for (Index k = 0; k < n; ++k) units[k] = 1 / scale_of(k);
  return units;
}

}  // namespace

std::vector<Family> families(Index rows, Index cols, bool is_complex) {
  const auto make = [&](const auto& entry) { return tabulate(rows, cols, entry); };
  const auto size = static_cast<long double>(rows);
  const Number one = is_complex ? Number(0.6L, 0.8L) : 1;
  const Wide noise = Wide::random(rows, rows, is_complex, rows);
  const Wide dominant = make([&](Index i, Index j) { return noise(i, j) / (2 * size) + (i == j ? one : 0); });
  const auto grade = [&](Index k) { return std::pow(1e-14L, static_cast<long double>(k) / size); };
  std::vector<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(rows));

  return {
      {"all ones", make([&](Index, Index) { return one; })},
      {"low rank", make([&](Index i, Index j) {
         return noise(i, 0) * std::conj(noise(j, 0)) + noise(0, i) * std::conj(noise(0, j));
       })},
      {"graded", make([&](Index i, Index j) { return noise(i, j) * grade(i) * grade(j); })},
      {"graded upwards",
       make([&](Index i, Index j) { return noise(i, j) * grade(rows - i) * grade(rows - j); })},
      {"nearly diagonal",
       make([&](Index i, Index j) { return i == j ? Number(1 + i % 3) : noise(i, j) * 1e-19L; }), true},
      {"dominant", dominant, true},
      {"scaled columns", make([&](Index i, Index j) { return dominant(i, j) * scale_of(j); }), true, false,
       inverse_scales(cols)},
      {"scaled rows",
       make([&](Index i, Index j) { return dominant(i, j) * std::sqrt(std::sqrt(scale_of(i))); }), true},
      {"scaled both ways",
       make([&](Index i, Index j) { return noise(i, j) * scale_of(i) * scale_of(j + 3); })},
      {"high growth", make([&](Index i, Index j) {
         return one * (i == j || j == cols - 1 ? 1 : j < i ? -0.99L : 0);
       }),
       true, true},
      {"bordered", make([&](Index i, Index j) {
         const bool in_border = (i == cols - 1) != (j == cols - 1);
         return in_border ? one / std::sqrt(size) : i == j && (i < cols - 1 || cols == 1) ? 2 : 0;
       }),
       true},
      {"shuffled", make([&](Index i, Index j) { return dominant(order[i], j); }), true},
  };
}

std::vector<Family> hermitian_families(Index n, bool is_complex) {
  std::vector<Family> all = families(n, n, is_complex);
  for (Family& family : all) {
    const Wide a = family.matrix;
    family.matrix = tabulate(n, n, [&](Index i, Index j) { return (a(i, j) + std::conj(a(j, i))) / 2.0L; });
    family.well_conditioned = family.name == "nearly diagonal" || family.name == "dominant";
    family.grows = false;
    family.units.clear();
  }
  const Wide definite = std::ranges::find(all, "dominant", &Family::name)->matrix;
  all.push_back({"scaled definite",
                 tabulate(n, n, [&](Index i, Index j) { return definite(i, j) * scale_of(i) * scale_of(j); }),
                 true, false, inverse_scales(n)});
  // Sweeps over these meet couplings whose squares underflow.
  for (const int decades : {4, 9, 40, 70}) {
    all.push_back({"weak links", tabulate(n, n, [&](Index i, Index j) {
                     return std::abs(i - j) == 1 ? std::pow(10.0L, -decades * ((i + j) * (i + j) % 7 % 4))
                                                 : 0;
                   })});
  }
  all.push_back({"zero", Wide(n, n)});
  return all;
}

std::vector<Wide> matrices_of(const std::vector<Family>& all) {
  std::vector<Wide> matrices;
  std::ranges::transform(all, std::back_inserter(matrices), &Family::matrix);
  return matrices;
}

std::vector<Wide> solutions_for(const std::vector<Family>& all, bool is_complex) {
  std::vector<Wide> solutions;
  for (const Family& family : all) {
    Wide& x = solutions.emplace_back(Wide::random(family.matrix.cols, 1, is_complex, solutions.size()));
    for (Index k = 0; k < std::ssize(family.units); ++k) x(k, 0) *= family.units[k];
  }
  return solutions;
}

long double forward_error(const Family& family, const Wide& x, const Wide& exact) {
  const auto in_units = [&](Wide v) {
    for (Index k = 0; k < std::ssize(family.units); ++k) v(k, 0) /= family.units[k];
    return v.norm();
  };
  return in_units(x - exact) / in_units(exact);
}

}  // namespace lanewise::conformance

// POLLU, the chemistry of an air-pollution model (Verwer, 1994), for one lane on either device. The figures
// are those of Mazzia and Magherini's Test Set for Initial Value Problem Solvers, release 2.4.
#pragma once

#include <lanewise/export.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

// Inlined, so that the compiler can vectorise a loop over lanes around it.
#define POLLU_INLINE [[gnu::always_inline]] inline LANEWISE_ANYWHERE

namespace pollu {

using Index = std::int64_t;

// clang-format off
enum Species {
  none = -1,
  NO2, NO, O3P, O3, HO2, OH, HCHO, CO, ALD, MEO2, C2O3, CO2, PAN, CH3O, HNO3, O1D, SO2, SO4, NO3, N2O5,
};
inline constexpr int kSpecies = 20;
inline constexpr int kReactions = 25;
inline constexpr double kEndTime = 60;

inline constexpr std::array<const char*, kSpecies> kNames = {
    "NO2", "NO", "O3P", "O3", "HO2", "OH", "HCHO", "CO", "ALD", "MEO2",
    "C2O3", "CO2", "PAN", "CH3O", "HNO3", "O1D", "SO2", "SO4", "NO3", "N2O5"};

inline constexpr std::array<double, kSpecies> kStart = {
    0, 0.2, 0, 0.04, 0, 0, 0.1, 0.3, 0.01, 0, 0, 0, 0, 0, 0, 0, 0.007, 0, 0, 0};

inline constexpr std::array<double, kSpecies> kPublishedEnd = {
    5.646255480022769e-2, 1.342484130422339e-1, 4.139734331099427e-9, 5.523140207484359e-3,
    2.018977262302196e-7, 1.464541863493966e-7, 7.784249118997964e-2, 3.245075353396018e-1,
    7.494013383880406e-3, 1.622293157301561e-8, 1.135863833257075e-8, 2.230505975721359e-3,
    2.087162882798630e-4, 1.396921016840158e-5, 8.964884856898295e-3, 4.352846369330103e-18,
    6.899219696263405e-3, 1.007803037365946e-4, 1.772146513969984e-6, 5.682943292316392e-5};

struct Reaction {
  int number;
  double rate_constant;
  Species first, second;
  Species products[3];
};

/// Calls, and not a table, so that the compiler turns each use into straight code.
template <class Visit>
POLLU_INLINE constexpr void for_each_reaction(const Visit& visit) {
  visit({ 0, 0.35,    NO2,  none, {NO,   O3P,  none}});
  visit({ 1, 26.6,    NO,   O3,   {NO2,  none, none}});
  visit({ 2, 1.23e4,  NO,   HO2,  {NO2,  OH,   none}});
  visit({ 3, 8.6e-4,  HCHO, none, {HO2,  HO2,  CO}});
  visit({ 4, 8.2e-4,  HCHO, none, {CO,   none, none}});
  visit({ 5, 1.5e4,   OH,   HCHO, {HO2,  CO,   none}});
  visit({ 6, 1.3e-4,  ALD,  none, {HO2,  CO,   MEO2}});
  visit({ 7, 2.4e4,   OH,   ALD,  {C2O3, none, none}});
  visit({ 8, 1.65e4,  NO,   C2O3, {NO2,  MEO2, CO2}});
  visit({ 9, 9e3,     NO2,  C2O3, {PAN,  none, none}});
  visit({10, 0.022,   PAN,  none, {NO2,  C2O3, none}});
  visit({11, 1.2e4,   NO,   MEO2, {NO2,  CH3O, none}});
  visit({12, 1.88,    CH3O, none, {HO2,  HCHO, none}});
  visit({13, 1.63e4,  NO2,  OH,   {HNO3, none, none}});
  visit({14, 4.8e6,   O3P,  none, {O3,   none, none}});
  visit({15, 3.5e-4,  O3,   none, {O1D,  none, none}});
  visit({16, 0.0175,  O3,   none, {O3P,  none, none}});
  visit({17, 1e8,     O1D,  none, {OH,   OH,   none}});
  visit({18, 4.44e11, O1D,  none, {O3P,  none, none}});
  visit({19, 1.24e3,  OH,   SO2,  {HO2,  SO4,  none}});
  visit({20, 2.1,     NO3,  none, {NO,   none, none}});
  visit({21, 5.78,    NO3,  none, {NO2,  O3P,  none}});
  visit({22, 0.0474,  NO2,  O3,   {NO3,  none, none}});
  visit({23, 1.78e3,  NO2,  NO3,  {N2O5, none, none}});
  visit({24, 3.12,    N2O5, none, {NO2,  NO3,  none}});
}
// clang-format on

/// One lane's entries, `stride` apart.
template <class T>
struct Strided {
  T* data;
  Index stride;
  POLLU_INLINE T& operator[](Index k) const { return data[k * stride]; }
};

using In = Strided<const double>;
using Out = Strided<double>;

/// Takes `amount` from each reactant and gives it to each product.
template <class T, class Amounts>
POLLU_INLINE constexpr void react(const Reaction& reaction, const T& amount, Amounts&& species) {
  species[reaction.first] -= amount;
  if (reaction.second != none) species[reaction.second] -= amount;
  species[reaction.products[0]] += amount;
  if (reaction.products[1] != none) species[reaction.products[1]] += amount;
  if (reaction.products[2] != none) species[reaction.products[2]] += amount;
}

/// `factors` multiply the published rate constants. The arguments are anything that can be indexed.
template <class T, class Input, class Output>
POLLU_INLINE constexpr void net_rates(const Input& factors, const Input& y, const Output& dy) {
  T sums[kSpecies] = {};
  for_each_reaction([&](const Reaction& r) __attribute__((always_inline)) {
    const T rate = r.rate_constant * factors[r.number] * y[r.first];
    react(r, r.second == none ? rate : rate * y[r.second], sums);
  });
  // GCC would keep a loop, and the sums in memory. nvcc does not pass on its pragma to unroll one.
  [&]<int... Species>(std::integer_sequence<int, Species...>) __attribute__((always_inline)) {
    ((dy[Species] = sums[Species]), ...);
  }(std::make_integer_sequence<int, kSpecies>{});
}

POLLU_INLINE void slope(In factors, In y, Out dy) { net_rates<double>(factors, y, dy); }

/// Adds to a column-major matrix of so many rows, which SUNDIALS has zeroed.
POLLU_INLINE void jacobian(In factors, In y, Out matrix, int rows = kSpecies) {
  for_each_reaction([&](const Reaction& r) __attribute__((always_inline)) {
    const double k = r.rate_constant * factors[r.number];
    react(r, k * (r.second == none ? 1 : y[r.second]), Out{&matrix[r.first * rows], matrix.stride});
    if (r.second != none) react(r, k * y[r.first], Out{&matrix[r.second * rows], matrix.stride});
  });
}

/// The sweep. Lane 0 is the published problem, and every other lane scales each rate constant by a factor
/// between 1/2 and 2, scattered evenly in its logarithm and rounded to hundredths.
inline double factor(Index lane, int reaction) {
  if (lane == 0) return 1;
  std::uint64_t bits = static_cast<std::uint64_t>(lane * kReactions + reaction) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return std::round(100 * std::exp2(static_cast<double>(bits >> 11) * 0x1p-52 - 1)) / 100;
}

}  // namespace pollu

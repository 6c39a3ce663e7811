// The tables of a mechanism's header, in its format 1. Users keep such headers, so these layouts do not
// change. Units are kmol, m, s and K, and energies are divided by the gas constant.
#pragma once

#include <lanewise/detail/portable.hpp>

namespace lanewise::chemistry::tables {

using Number = unsigned short;

struct Sizes {
  int species, reactions;
  int ranges;    ///< Of temperature. A species that has fewer repeats its last.
  int partials;  ///< Derivatives of one reaction's rate by one concentration.
  int entries;   ///< Of the derivatives of the species' production by the concentrations.
  int threads;   ///< That the sums are shared among.
  int production_terms, entry_terms;  ///< For each thread.
  unsigned kinds;                     ///< A bit for each Kind that occurs.
  bool has_nasa9, has_power_laws;
};

struct alignas(16) Weight {
  double molar_mass, reciprocal;
};

/// NASA's nine coefficients. The last includes the reference pressure, so that it gives concentrations.
struct alignas(16) Range {
  double from;  ///< The least temperature that it is used for.
  double a[9];
};

/// factor * T^power * exp(-activation / T)
struct Arrhenius {
  double power, activation, factor;
};

enum class Kind : unsigned char { elementary, three_body, lindemann, troe, sri, plog, chebyshev };

/// The reactions are sorted by kind, so that the threads of a warp take the same branch.
struct alignas(16) Reaction {
  Arrhenius rate;     ///< Its factor scales a PLOG or Chebyshev rate.
  int first_partial;  ///< Those by the reactants come first, then those by the products, then the colliders'.
  Number number;      ///< In the mechanism's own order.
  Number detail;      ///< In the table for its kind.
  /// Three reactants and three products, where the number of species means none. A power law has only that.
  Number species[6];
  Number power_law;  ///< One more than its place in that table, or 0.
  Kind kind;
  bool is_reversible;
};

/// Runs of the table of factors, for orders that three whole molecules cannot express.
struct PowerLaw {
  int reactants, products, end;
};

struct Factor {
  double order;
  int species;
};

/// For three-body and falloff reactions.
struct alignas(16) Collision {
  double usual_efficiency;
  int first_collider, last_collider;
  Arrhenius reduced_pressure;  ///< For a unit concentration of the third body.
  bool is_activated;           ///< The reaction's own rate is then the limit at low pressure.
  /// Troe: A, 1/T3, 1/T1, T2, and 1 if there is a T2. SRI: a, b, 1/c, d and e.
  double blending[5];
};

struct alignas(16) Collider {
  double extra_efficiency;
  int species;
};

struct Run {
  int begin, end;
};

/// One pressure of a PLOG reaction. Its weight falls to zero at the pressures beside it.
struct Level {
  double below, log_pressure, above;
  double rise, fall;  ///< Of that weight, or zero at an end.
  Run terms;          ///< Of the table of Arrhenius terms.
};

/// The logarithm of the rate, as a series in (1/T - centre) * scale and likewise in log P.
struct Chebyshev {
  double centre[2], scale[2];
  int temperatures, pressures, first_coefficient;
};

/// Sums are sorted by their results and cut into one run for each thread. The runs are interleaved.
template <class Coefficient, class Place>
struct alignas(2 * sizeof(Coefficient)) Term {
  Coefficient coefficient;
  Place source;
  Place result;  ///< One more than the place of the sum that this term ends, or 0.
};

/// The first sum that a thread ends also needs what the threads from `first` on had left over.
struct Seam {
  int result, first;
};

}  // namespace lanewise::chemistry::tables

// An ideal gas at one state: its thermodynamics, and the rate of each reaction.
#pragma once

#include <lanewise/chemistry/detail/rates.hpp>

namespace lanewise::chemistry::detail {

template <class V>
struct alignas(2 * sizeof(V)) Activity {
  V concentration;
  V gibbs;  ///< A reaction's sum of these is the logarithm of its inverse equilibrium constant.
};

/// What a team shares while it finds a slope. The entry after the last species stands for none.
template <class M, class V>
struct MixtureStorage {
  static constexpr int kSpecies = M::sizes.species;
  Activity<V> activity[kSpecies + 1];
  V energy[kSpecies + 1];  ///< Internal, of a kmol.
  V progress[M::sizes.reactions];
  V production[kSpecies];
  V carries[M::sizes.threads];
};

/// Of a kmol, at constant pressure.
template <class V>
struct Thermodynamics {
  V capacity, capacity_by_temperature, enthalpy, entropy;
};

template <class M, class V>
LANEWISE_PORTABLE Thermodynamics<V> thermodynamics(int species, const Conditions<V>& at) {
  constexpr int kRanges = M::sizes.ranges;
  const V& t = at.temperature;
  [[maybe_unused]] tables::Range own;
  if constexpr (kTablesAreFar<M>) {
    int passed = 0;
    for (int r = 1; r < kRanges; ++r) passed = t >= M::range(species * kRanges + r).from ? r : passed;
    own = whole<M>(M::range(species * kRanges + passed));
  }
  const auto a = [&](int k) LANEWISE_INLINED -> V {
    if constexpr (kTablesAreFar<M>) return own.a[k];
    V chosen = M::range(species * kRanges).a[k];
    unrolled(Range<1, kRanges>{}, [&](int r) LANEWISE_INLINED {
      const tables::Range& range = M::range(species * kRanges + r);
      chosen = math::select(t >= range.from, V(range.a[k]), chosen);
    });
    return chosen;
  };
  const V a2 = a(2);
  const V a3 = a(3) * t;
  const V a4 = a(4) * (t * t);
  const V a5 = a(5) * (t * t * t);
  const V a6 = a(6) * (t * t * (t * t));
  Thermodynamics<V> found{a2 + a3 + a4 + a5 + a6, (a3 + 2 * a4 + 3 * a5 + 4 * a6) * at.per_temperature,
                          a(7) + t * (a2 + a3 * 0.5 + a4 * (1.0 / 3) + a5 * 0.25 + a6 * 0.2),
                          a(8) + a2 * at.log_temperature + a3 + a4 * 0.5 + a5 * (1.0 / 3) + a6 * 0.25};
  if constexpr (M::sizes.has_nasa9) {
    const V a0 = a(0) * (at.per_temperature * at.per_temperature);
    const V a1 = a(1) * at.per_temperature;
    found.capacity += a0 + a1;
    found.capacity_by_temperature -= (2 * a0 + a1) * at.per_temperature;
    found.enthalpy += t * (a1 * at.log_temperature - a0);
    found.entropy -= a0 * 0.5 + a1;
  }
  return found;
}

/// The net rate of one reaction, and its derivatives.
template <class V>
struct Progress {
  V rate;
  V by_temperature;    ///< At constant concentrations.
  V by_concentration;  ///< Of the whole mixture, as the third body or the pressure sees it.
  V by_scale;          ///< By the logarithm of a factor on each concentration that it names.
};

/// A product of concentrations, with the sums over its factors that go with it.
template <class V>
struct Side {
  V product = 1, gibbs = 0, energy = 0;
  double order = 0;
};

template <class M, class V>
class Mixture {
  static constexpr int kNone = M::sizes.species;
  using Kind = tables::Kind;

 public:
  LANEWISE_PORTABLE Mixture(const Conditions<V>& at, const MixtureStorage<M, V>& storage)
      : at_(at), s_(storage) {}

  /// `partials` gets the derivatives by the concentrations that the reaction names, unless it is null.
  template <class Partials>
  LANEWISE_PORTABLE Progress<V> progress(const tables::Reaction& reaction, const V& multiplier,
                                         [[maybe_unused]] Partials partials) const {
    constexpr bool kDifferentiates = kSame<Partials, V*>;
    const Rate<V> rate = rate_of(reaction);
    const Side<V> reactants = side<0>(reaction);
    // The tables of a team are not folded, and a warp seldom has only reactions that could skip this.
    const bool is_constant = kIsUnrolled<M> && reaction.kind <= Kind::three_body &&
                             reaction.rate.power == 0 && reaction.rate.activation == 0;
    const V forward = is_constant ? multiplier : multiplier * exponential(rate.exponent);
    V net = forward * reactants.product;
    V scaled = reactants.order * net;
    V by_temperature = 0;
    [[maybe_unused]] int place = reaction.first_partial;
    if constexpr (kDifferentiates) differentiate<0>(reaction, rate.factor * forward, partials, place);
    if (reaction.is_reversible) {
      const Side<V> products = side<1>(reaction);
      const V reverse = multiplier * exponential<V>(rate.exponent + (products.gibbs - reactants.gibbs));
      const V back = reverse * products.product;
      net -= back;
      scaled -= products.order * back;
      by_temperature =
          back * (products.energy - reactants.energy) * (at_.per_temperature * at_.per_temperature);
      if constexpr (kDifferentiates) differentiate<1>(reaction, -rate.factor * reverse, partials, place);
    }
    scaled *= rate.factor;
    if constexpr (kDifferentiates) {
      if (collides(reaction)) {
        each_collider(M::collision(reaction.detail), [&](const auto& collider) LANEWISE_INLINED {
          const V partial = collider.row.extra_efficiency * (rate.by_third_body * net);
          partials[place++] = partial;
          scaled += partial * collider.value;
        });
      }
    }
    return {rate.factor * net, rate.factor * (net * rate.log_by_temperature + by_temperature),
            rate.by_concentration * net, scaled};
  }

 private:
  LANEWISE_PORTABLE static bool collides(const tables::Reaction& reaction) {
    return reaction.kind >= Kind::three_body && reaction.kind <= Kind::sri;
  }

  /// Each comes with its concentration.
  template <class Step>
  LANEWISE_PORTABLE void each_collider(const tables::Collision& collision, const Step& step) const {
    const auto read = [&](int k) LANEWISE_INLINED {
      const tables::Collider collider = whole<M>(M::collider(k));
      return Fetched<tables::Collider, V>{collider, s_.activity[collider.species].concentration};
    };
    between<M, 4>(collision.first_collider, collision.last_collider, read, step);
  }

  [[nodiscard]] LANEWISE_PORTABLE Rate<V> rate_of(const tables::Reaction& reaction) const {
    if (is<M>(reaction.kind, Kind::plog)) return plog<M>(M::plog(reaction.detail), reaction.rate.factor, at_);
    if (is<M>(reaction.kind, Kind::chebyshev))
      return chebyshev<M>(M::chebyshev(reaction.detail), reaction.rate.factor, at_);
    const Rate<V> own = arrhenius(reaction.rate, at_);
    if (!collides(reaction)) return own;
    const tables::Collision& collision = whole<M>(M::collision(reaction.detail));
    V third_body = collision.usual_efficiency * at_.concentration;
    each_collider(collision, [&](const auto& collider) LANEWISE_INLINED {
      third_body += collider.row.extra_efficiency * collider.value;
    });
    if (reaction.kind != Kind::three_body) return falloff<M>(reaction.kind, collision, own, third_body, at_);
    return {own.factor * third_body, own.exponent, own.log_by_temperature, own.factor,
            own.factor * collision.usual_efficiency};
  }

  template <int Which>
  LANEWISE_PORTABLE static tables::Run factors_of(const tables::Reaction& reaction) {
    const tables::PowerLaw& law = M::power_law(reaction.power_law - 1);
    return Which == 0 ? tables::Run{law.reactants, law.products} : tables::Run{law.products, law.end};
  }

  /// As in Cantera, a species that is absent gives no rate, whatever its order.
  [[nodiscard]] LANEWISE_PORTABLE V power(const tables::Factor& factor, int less = 0) const {
    const V& base = s_.activity[factor.species].concentration;
    if (factor.order == 1) return less == 0 ? base : V(1);
    constexpr double kAbsent = 1e-100;  // Below it, the derivative of a negative power could overflow.
    return math::select(base > kAbsent, math::pow(at_least(base, kAbsent), V(factor.order - less)), V(0));
  }

  /// Side 0 is the reactants.
  template <int Which>
  [[nodiscard]] LANEWISE_PORTABLE Side<V> side(const tables::Reaction& reaction) const {
    Side<V> found{1, -0.0, -0.0};
    if (M::sizes.has_power_laws && reaction.power_law != 0) {
      const tables::Run run = factors_of<Which>(reaction);
      between<M>(run.begin, run.end, [&](int k) LANEWISE_INLINED {
        const tables::Factor& factor = M::factor(k);
        found = {found.product * power(factor),
                 found.gibbs + factor.order * s_.activity[factor.species].gibbs,
                 found.energy + factor.order * s_.energy[factor.species], found.order + factor.order};
      });
      return found;
    }
    int molecules = 0;
    unrolled(Range<0, 3>{}, [&](int k) LANEWISE_INLINED {
      const int species = reaction.species[3 * Which + k];
      if (k == 2 && species == kNone) return;
      const Activity<V> activity = s_.activity[species];
      found = {found.product * activity.concentration, found.gibbs + activity.gibbs,
               found.energy + s_.energy[species]};
      molecules += species == kNone ? 0 : 1;
    });
    found.order = molecules;
    return found;
  }

  /// Appends the derivative of `constant` times a side's product by each of its factors.
  template <int Which>
  LANEWISE_PORTABLE void differentiate(const tables::Reaction& reaction, const V& constant, V* partials,
                                       int& place) const {
    if (M::sizes.has_power_laws && reaction.power_law != 0) {
      const tables::Run run = factors_of<Which>(reaction);
      between<M>(run.begin, run.end, [&](int k) LANEWISE_INLINED {
        V partial = constant * M::factor(k).order;
        between<M>(run.begin, run.end, [&](int other) LANEWISE_INLINED {
          partial *= power(M::factor(other), other == k ? 1 : 0);
        });
        partials[place++] = partial;
      });
      return;
    }
    const auto at = [&](int k) LANEWISE_INLINED { return reaction.species[3 * Which + k % 3]; };
    const V c[] = {s_.activity[at(0)].concentration, s_.activity[at(1)].concentration,
                   s_.activity[at(2)].concentration};
    unrolled(Range<0, 3>{}, [&](int k) LANEWISE_INLINED {
      if (at(k) != kNone) partials[place++] = constant * c[(k + 1) % 3] * c[(k + 2) % 3];
    });
  }

  const Conditions<V>& at_;
  const MixtureStorage<M, V>& s_;
};

}  // namespace lanewise::chemistry::detail

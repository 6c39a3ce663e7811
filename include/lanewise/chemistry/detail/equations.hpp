// An adiabatic reactor's slope and exact Jacobian, for one thread, a pack or a team.
//
// The state is T and the mass fractions Y. With n = Y / W and s as the sum of n, the concentrations are rho
// n, and
//   dn/dt = production / rho,    dT/dt = -sum(e dn/dt) / sum(c n),
// where e and c are the enthalpies and their capacities, or at constant volume the internal energies and
// theirs. The density, the pressure and the third bodies tie every rate to every species, but only through s.
// So the Jacobian is kept as a sparse matrix with a border for T and one for s.
#pragma once

#include <lanewise/chemistry/detail/mixture.hpp>
#include <lanewise/chemistry/setup.hpp>

namespace lanewise::chemistry::detail {

/// The derivatives of dn/dt and of dT/dt. Those by n are at constant s.
template <class M, class V>
struct Derivatives {
  static constexpr int kSpecies = M::sizes.species, kReactions = M::sizes.reactions;
  static constexpr int kEntries = M::sizes.entries;

  V partials[M::sizes.partials];
  /// By n, in compressed columns that end in a zero. Until then it holds two numbers for each reaction.
  V entries[kEntries + 1 > 2 * kReactions ? kEntries + 1 : 2 * kReactions];
  V by_temperature[kSpecies], by_moles[kSpecies];
  V heating_by_species[kSpecies];
};

template <class V>
struct HeatingDerivatives {
  V by_temperature, by_moles;
};

/// All threads of the team make the same calls. `P` is anything that gives a lane's parameters by index.
template <class M, Setup S, class V, Team Threads, class P>
class Equations {
  static_assert(M::format == 1, "This mechanism's header was written by a later Lanewise");
  static_assert(kSame<ScalarOf<V>, double>, "A reactor works in double, since its rates overflow a float");
  static constexpr int kSpecies = M::sizes.species, kReactions = M::sizes.reactions;
  static constexpr bool kIsobaric = S.constant == Constant::pressure;
  using Places = Parameters<M, S>;

 public:
  LANEWISE_PORTABLE Equations(const Threads& team, const V* y, const P& p, MixtureStorage<M, V>& storage)
      : team_(team), y_(y), p_(p), s_(storage) {
    const V t = y[0];
    at_.temperature = t;
    at_.per_temperature = 1 / t;
    at_.log_temperature = math::log(t);
    each_species([&](int k) LANEWISE_INLINED {
      const Thermodynamics<V> thermo = thermodynamics<M>(k, at_);
      s_.activity[k].gibbs = thermo.enthalpy * at_.per_temperature - thermo.entropy + at_.log_temperature;
      s_.energy[k] = thermo.enthalpy - t;
      moles_ += moles(k);
      capacity_ += moles(k) * own_capacity(thermo);
    });
    moles_ = sum(team, moles_);
    capacity_ = sum(team, capacity_);

    // The bounds on T keep every exponent in range.
    const V held = math::select(p[0] > 0 && moles_ > 0 && t >= 1 && t <= 1e6, p[0], nan_in_lanes<V>());
    at_.concentration = kIsobaric ? held * at_.per_temperature * (1 / kGasConstant) : held * moles_;
    at_.log_pressure = math::log(kIsobaric ? held : at_.concentration * t * kGasConstant);
    const V density = kIsobaric ? at_.concentration / moles_ : held;
    volume_ = 1 / density;
    each_species([&](int k) LANEWISE_INLINED { s_.activity[k].concentration = density * moles(k); });
    if (team.rank() == 0) {
      s_.activity[kSpecies] = {1, -0.0};
      s_.energy[kSpecies] = -0.0;
    }
    team.sync();
  }

  LANEWISE_PORTABLE void slope(V* f) const {
    each_reaction(nullptr,
                  [&](int r, const Progress<V>& found) LANEWISE_INLINED { s_.progress[r] = found.rate; });
    add_to_species(s_.progress, s_.production);
    V heat = -0.0;
    each_species([&](int k) LANEWISE_INLINED {
      heat += energy(k) * s_.production[k];
      f[1 + k] = with_source(1 + k, M::weight(k).molar_mass * volume_ * s_.production[k]);
    });
    heat = sum(team_, heat);
    if (team_.rank() == 0) f[0] = with_source(0, -heat * volume_ / capacity_);
  }

  LANEWISE_PORTABLE HeatingDerivatives<V> differentiate(Derivatives<M, V>& d) const {
    const V per_moles = 1 / moles_;
    each_reaction(&d.partials[0], [&](int r, const Progress<V>& found) LANEWISE_INLINED {
      s_.progress[r] = found.rate;
      // At constant pressure, heat and further moles both thin the gas.
      const V by_density = found.by_scale - found.rate;
      const V thinning = (by_density + at_.concentration * found.by_concentration) * at_.per_temperature;
      d.entries[r] = volume_ * (kIsobaric ? found.by_temperature - thinning : found.by_temperature);
      d.entries[kReactions + r] = kIsobaric ? -by_density * (volume_ * per_moles) : found.by_concentration;
    });
    between<M>(0, 3, [&](int which) LANEWISE_INLINED {
      add_to_species(which == 2 ? s_.progress : d.entries + which * kReactions, which == 0 ? d.by_temperature
                                                                                : which == 1 ? d.by_moles
                                                                                             : s_.production);
    });
    add_up<M, M::sizes.entry_terms>(
        team_, [](int k) LANEWISE_INLINED { return M::entry_term(k); },
        [](int k) { return M::entry_seam(k); }, d.partials, d.entries, s_.carries);
    if (team_.rank() == 0) d.entries[M::sizes.entries] = 0;
    const HeatingDerivatives<V> found = differentiate_heating(d);
    team_.sync();
    return found;
  }

 private:
  template <class Step>
  LANEWISE_INLINED LANEWISE_PORTABLE void each_species(const Step& step) const {
    each<M, kSpecies>(team_, step);
  }

  template <class Partials, class Keep>
  LANEWISE_INLINED LANEWISE_PORTABLE void each_reaction(Partials partials, const Keep& keep) const {
    const Mixture<M, V> mixture(at_, s_);
    const auto row_at = [](int r) LANEWISE_INLINED -> const tables::Reaction& { return M::reaction(r); };
    each_row<M, kReactions>(team_, row_at, [&](int r, const tables::Reaction reaction) LANEWISE_INLINED {
      keep(r, mixture.progress(reaction, S.multipliers ? p_[Places::multipliers_at + reaction.number] : V(1),
                               partials));
    });
    team_.sync();
  }

  LANEWISE_INLINED LANEWISE_PORTABLE void add_to_species(const V* of_reactions, V* of_species) const {
    add_up<M, M::sizes.production_terms>(
        team_, [](int k) LANEWISE_INLINED { return M::production_term(k); },
        [](int k) { return M::production_seam(k); }, of_reactions, of_species, s_.carries);
  }

  LANEWISE_PORTABLE HeatingDerivatives<V> differentiate_heating(Derivatives<M, V>& d) const {
    V heat = 0;
    V by_temperature = 0;
    V by_moles = 0;
    V capacity_by_temperature = 0;
    each_species([&](int k) LANEWISE_INLINED {
      const Thermodynamics<V> thermo = thermodynamics<M>(k, at_);
      heat += energy(k) * s_.production[k];
      by_temperature += energy(k) * d.by_temperature[k] + own_capacity(thermo) * volume_ * s_.production[k];
      by_moles += energy(k) * d.by_moles[k];
      capacity_by_temperature += moles(k) * thermo.capacity_by_temperature;
      d.heating_by_species[k] = own_capacity(thermo);
    });
    const V per_capacity = -1 / capacity_;
    const V heating = sum(team_, heat) * volume_ * per_capacity;
    each_species([&](int j) LANEWISE_INLINED {
      V total = heating * d.heating_by_species[j];
      between<M, 4>(
          M::column_start(j), M::column_start(j + 1),
          [&](int entry)
              LANEWISE_INLINED { return Fetched<V, V>{energy(M::entry_row(entry)), d.entries[entry]}; },
          [&](const auto& found) LANEWISE_INLINED { total += found.row * found.value; });
      d.heating_by_species[j] = total * per_capacity;
    });
    return {sum(team_, by_temperature + heating * capacity_by_temperature) * per_capacity,
            sum(team_, by_moles) * per_capacity};
  }

  [[nodiscard]] LANEWISE_PORTABLE V moles(int k) const { return y_[1 + k] * M::weight(k).reciprocal; }

  [[nodiscard]] LANEWISE_PORTABLE V energy(int k) const {
    return kIsobaric ? s_.energy[k] + at_.temperature : s_.energy[k];
  }

  LANEWISE_PORTABLE static V own_capacity(const Thermodynamics<V>& thermo) {
    return kIsobaric ? thermo.capacity : thermo.capacity - 1;
  }

  [[nodiscard]] LANEWISE_PORTABLE V with_source(int state, const V& slope) const {
    return S.sources ? slope + p_[Places::sources_at + state] : slope;
  }

  const Threads& team_;
  const V* y_;
  P p_;
  MixtureStorage<M, V>& s_;
  Conditions<V> at_;
  V moles_ = -0.0, capacity_ = -0.0, volume_;  ///< Of a kg.
};

}  // namespace lanewise::chemistry::detail

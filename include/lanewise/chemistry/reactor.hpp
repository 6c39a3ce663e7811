#pragma once

#include <lanewise/chemistry/detail/equations.hpp>
#include <lanewise/kernel/pattern.hpp>
#include <lanewise/ode/event.hpp>

namespace lanewise::chemistry {

namespace detail {

template <bool Ends>
struct Ignition {};

template <>
struct Ignition<true> {
  static constexpr ode::Event events[] = {{.direction = ode::Direction::rising, .terminal = true}};

  template <class V>
  LANEWISE_PORTABLE static void event_values(V /*t*/, const V* y, const V* p, V* g) {
    g[0] = y[0] - p[1];
  }
};

}  // namespace detail

/// An adiabatic ideal gas, as a model for ode::Integrator. Its state is the temperature in K, and then the
/// mass fractions. `Parameters` says what else a lane gives.
template <class Mechanism, Setup S = Setup{}>
struct Reactor : Parameters<Mechanism, S>, detail::Ignition<S.ignition> {
  static constexpr int states = 1 + Mechanism::sizes.species;
  static_assert(states <= 128, "A Reactor takes up to 127 species. Beyond, use chemistry::staged_reactor");

  static constexpr bool autonomous = true;

  /// A species that reacts depends on all others, through the density.
  static constexpr auto pattern = [] {
    kernel::Pattern<states> made;
    for (int i = 0; i < states; ++i) {
      for (int j = 0; j < states && (i == 0 || Mechanism::reacts[i - 1]); ++j) made.add(i, j);
    }
    return made;
  }();

  /// V is double, or a pack of it.
  template <class V>
  LANEWISE_PORTABLE static void slope(V /*t*/, const V* y, const V* p, V* f) {
    detail::MixtureStorage<Alone, V> storage;
    detail::Equations<Alone, S, V, detail::OneThread, const V*>({}, y, p, storage).slope(f);
  }

  template <class V, class Matrix>
  LANEWISE_PORTABLE static void jacobian(V /*t*/, const V* y, const V* p, Matrix& matrix) {
    detail::MixtureStorage<Alone, V> storage;
    detail::Derivatives<Alone, V> derivatives;
    differentiate(detail::OneThread{}, y, p, matrix, storage, derivatives);
  }

  // The rest is for the integrator alone.
  static constexpr bool built_in = true;
  static constexpr int team_threads = Mechanism::sizes.threads;
  template <class V>
  using SlopeStorage = detail::MixtureStorage<Mechanism, V>;
  template <class V>
  using JacobianStorage = detail::Derivatives<Mechanism, V>;

  template <class Threads, class V>
  LANEWISE_PORTABLE static void team_slope(const Threads& team, V /*t*/, const V* y, const V* p, V* f,
                                           SlopeStorage<V>& storage) {
    detail::Equations<Mechanism, S, V, Threads, const V*>(team, y, p, storage).slope(f);
  }

  template <class Threads, class V, class Matrix>
  LANEWISE_PORTABLE static void team_jacobian(const Threads& team, V /*t*/, const V* y, const V* p,
                                              Matrix& matrix, SlopeStorage<V>& storage,
                                              JacobianStorage<V>& d) {
    differentiate(team, y, p, matrix, storage, d);
  }

 private:
  using Alone = detail::Alone<Mechanism>;

  template <class M, class Threads, class V, class Matrix>
  LANEWISE_PORTABLE static void differentiate(const Threads& team, const V* y, const V* p, Matrix& matrix,
                                              detail::MixtureStorage<M, V>& storage,
                                              detail::Derivatives<M, V>& d) {
    constexpr int kSpecies = M::sizes.species;
    const auto heating = detail::Equations<M, S, V, Threads, const V*>(team, y, p, storage).differentiate(d);
    if (team.rank() == 0) matrix(0, 0) = heating.by_temperature;
    detail::each<M, kSpecies>(team, [&](int k) LANEWISE_INLINED {
      matrix(1 + k, 0) = M::weight(k).molar_mass * d.by_temperature[k];
      matrix(0, 1 + k) = M::weight(k).reciprocal * (d.heating_by_species[k] + heating.by_moles);
    });
    detail::each<M, kSpecies * kSpecies>(team, [&](int k) LANEWISE_INLINED {
      const int i = k % kSpecies;
      const int j = k / kSpecies;
      matrix(1 + i, 1 + j) =
          M::weight(i).molar_mass * M::weight(j).reciprocal * (d.entries[M::entry_at(k)] + d.by_moles[i]);
    });
  }
};

}  // namespace lanewise::chemistry

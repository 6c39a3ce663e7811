// A reactor of any size, with a sparse Jacobian.
//
// One more state, z, follows the species. Its slope is that of s, and no slope reads it. Its column in the
// Jacobian holds the derivatives by s. Every stage of a Rosenbrock method then changes z just as it does s,
// so the steps are those that the dense Jacobian would give, whatever z starts at.
#pragma once

#include <lanewise/batch.hpp>
#include <lanewise/chemistry/detail/equations.hpp>

#ifdef __CUDACC__
#include <lanewise/kernel/detail/warp.cuh>
#endif

namespace lanewise::chemistry::detail {

enum class Result { slope, jacobian, event_values };

template <class M, Setup S>
struct Bordered {
  static constexpr int kSpecies = M::sizes.species;
  static constexpr int kStates = kSpecies + 2;
  static constexpr int kThreads = M::sizes.threads < kWarp ? kWarp : M::sizes.threads;

  struct Storage {
    MixtureStorage<M, double> mixture;
    Derivatives<M, double> derivatives;
  };
  using Given = Batch<const double>::Lane;

  /// In compressed columns. A species' column has the row of T, its rows in the mechanism, and that of z.
  LANEWISE_PORTABLE static int column_start(int species) {
    return kStates + M::column_start(species) + 2 * species;
  }

  template <Result R, class Threads>
  LANEWISE_PORTABLE static void evaluate(const Threads& team, const double* y, const Given& p, double* out,
                                         Storage& storage) {
    if constexpr (R == Result::event_values) {
      if (team.rank() == 0) out[0] = y[0] - p[Parameters<M, S>::ignition_at];
    } else if constexpr (R == Result::slope) {
      Equations<M, S, double, Threads, Given>(team, y, p, storage.mixture).slope(out);
      double moles = 0;
      each<M, kSpecies>(team, [&](int k) { moles += out[1 + k] * M::weight(k).reciprocal; });
      moles = sum(team, moles);
      if (team.rank() == 0) out[kStates - 1] = moles;
    } else {
      const auto heating = Equations<M, S, double, Threads, Given>(team, y, p, storage.mixture)
                               .differentiate(storage.derivatives);
      write_border(team, heating.by_temperature, storage.derivatives.by_temperature, out);
      write_border(team, heating.by_moles, storage.derivatives.by_moles, out + column_start(kSpecies));
      each<M, kSpecies>(team, [&](int j) { write_species(j, storage.derivatives, out + column_start(j)); });
    }
  }

#ifdef __CUDACC__
  // Mapping: a block per point. A mechanism that was tabled for one thread leaves the others idle.
  // Layout:  each point's Storage is in global memory, since a large mechanism's outgrows shared memory.
  // Limit:   the latency of the gathers from the L2 cache.
  template <Result R>
  __device__ __forceinline__ static void by_block(const double* y, const Given& p, double* out,
                                                  Storage& storage) {
    if constexpr (M::sizes.threads == 1) {
      if (threadIdx.x == 0) evaluate<R>(OneThread{}, y, p, out, storage);
    } else {
      __shared__ double of_warps[kThreads / kWarp];
      evaluate<R>(cuda::BlockTeam<kThreads>{of_warps}, y, p, out, storage);
    }
  }
#endif

 private:
  LANEWISE_PORTABLE static void write_border(const Team auto& team, double of_heating,
                                             const double* of_species, double* column) {
    double total = 0;
    each<M, kSpecies>(team, [&](int k) {
      column[1 + k] = M::weight(k).molar_mass * of_species[k];
      total += of_species[k];
    });
    total = sum(team, total);
    if (team.rank() != 0) return;
    column[0] = of_heating;
    column[kStates - 1] = total;
  }

  LANEWISE_PORTABLE static void write_species(int j, const Derivatives<M, double>& d, double* column) {
    const double per_mass = M::weight(j).reciprocal;
    *column++ = per_mass * d.heating_by_species[j];
    double total = 0;
    for (int entry = M::column_start(j); entry < M::column_start(j + 1); ++entry) {
      *column++ = M::weight(M::entry_row(entry)).molar_mass * per_mass * d.entries[entry];
      total += d.entries[entry];
    }
    *column = per_mass * total;
  }
};

}  // namespace lanewise::chemistry::detail

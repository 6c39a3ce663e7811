// The eigendecomposition that takes over when a library's is wrong: slow, but safe on any spectrum.
//
// Adding a multiple of the identity makes the lane positive definite, with a condition number of at most 3
// and the same vectors. Hestenes' one-sided Jacobi method then rotates pairs of its columns until all are
// orthogonal, when they are the eigenvectors. It needs no memory but the result's.
#pragma once

#include "dense/tasks/lanes.hpp"
#include "dense/tasks/teams.hpp"

namespace lanewise::detail::dense {

template <Team Threads, class T>
struct Jacobi {
  using R = RealOf<T>;

  const Threads& team;
  int n;
  T* vectors;
  R* values;

  /// `entry(i, j)` reads the Hermitian matrix, whose squares are in range. Returns whether it converged.
  template <class Entry>
  [[nodiscard]] LANEWISE_PORTABLE bool decompose(const Entry& entry) const {
    constexpr int kMostSweeps = 60;
    const R shift = 2 * norm_bound(entry);
    const R shrink = shift > 0 ? 1 / shift : 1;
    each_entry(team, n, n,
               [&](Index i, Index j) { column(j)[i] = entry(i, j) * shrink + T(i == j ? 1 : 0); });
    team.sync();
    int sweeps = 0;
    while (sweeps < kMostSweeps && sweep()) ++sweeps;
    each(team, 0, n, [&](Index j) { values[j] = normalise(column(j), entry); });
    team.sync();
    sort();
    return sweeps < kMostSweeps;
  }

 private:
  [[nodiscard]] LANEWISE_PORTABLE T* column(Index j) const { return vectors + j * n; }
  LANEWISE_PORTABLE static R square(T value) { return real_part(conjugate(value) * value); }

  /// The smaller of the 1-norm and the Frobenius norm. No eigenvalue is larger.
  template <class Entry>
  [[nodiscard]] LANEWISE_PORTABLE R norm_bound(const Entry& entry) const {
    R largest = 0;
    R squares = 0;
    each(team, 0, n, [&](Index i) {
      R moduli = 0;
      for (int j = 0; j < n; ++j) {
        moduli += sqrt(square(entry(i, j)));
        squares += square(entry(i, j));
      }
      include(largest, moduli);
    });
    largest = greatest(team, largest);
    return fmin(largest, sqrt(sum(team, squares)));
  }

  /// Meets every pair once, as in a round-robin tournament, with a thread for each. Says if any was rotated.
  [[nodiscard]] LANEWISE_PORTABLE bool sweep() const {
    const int rounds = round_up(n, 2) - 1;
    int rotated = 0;
    for (int round = 0; round < rounds; ++round) {
      each(team, 0, rounds / 2 + 1, [&](Index k) {
        const Index p = (round + k) % rounds;
        const Index q = k == 0 ? rounds : (round + rounds - k) % rounds;
        if (q < n && rotate(column(p), column(q))) rotated = 1;
      });
      team.sync();
    }
    return greatest(team, rotated) != 0;
  }

  LANEWISE_PORTABLE bool rotate(T* __restrict__ p, T* __restrict__ q) const {
    R pp = 0;
    R qq = 0;
    T pq = 0;
    for (int i = 0; i < n; ++i) {
      pp += square(p[i]);
      qq += square(q[i]);
      pq += conjugate(p[i]) * q[i];
    }
    const R coupling = sqrt(square(pq));
    if (coupling <= kEpsilon<R> / 2 * sqrt((n + 4) * pp * qq)) return false;
    const R cotangent = (qq - pp) / (2 * coupling);  // Of twice the angle.
    const R tangent = (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
    const R cosine = 1 / sqrt(1 + tangent * tangent);
    const T sine = pq * (cosine * tangent / coupling);
    for (int i = 0; i < n; ++i) {
      const T old_p = p[i];
      p[i] = old_p * cosine - conjugate(sine) * q[i];
      q[i] = sine * old_p + q[i] * cosine;
    }
    return true;
  }

  /// Returns the vector's Rayleigh quotient, which has not gathered the rotations' errors as its length has.
  template <class Entry>
  LANEWISE_PORTABLE R normalise(T* vector, const Entry& entry) const {
    R squares = 0;
    for (int i = 0; i < n; ++i) squares += square(vector[i]);
    const R scale = 1 / sqrt(squares);
    for (int i = 0; i < n; ++i) vector[i] = vector[i] * scale;
    R quotient = 0;
    for (int i = 0; i < n; ++i) {
      T product = 0;
      for (int k = 0; k < n; ++k) product += entry(i, k) * vector[k];
      quotient += real_part(conjugate(vector[i]) * product);
    }
    return quotient;
  }

  LANEWISE_PORTABLE void sort() const {
    const auto exchange = [](auto& a, auto& b) {
      const auto old_a = a;
      a = b;
      b = old_a;
    };
    for (int j = 0; j < n; ++j) {
      int smallest = j;
      for (int k = j + 1; k < n; ++k) smallest = values[k] < values[smallest] ? k : smallest;
      team.sync();
      if (team.rank() == 0) exchange(values[j], values[smallest]);
      each(team, 0, n, [&](Index i) { exchange(column(j)[i], column(smallest)[i]); });
      team.sync();
    }
  }
};

}  // namespace lanewise::detail::dense

// The eigendecomposition of a lane that is on chip: Householder's reduction to a real tridiagonal matrix, and
// then implicit QL sweeps with Wilkinson's shift (Golub and Van Loan, section 8.3). The vectors are a product
// of reflections and rotations, so they are orthogonal to round-off on any spectrum.
#pragma once

#include <lanewise/detail/team.hpp>

#include "dense/tasks/lanes.hpp"

namespace lanewise::detail::dense {

/// Beyond what any Team has, `team` has fetch(value, rank) and any_in_step(condition). Every lane makes the
/// same syncs, so several may share a warp. A lane's entries are `Stride` apart in its storage.
template <Team Threads, class T, int Stride>
class TridiagonalQl {
  using R = RealOf<T>;

 public:
  /// An odd pitch lets the threads take rows or columns without bank conflicts.
  LANEWISE_PORTABLE static constexpr int storage_entries(int n) { return n * (n | 1) + 4 * n; }

  LANEWISE_PORTABLE TridiagonalQl(const Threads& team, int n, T* storage)
      : team_(team), n_(n), storage_(storage) {}

  /// At first the whole matrix, whose largest entry must be near 1. In the end, the vectors are its columns.
  [[nodiscard]] LANEWISE_PORTABLE T& at(int i, int j) const {
    return storage_[(4 * n_ + j * (n_ | 1) + i) * Stride];
  }

  /// Returns whether it converged.
  [[nodiscard]] LANEWISE_PORTABLE bool decompose(bool with_vectors) const {
    for (int k = 0; k + 1 < n_; ++k) reduce_column(k);
    each(0, [&](int k) { value(k) = real_part(at(k, k)); });
    team_.sync();
    if (with_vectors) multiply_reflectors();
    const bool converged = iterate(with_vectors);
    sort();
    return converged;
  }

  [[nodiscard]] LANEWISE_PORTABLE R& value(int column) const { return real_at(0, column); }

  /// The column that has the k-th smallest value.
  [[nodiscard]] LANEWISE_PORTABLE int column_of(int k) const { return static_cast<int>(coupling(k)); }

  /// Shares out the numbers from `begin` to n - 1.
  template <class Step>
  LANEWISE_PORTABLE void each(int begin, const Step& step) const {
    for (int i = begin + team_.rank(); i < n_; i += team_.size()) step(i);
  }

 private:
  /// A smaller sum of squares may have lost digits to underflow. It stands for far less than a rounding
  /// error.
  static constexpr R kLeastSquare = kSmallestPivot<R> / kEpsilon<R>;

  /// The rotations of one sweep mix each column from `first` to `last` - 1 with the next.
  struct Sweep {
    int first = 0, last = 0;
  };

  [[nodiscard]] LANEWISE_PORTABLE T& in_vector(int vector, int k) const {
    return storage_[(4 * k + vector) * Stride];
  }
  [[nodiscard]] LANEWISE_PORTABLE R& real_at(int vector, int k) const {
    return reinterpret_cast<R&>(in_vector(vector, k));
  }
  [[nodiscard]] LANEWISE_PORTABLE R& coupling(int k) const { return real_at(1, k); }
  [[nodiscard]] LANEWISE_PORTABLE T& tau(int k) const { return in_vector(2, k); }
  [[nodiscard]] LANEWISE_PORTABLE T& work(int k) const { return in_vector(3, k); }
  [[nodiscard]] LANEWISE_PORTABLE R& cosine(int k) const { return real_at(2, k); }
  [[nodiscard]] LANEWISE_PORTABLE R& sine(int k) const { return real_at(3, k); }

  LANEWISE_PORTABLE static R square(T x) { return real_part(conjugate(x) * x); }

  /// Reads ahead of its writes, which a compiler would not dare to.
  template <class Read, class Write>
  LANEWISE_PORTABLE static void in_fours(int begin, int end, const Read& read, const Write& write) {
    int k = begin;
    for (; k + 4 <= end; k += 4) {
      const decltype(read(k)) found[] = {read(k), read(k + 1), read(k + 2), read(k + 3)};
      for (int m = 0; m < 4; ++m) write(k + m, found[m]);
    }
    for (; k < end; ++k) write(k, read(k));
  }

  /// Turns column k into the vector v of a reflector I - tau v v', and applies that from both sides.
  LANEWISE_PORTABLE void reduce_column(int k) const {
    const T head = at(k + 1, k);
    R rest = 0;
    each(k + 2, [&](int i) { rest += square(at(i, k)); });
    rest = sum(team_, rest);
    const R squares = rest + square(head);
    const bool reflects = squares >= kLeastSquare && (rest > 0 || square(head - real_part(head)) > 0);
    const R length = !reflects             ? real_part(head)
                     : real_part(head) < 0 ? std::sqrt(squares)
                                           : -std::sqrt(squares);
    const T scale = reflects ? (T(length) - head) * (1 / length) : T(0);
    const T shrink = reflects ? reciprocal_of(head - T(length)) : T(0);
    team_.sync();
    each(k + 1, [&](int i) { at(i, k) = i == k + 1 ? T(1) : at(i, k) * shrink; });
    if (team_.rank() == 0) {
      coupling(k) = length;
      tau(k) = scale;
    }
    team_.sync();

    T overlap = 0;
    each(k + 1, [&](int i) {
      T product = 0;
      for (int j = k + 1; j < n_; ++j) product += at(i, j) * at(j, k);
      work(i) = product = scale * product;
      overlap += conjugate(product) * at(i, k);
    });
    overlap = scale * sum(team_, overlap) * R(0.5);
    each(k + 1, [&](int i) { work(i) -= overlap * at(i, k); });
    team_.sync();
    each(k + 1, [&](int i) {
      const T v = at(i, k);
      const T w = work(i);
      in_fours(
          k + 1, n_, [&](int j) { return at(i, j) - (v * conjugate(work(j)) + w * conjugate(at(j, k))); },
          [&](int j, T entry) { at(i, j) = entry; });
    });
    team_.sync();
  }

  /// From the last to the first, so that the product takes the place of the reflectors that it has used.
  LANEWISE_PORTABLE void multiply_reflectors() const {
    for (int k = n_ - 2;; --k) {
      each(k + 1, [&](int i) { at(i, k + 1) = at(k + 1, i) = T(i == k + 1 ? 1 : 0); });
      team_.sync();
      if (k < 0) return;
      each(k + 1, [&](int j) {
        T product = 0;
        for (int i = k + 1; i < n_; ++i) product += conjugate(at(i, k)) * at(i, j);
        product = tau(k) * product;
        in_fours(
            k + 1, n_, [&](int i) { return at(i, j) - at(i, k) * product; },
            [&](int i, T entry) { at(i, j) = entry; });
      });
      team_.sync();
    }
  }

  /// One thread finds each sweep's rotations, and then all apply them to their rows.
  [[nodiscard]] LANEWISE_PORTABLE bool iterate(bool with_vectors) const {
    constexpr int kMostSweeps = 60;  // For one value, which usually takes two.
    int top = 0;
    int sweeps = 0;
    for (;;) {
      Sweep sweep;
      if (team_.rank() == 0 && sweeps < kMostSweeps) {
        const int bottom = next_block(top, sweeps);
        if (bottom > top) sweep = {chase_bulge(top, bottom), bottom};
      }
      team_.sync();
      if (!team_.any_in_step(sweep.last > 0)) return team_.fetch(sweeps, 0) < kMostSweeps;
      sweep = {team_.fetch(sweep.first, 0), team_.fetch(sweep.last, 0)};
      if (with_vectors && sweep.last > 0) each(0, [&](int i) { rotate_row(i, sweep); });
      team_.sync();
    }
  }

  /// Moves `top` past the values that are found, and returns the last row that is coupled to it. A coupling
  /// is judged by its neighbours, which keeps small values accurate. Where that is slow, the norm is enough.
  LANEWISE_PORTABLE int next_block(int& top, int& sweeps) const {
    constexpr int kPatientSweeps = 10;
    int bottom = top;
    for (; bottom + 1 < n_; ++bottom) {
      const R size = std::fabs(coupling(bottom));
      const R beside =
          std::fabs(value(bottom)) + std::fabs(value(bottom + 1)) + R(sweeps < kPatientSweeps ? 0 : 1);
      if (size > kEpsilon<R> / 4 * beside && size * size > kLeastSquare) continue;
      if (bottom > top) break;
      ++top;
      sweeps = 0;
    }
    ++sweeps;
    if (bottom == top) sweeps = 0;
    return bottom;
  }

  /// Goes up from the bottom, and returns the last row that it rotated. That is the top, unless the block
  /// splits.
  [[nodiscard]] LANEWISE_PORTABLE int chase_bulge(int top, int bottom) const {
    const R half_gap = (value(top + 1) - value(top)) / 2;
    const R link = coupling(top) * coupling(top);
    R below = value(bottom);
    R kept = below - value(top) +
             link / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + link), half_gap));
    R c = 1;
    R s = 1;
    R moved = 0;
    int k = bottom;
    R next_coupling = coupling(k - 1);
    for (; k > top; --k) {
      const R above = value(k - 1);
      const R bulge = s * next_coupling;
      const R turned = c * next_coupling;
      next_coupling = coupling(k > 1 ? k - 2 : 0);
      const R squares = bulge * bulge + kept * kept;
      if (squares < kLeastSquare) {
        coupling(k - 1) = turned;
        break;
      }
      const R shrink = reciprocal_root(squares);
      coupling(k) = squares * shrink;
      cosine(k - 1) = c = kept * shrink;
      sine(k - 1) = s = bulge * shrink;
      const R diagonal = below - moved;
      const R mixed = (above - diagonal) * s + 2 * c * turned;
      moved = s * mixed;
      value(k) = diagonal + moved;
      kept = c * mixed - turned;
      below = above;
    }
    value(k) = below - moved;
    coupling(k) = k == top ? kept : 0;
    coupling(bottom) = 0;
    return k;
  }

  LANEWISE_PORTABLE void rotate_row(int i, Sweep sweep) const {
    struct Rotation {
      T entry;
      R c, s;
    };
    const auto column = [&](int step) { return sweep.last - 1 - step; };
    T carried = at(i, sweep.last);
    in_fours(
        0, sweep.last - sweep.first,
        [&](int step) { return Rotation{at(i, column(step)), cosine(column(step)), sine(column(step))}; },
        [&](int step, const Rotation& by) {
          at(i, column(step) + 1) = by.entry * by.s + carried * by.c;
          carried = by.entry * by.c - carried * by.s;
        });
    at(i, sweep.first) = carried;
  }

  /// Each value counts those before it.
  LANEWISE_PORTABLE void sort() const {
    each(0, [&](int j) {
      const R own = value(j);
      int place = 0;
      for (int k = 0; k < n_; ++k) place += value(k) < own || (value(k) == own && k < j) ? 1 : 0;
      coupling(place) = static_cast<R>(j);
    });
    team_.sync();
  }

  const Threads& team_;
  int n_;
  T* storage_;
};

}  // namespace lanewise::detail::dense

// The eigendecomposition of a lane that is on chip: Householder's reduction to a real tridiagonal matrix, and
// then implicit QL sweeps with Wilkinson's shift (Golub and Van Loan, section 8.3). The vectors are a product
// of reflections and rotations, so they are orthogonal to round-off on any spectrum.
#pragma once

#include <lanewise/detail/team.hpp>

#include "dense/tasks/lanes.hpp"

namespace lanewise::detail::dense {

/// A thread has at most `Rows` rows, and a lane's entries are `Stride` apart in its storage. Lanes that share
/// a warp make the same syncs, for which `team` also has any_in_step(condition).
template <Team Threads, class T, int Rows, int Stride>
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

  /// Rows of the tridiagonal matrix that are coupled to each other, and to no others.
  struct Block {
    int top, bottom;
  };

  [[nodiscard]] LANEWISE_PORTABLE int row(int r) const { return team_.rank() + r * team_.size(); }

  [[nodiscard]] LANEWISE_PORTABLE T& in_vector(int vector, int k) const {
    return storage_[(4 * k + vector) * Stride];
  }
  [[nodiscard]] LANEWISE_PORTABLE R& real_at(int vector, int k) const {
    return reinterpret_cast<R&>(in_vector(vector, k));
  }
  [[nodiscard]] LANEWISE_PORTABLE R& coupling(int k) const { return real_at(1, k); }
  [[nodiscard]] LANEWISE_PORTABLE T& tau(int k) const { return in_vector(2, k); }
  [[nodiscard]] LANEWISE_PORTABLE T& work(int k) const { return in_vector(3, k); }
  [[nodiscard]] LANEWISE_PORTABLE R& next_value(int k) const { return real_at(2, k); }
  [[nodiscard]] LANEWISE_PORTABLE R& next_coupling(int k) const { return real_at(3, k); }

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

  [[nodiscard]] LANEWISE_PORTABLE bool iterate(bool with_vectors) const {
    constexpr int kMostSweeps = 60;  // For one value, which usually takes two.
    constexpr int kPatientSweeps = 10;
    int top = 0;
    for (int sweeps = 0;; ++sweeps) {
      const Block block = first_block(top, sweeps < kPatientSweeps ? 0 : 1);
      if (block.top > top) sweeps = 0;
      top = block.top;
      const bool is_done = top + 1 >= n_;
      const bool goes_on = !is_done && sweeps < kMostSweeps;
      if (!team_.any_in_step(goes_on)) return is_done;

      const int reached = goes_on ? sweep(block, with_vectors) : n_;
      team_.sync();
      each(reached, [&](int k) {
        if (k > block.bottom) return;
        value(k) = next_value(k);
        coupling(k) = k < block.bottom ? next_coupling(k) : 0;
        if (k == reached && k > top) coupling(k - 1) = next_coupling(k - 1);
      });
      team_.sync();
    }
  }

  /// The first from row `from` on. A coupling is judged by the values beside it, which keeps small ones
  /// accurate, and by `norm` once that has proved slow.
  [[nodiscard]] LANEWISE_PORTABLE Block first_block(int from, R norm) const {
    const auto is_coupled = [&](int k) {
      if (k + 1 == n_) return false;
      const R size = std::fabs(coupling(k));
      return size > kEpsilon<R> / 4 * (std::fabs(value(k)) + std::fabs(value(k + 1)) + norm) &&
             size * size > kLeastSquare;
    };
    bool coupled[Rows];
    Block block{n_ - 1, n_ - 1};
    for (int r = Rows - 1; r >= 0; --r) {
      coupled[r] = row(r) >= from && row(r) < n_ && is_coupled(row(r));
      if (coupled[r]) block.top = row(r);
    }
    block.top = least(team_, block.top);
    for (int r = Rows - 1; r >= 0; --r) {
      if (!coupled[r] && row(r) > block.top && row(r) < n_) block.bottom = row(r);
    }
    block.bottom = least(team_, block.bottom);
    return block;
  }

  /// Chases a bulge up from the bottom, and returns the last row that it rotated: the top, unless the block
  /// splits. Every thread finds the same rotations, and applies them to its own rows while it waits for the
  /// next.
  [[nodiscard]] LANEWISE_PORTABLE int sweep(Block block, bool with_vectors) const {
    const auto [top, bottom] = block;
    const bool is_first = team_.rank() == 0;
    const auto own_rows = [&](const auto& step) {
      for (int r = 0; r < Rows; ++r) {
        if (with_vectors && row(r) < n_) step(r);
      }
    };
    const R half_gap = (value(top + 1) - value(top)) / 2;
    const R link = coupling(top) * coupling(top);
    R below = value(bottom);
    R kept = below - value(top) +
             link / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + link), half_gap));
    R bulge = coupling(bottom - 1);
    R turned = bulge;
    R moved = 0;
    T carried[Rows] = {};
    own_rows([&](int r) { carried[r] = at(row(r), bottom); });

    int k = bottom;
    for (R squares = bulge * bulge + kept * kept; k > top && squares >= kLeastSquare; --k) {
      const R above = value(k - 1);
      const R upcoming = coupling(k > 1 ? k - 2 : 0);
      T entries[Rows] = {};
      own_rows([&](int r) { entries[r] = at(row(r), k - 1); });

      const R shrink = reciprocal_root(squares);
      const R c = kept * shrink;
      const R s = bulge * shrink;
      const R diagonal = below - moved;
      const R mixed = (above - diagonal) * s + 2 * turned * c;
      moved = s * mixed;
      if (is_first) {
        next_coupling(k) = squares * shrink;
        next_value(k) = diagonal + moved;
      }
      kept = c * mixed - turned;
      bulge = s * upcoming;
      turned = c * upcoming;
      squares = bulge * bulge + kept * kept;
      below = above;
      own_rows([&](int r) {
        at(row(r), k) = entries[r] * s + carried[r] * c;
        carried[r] = entries[r] * c - carried[r] * s;
      });
    }

    own_rows([&](int r) { at(row(r), k) = carried[r]; });
    if (is_first) {
      next_value(k) = below - moved;
      next_coupling(k) = k == top ? kept : 0;
      if (k > top) next_coupling(k - 1) = turned;
    }
    return k;
  }

  /// Each value counts those before it.
  LANEWISE_PORTABLE void sort() const {
    team_.sync();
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

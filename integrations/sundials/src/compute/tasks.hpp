// Work that knows about lanes. A task is called once for each (lane, entry), in no order, on either device.
// A new one also needs a line at the end of gpu.cu.
#pragma once

#include <cfloat>

#include "compute/formulas.hpp"

namespace lanewise::sundials {

using Input = Batch<const double>;
using Output = Batch<double>;

/// Unlike an Operation, these two allow the layouts to differ.
struct Copy {
  Input from;
  Output to;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const { to(lane, k) = from(lane, k); }
};

struct ScaleAdd {
  double scale;
  Output a;
  Input b;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const {
    a(lane, k) = scale * a(lane, k) + b(lane, k);
  }
};

/// Stands for a matrix whose every entry is 1.
inline constexpr Input kOnes{};

LANEWISE_ANYWHERE inline double entry_of(const Input& values, Index lane, Index k) {
  return values.data ? values(lane, k) : 1;
}

// These two join matrices of different patterns. `found[k]` is the input's entry at the position of the
// output's entry k, or -1.

struct ScaleAddFound {
  double scale;
  Output a;
  Input b;
  const Index* found;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const {
    a(lane, k) = scale * a(lane, k) + (found[k] < 0 ? 0 : entry_of(b, lane, found[k]));
  }
};

struct CopyFound {
  Input from;
  const Index* found;
  Output to;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const {
    if (found[k] >= 0) to(lane, k) = entry_of(from, lane, found[k]);
  }
};

struct AddOne {
  Output values;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const { values(lane, k) += 1; }
};

struct AddOneAt {
  const int* entries;
  Output values;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const { values(lane, entries[k]) += 1; }
};

/// Component i of y sums the entries listed from `starts[i]` on, each times its partner in x.
struct SparseProduct {
  Input a;
  const int* starts;
  const int* entries;
  const int* partners;
  Input x;
  Output y;
  LANEWISE_ANYWHERE void operator()(Index lane, Index i) const {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k) {
      sum += a(lane, entries[k]) * x(lane, partners[entries[k]]);
    }
    y(lane, i) = sum;
  }
};

struct DenseProduct {
  Input a;
  bool transposed;
  Input x;
  Output y;
  LANEWISE_ANYWHERE void operator()(Index lane, Index i) const {
    const Index n = x.entries;
    double sum = 0;
    for (Index j = 0; j < n; ++j) sum += a(lane, transposed ? i * n + j : j * n + i) * x(lane, j);
    y(lane, i) = sum;
  }
};

LANEWISE_ANYWHERE inline double lane_norm(const Input& x, const Input& weights, Index lane) {
  double sum = 0;
  for (Index i = 0; i < x.entries; ++i) sum += Square{}(x(lane, i), weights(lane, i), 1);
  return std::sqrt(sum / static_cast<double>(x.entries));
}

/// Once a lane.
struct LaneNorms {
  Input x;
  Input weights;
  double* norms;
  LANEWISE_ANYWHERE void operator()(Index lane, Index /*entry*/) const {
    norms[lane] = lane_norm(x, weights, lane);
  }
};

// The increments of difference quotients are as large as SUNDIALS' dense ones would be for the lane alone.

inline constexpr double kRootEpsilon = 0x1p-26;

/// Away from zero, which keeps y's sign, and exactly what y will move by.
LANEWISE_ANYWHERE inline double increment(double y, double size) { return (y < 0 ? y - size : y + size) - y; }

/// Once a lane. Turns error weights into increments.
struct OdeIncrements {
  Input y;
  Input f;
  double step;
  Output weights;
  LANEWISE_ANYWHERE void operator()(Index lane, Index /*entry*/) const {
    // Large enough that rounding in f stays a thousandth of the Newton matrix.
    const double noise = 1000 * DBL_EPSILON * std::fabs(step) * y.entries * lane_norm(f, weights, lane);
    const double least = noise > 0 ? std::fmax(noise, DBL_EPSILON) : 1;
    for (Index j = 0; j < y.entries; ++j) {
      const double value = y(lane, j);
      double& weight = weights(lane, j);
      weight = increment(value, std::fmax(kRootEpsilon * std::fabs(value), least / weight));
    }
  }
};

/// Turns error weights into increments.
struct DaeIncrements {
  Input y;
  Input slope;
  double step;
  Output weights;
  LANEWISE_ANYWHERE void operator()(Index lane, Index j) const {
    const double value = y(lane, j);
    const double size = std::fmax(std::fabs(value), std::fabs(step * slope(lane, j)));
    weights(lane, j) = increment(value, std::fmax(kRootEpsilon * size, 1 / weights(lane, j)));
  }
};

/// Turns KINSOL's scales into increments.
struct SystemIncrements {
  Input u;
  Output scales;
  LANEWISE_ANYWHERE void operator()(Index lane, Index j) const {
    const double value = u(lane, j);
    scales(lane, j) = increment(value, kRootEpsilon * std::fmax(std::fabs(value), 1 / scales(lane, j)));
  }
};

/// Points each increment to the side of zero that its constraint allows.
struct ObeyConstraints {
  Input y;
  Input constraints;
  Output increments;
  LANEWISE_ANYWHERE void operator()(Index lane, Index j) const {
    double& step = increments(lane, j);
    if (constraints(lane, j) * step < 0) step = (y(lane, j) - step) - y(lane, j);
  }
};

/// Reverses the increment of a zero whose column's sum is not finite. The sum becomes 1 if so, and else 0.
struct TurnBack {
  Input y;
  Output sums;
  Output increments;
  LANEWISE_ANYWHERE void operator()(Index lane, Index j) const {
    const bool failed = y(lane, j) == 0 && !std::isfinite(sums(lane, j));
    if (failed) increments(lane, j) = -increments(lane, j);
    sums(lane, j) = failed ? 1 : 0;
  }
};

/// Places `begin` to `end` in a list of columns. The colour before it starts at `previous`.
struct Colour {
  const int* columns;  ///< Null stands for 0, 1, 2 and so on.
  Index previous;
  Index begin;
  Index end;
};

/// Once a lane. Moves one colour's components in a copy of `base`, and puts those of the colour before back.
struct Perturb {
  Input base;
  Input increments;
  double scale;
  Colour colour;
  Output moved;
  LANEWISE_ANYWHERE void operator()(Index lane, Index /*entry*/) const {
    for (Index place = colour.previous; place < colour.end; ++place) {
      const Index j = colour.columns ? colour.columns[place] : place;
      const double value = base(lane, j);
      moved(lane, j) = place < colour.begin ? value : value + scale * increments(lane, j);
    }
  }
};

/// The entries of a Jacobian in the columns that were moved.
struct Quotient {
  Input base;
  Input moved;
  Input increments;
  LANEWISE_ANYWHERE double operator()(Index lane, Index row, Index column) const {
    return (moved(lane, row) - base(lane, row)) / increments(lane, column);
  }
};

struct StoreDenseColumn {
  Quotient quotient;
  Index column;
  Output values;
  LANEWISE_ANYWHERE void operator()(Index lane, Index row) const {
    values(lane, column * quotient.base.entries + row) = quotient(lane, row, column);
  }
};

struct StoreSparseColour {
  Quotient quotient;
  const int* entries;
  const int* rows;
  const int* columns;
  Output values;
  LANEWISE_ANYWHERE void operator()(Index lane, Index k) const {
    values(lane, entries[k]) = quotient(lane, rows[entries[k]], columns[entries[k]]);
  }
};

}  // namespace lanewise::sundials

// Random sequences of SUNMatrix and N_Vector operations, played beside SUNDIALS' own dense matrix and serial
// vector. Whatever the adapter puts off or shares must never show.
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

constexpr Index kLanes = 3;
constexpr Index kN = 4;
constexpr Index kLength = kLanes * kN;

/// Each entry's place in a column-major block.
using Places = std::vector<Index>;
const Places kDense{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
const Places kSparse{0, 3, 5, 4, 9, 10, 11, 12, 15};
const Places kDiagonal{0, 5, 10, 15};

/// One of our matrices, and SUNDIALS' block-diagonal twin of it.
struct Twins {
  SUNMatrix ours;
  SUNMatrix stock;
  const Places* places;
  double* kept = nullptr;  ///< Ours' pointer, from long ago.

  [[nodiscard]] double& stock_entry(Index k) const {
    const Index first = k / std::ssize(*places) * kN, place = (*places)[k % std::ssize(*places)];
    return SM_ELEMENT_D(stock, first + place % kN, first + place / kN);
  }

  [[nodiscard]] Values expected() const {
    Values values(kLanes * places->size());
    for (Index k = 0; k < std::ssize(values); ++k) values[k] = stock_entry(k);
    return values;
  }
};

struct VectorTwins {
  N_Vector ours;
  N_Vector stock;
};

double largest(const Values& values) {
  return std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
}

::testing::AssertionResult agree(const Values& got, const Values& expected) {
  return near(got, expected, 0, 1e-11 * (1 + largest(expected)));
}

class Algebra : public Harness {
 public:
  void start(unsigned seed, const Places& places) {
    random_.seed(seed);
    matrices_ = {make(places), make(places), make(kDiagonal)};
    vectors_ = {{vector(kN, Values(kLength)), keep(N_VNew_Serial(kLength, context()))}};
    ok(N_VSetNorm_Lanewise(vectors_[0].ours, LANEWISE_NORM_WHOLE_BATCH));
    N_VConst(0, vectors_[0].stock);
    for (int i = 0; i < 3; ++i) clone_vector();
    solver_ = solver(vectors_[0].ours, matrices_[0].ours);
    for (Twins& twins : matrices_) fill(twins);
  }

  void finish() {
    for (const Twins& twins : matrices_) ASSERT_TRUE(agree(get(twins.ours), twins.expected()));
    for (const VectorTwins& twins : vectors_) ASSERT_TRUE(agree(get(twins.ours, kN), values_of(twins.stock)));
  }

  /// While an integrator's saved Jacobian may share the first matrix's array, no pointer is kept.
  void play(int steps, bool shared = false) {
    for (int step = 0; step < steps && !HasFailure(); ++step) {
      if (pick(3) == 0) {
        play_vectors();
      } else {
        play_matrices(shared);
      }
    }
  }

  /// What an integrator does with A and its saved Jacobian.
  void form_newton_matrix(Twins& A, Twins& saved) {
    if (pick(2) == 0) {
      both([](SUNMatrix a, SUNMatrix) { return SUNMatZero(a); }, A, A);
      fill(A);
      both(SUNMatCopy, A, saved);
    } else {
      both(SUNMatCopy, saved, A);
    }
    shift(A, pick(2) == 0 ? nullptr : &matrices_[1]);
    solve(A);
  }

  void add_clone(Twins model, SUNMatrix ours) {
    matrices_.push_back({ours, keep(SUNMatClone(model.stock)), model.places});
  }

  Index pick(Index count) { return static_cast<Index>(random_() % count); }

  std::vector<Twins> matrices_;
  std::vector<VectorTwins> vectors_;
  SUNLinearSolver solver_ = nullptr;
  int solves_ = 0;

 private:
  Twins make(const Places& places) {
    SUNMatrix stock = keep(SUNDenseMatrix(kLength, kLength, context()));
    if (&places == &kDense) return {matrix(kLanes, kN), stock, &places};
    std::vector<sunindextype> starts(kN + 1), rows;
    for (const Index place : places) {
      rows.push_back(static_cast<sunindextype>(place % kN));
      starts[place / kN + 1] = static_cast<sunindextype>(rows.size());
    }
    return {keep(SUNMatrix_LanewiseSparseWithOrder(kLanes, kN, LANEWISE_COLUMN_MAJOR, starts.data(),
                                                   rows.data(), layout(), handle(), context())),
            stock, &places};
  }

  double factor() { return std::array{-2.0, -0.5, 0.25, 1.0, 1.5}[pick(5)]; }
  static Values values_of(N_Vector stock) {
    return {N_VGetArrayPointer(stock), N_VGetArrayPointer(stock) + kLength};
  }

  static void both(int (*operation)(SUNMatrix, SUNMatrix), const Twins& a, const Twins& b) {
    ok(operation(a.ours, b.ours));
    ok(operation(a.stock, b.stock));
  }

  void fill(const Twins& twins) {
    const Values values = random_values(kLanes * std::ssize(*twins.places), random_());
    for (Index k = 0; k < std::ssize(values); ++k) twins.stock_entry(k) = values[k];
    set(twins.ours, values);
  }

  void shift(const Twins& a, const Twins* addend) {
    const double c = factor();
    ok(addend ? SUNMatScaleAdd(c, a.ours, addend->ours) : SUNMatScaleAddI(c, a.ours));
    ok(addend ? SUNMatScaleAdd(c, a.stock, addend->stock) : SUNMatScaleAddI(c, a.stock));
  }

  /// Judged by the residual in SUNDIALS' matrix. A sequence may well make a matrix singular.
  void solve(const Twins& a) {
    if (SUNLinSolSetup(solver_, a.ours) == SUNLS_LUFACT_FAIL) return;
    Values right = random_values(kLength, random_()), product(kLength);
    N_Vector x = vector(kN, right);
    ok(SUNLinSolSolve(solver_, a.ours, x, x, 0));
    Values solution = get(x, kN);
    ok(SUNMatMatvec(a.stock, keep(N_VMake_Serial(kLength, solution.data(), context())),
                    keep(N_VMake_Serial(kLength, product.data(), context()))));
    EXPECT_TRUE(near(product, right, 0, 1e-10 * largest(a.expected()) * largest(solution)));
    ++solves_;
  }

  void use_kept_pointer(Twins& a) {
    if (!a.kept) a.kept = SUNMatrix_Lanewise_Data(a.ours);
    const Index entries = std::ssize(*a.places), lane = pick(kLanes), k = pick(entries);
    double* const entry =
        a.kept + (layout() == LANEWISE_INTERLEAVED ? k * kLanes + lane : lane * entries + k);
    double value = 0;
    device().copy(&value, entry, sizeof value);
    EXPECT_NEAR(value, a.stock_entry(lane * entries + k), 1e-11 * (1 + largest(a.expected())));
    value = a.stock_entry(lane * entries + k) = factor();
    device().copy(entry, &value, sizeof value);
  }

  void play_matrices(bool shared) {
    // The third matrix is diagonal, and is only added to others or changed by itself.
    const auto any = [&] { return pick(std::ssize(matrices_)); };
    const Index i = any(), j = any();
    Twins& a = matrices_[i];
    const Twins& b = matrices_[j];
    const bool alike = a.places == b.places;
    switch (pick(10)) {
      case 0:
        if (matrices_.size() < 7) add_clone(a, keep(SUNMatClone(a.ours)));
        return;
      case 1:
        return both([](SUNMatrix m, SUNMatrix) { return SUNMatZero(m); }, a, a);
      case 2:
        return fill(a);
      case 3:
        if (alike || (a.places == &kSparse && j == 2)) both(SUNMatCopy, b, a);
        return;
      case 4:
        return shift(a, alike || j == 2 ? &b : nullptr);
      case 5:
        if (!shared) use_kept_pointer(a);
        return;
      case 6: {
        const VectorTwins &x = vectors_[pick(2)], &y = vectors_[2 + pick(2)];
        ok(SUNMatMatvec(a.ours, x.ours, y.ours));
        return ok(SUNMatMatvec(a.stock, x.stock, y.stock));
      }
      case 7:
        ok(SUNLinSolInitialize(solver_));
        if (a.places == matrices_[0].places) solve(a);
        return;
      case 8:
        if (i > 2 && a.places == matrices_[0].places) form_newton_matrix(matrices_[0], a);
        return;
      default:
        EXPECT_TRUE(agree(get(a.ours), a.expected()));
    }
  }

  void clone_vector() {
    const VectorTwins model = vectors_[pick(std::ssize(vectors_))];
    const VectorTwins made{keep(N_VClone(model.ours)), keep(N_VClone(model.stock))};
    const Values values = random_values(kLength, random_());
    set(made.ours, kN, values);
    std::ranges::copy(values, N_VGetArrayPointer(made.stock));
    vectors_.push_back(made);
  }

  void play_vectors() {
    const auto any = [&] { return vectors_[pick(std::ssize(vectors_))]; };
    const VectorTwins x = any(), y = any(), z = any();
    const double a = factor(), b = factor();
    const auto on_both = [&](auto operation) {
      operation(x.ours, y.ours, z.ours);
      operation(x.stock, y.stock, z.stock);
    };
    using V = N_Vector;
    switch (pick(8)) {
      case 0:
        return clone_vector();
      case 1:
        return on_both([&](V u, V v, V w) { N_VLinearSum(a, u, b, v, w); });
      case 2:
        return on_both([&](V u, V, V w) { N_VAddConst(u, a, w); });
      case 3:  // Through a clone that dies while its operations may still be waiting.
        return on_both([&](V u, V, V w) {
          const Owned<N_Vector> passing(N_VClone(u));
          N_VAbs(u, passing.get());
          N_VScale(a, passing.get(), w);
        });
      case 4:  // A pointer held across an operation, as in SUNDIALS' banded quotients.
        if (device().is_gpu()) return;
        return on_both([&](V u, V, V w) {
          double* const held = N_VGetArrayPointer(w);
          N_VScale(a, u, w);
          held[0] += 1;
        });
      case 5:  // A pointer swapped and put back, as in its dense ones.
        if (device().is_gpu() || x.ours == z.ours) return;
        return on_both([&](V u, V, V w) {
          double* const own = N_VGetArrayPointer(w);
          Values other(kLength);
          N_VSetArrayPointer(other.data(), w);
          N_VScale(a, u, w);
          N_VSetArrayPointer(own, w);
          own[kLength - 1] += other[0];
        });
      case 6:
        return on_both([&](V, V, V w) { N_VConst(a, w); });
      default:
        const double size = (1 + N_VMaxNorm(x.stock)) * (1 + N_VMaxNorm(y.stock));
        EXPECT_NEAR(N_VDotProd(x.ours, y.ours), N_VDotProd(x.stock, y.stock), 1e-10 * size);
        EXPECT_NEAR(N_VWrmsNorm(x.ours, y.ours), N_VWrmsNorm(x.stock, y.stock), 1e-10 * size);
    }
  }

  std::mt19937 random_;
};

int stand_still(double /*t*/, N_Vector /*y*/, N_Vector slope, void* /*user_data*/) {
  N_VConst(0, slope);
  return 0;
}

TEST_P(Algebra, RandomSequencesMatchSundialsOwn) {
  for (unsigned seed = 0; seed < 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    start(seed, seed % 2 ? kSparse : kDense);
    // An integrator may have the solver, but the clone that comes when its own would is still the program's.
    const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
    ok(CVodeInit(cvode, stand_still, 0, vectors_[0].ours));
    if (seed % 4 < 2) ok(CVodeSetLinearSolver(cvode, solver_, matrices_[0].ours));
    add_clone(matrices_[0], keep(SUNMatClone(matrices_[0].ours)));
    ok(SUNLinSolInitialize(solver_));
    form_newton_matrix(matrices_[0], matrices_[3]);
    play(150);
    finish();
  }
  EXPECT_GT(solves_, 100);
}

TEST_P(Algebra, SoDoThoseOnAnIntegratorsOwnMatrices) {
  static SUNMatrix (*clone)(SUNMatrix) = nullptr;
  static SUNMatrix saved = nullptr;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    start(seed, seed % 2 ? kSparse : kDense);
    SUNMatrix A = matrices_[0].ours;
    const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
    ok(CVodeInit(cvode, stand_still, 0, vectors_[0].ours));
    ok(CVodeSStolerances(cvode, 1e-3, 1e-3));
    ok(CVodeSetLinearSolver(cvode, solver_, A));
    ok(CVodeSetDQJacobian_Lanewise(cvode, A, stand_still));
    clone = std::exchange(A->ops->clone, [](SUNMatrix model) { return saved = clone(model); });
    double t = 0;
    ok(CVode(cvode, 1, vector(kN, Values(kLength)), &t, CV_ONE_STEP));
    A->ops->clone = saved->ops->clone = clone;

    // J is zero, so A is the identity.
    add_clone(matrices_[0], saved);
    ok(SUNMatScaleAddI(0, matrices_[0].stock));
    for (Index k = pick(4); k > 0; --k) form_newton_matrix(matrices_[0], matrices_[3]);
    play(static_cast<int>(seed % 20), true);
    finish();
  }
  EXPECT_GT(solves_, 60);
}

LANEWISE_IN_EVERY_PLACE(Algebra);

}  // namespace
}  // namespace lanewise::sundials::testing

// One integration across all ranks, with lanes as the local part of an MPIPlusX vector. Each rank also
// integrates all the lanes by itself, and must get the same steps and the same answers.
#include <lanewise/sundials_mpi.h>

#include <cvode/cvode.h>

#include <cmath>

#include "harness.hpp"

namespace lanewise::sundials::testing {
namespace {

constexpr Index kLanesARank = 5;
constexpr Index kN = 3;

/// Robertson's reactions, the faster the later the lane, so that the last rank sets everybody's step.
struct Share {
  Harness& harness;
  Index first;
  Index lanes;
  bool spoils_a_jacobian;
  int jacobians = 0;

  [[nodiscard]] double rate(Index lane) const { return 0.04 * std::exp2(static_cast<double>(first + lane)); }

  static int rhs(double /*t*/, N_Vector state, N_Vector out, void* self) {
    const Share& share = *static_cast<Share*>(self);
    Values values = share.harness.get(N_VGetLocalVector_MPIPlusX(state), kN);
    for (Index lane = 0; lane < share.lanes; ++lane) {
      double* y = &values[lane * kN];
      const double decay = share.rate(lane) * y[0] - 1e4 * y[1] * y[2];
      y[2] = 3e7 * y[1] * y[1];
      y[1] = decay - y[2];
      y[0] = -decay;
    }
    share.harness.set(N_VGetLocalVector_MPIPlusX(out), kN, values);
    return 0;
  }

  static int jac(double /*t*/, N_Vector state, N_Vector, SUNMatrix J, void* self, N_Vector, N_Vector,
                 N_Vector) {
    Share& share = *static_cast<Share*>(self);
    const Values all = share.harness.get(N_VGetLocalVector_MPIPlusX(state), kN);
    Values values;
    for (Index lane = 0; lane < share.lanes; ++lane) {
      const double k = share.rate(lane), y1 = all[lane * kN + 1], y2 = all[lane * kN + 2];
      values.insert(values.end(),
                    {-k, k, 0, 1e4 * y2, -1e4 * y2 - 6e7 * y1, 6e7 * y1, 1e4 * y1, -1e4 * y1, 0});
    }
    if (++share.jacobians == 2 && share.spoils_a_jacobian) values[0] = std::nan("");
    share.harness.set(J, values);
    return 0;
  }
};

class Ranks : public Harness {
 protected:
  Ranks() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }

  struct Outcome {
    Values y;
    long steps = 0;
    long failures = 0;
  };

  Outcome integrate(MPI_Comm group, Share share, bool quotients) {
    Values start(share.lanes * kN);
    for (Index lane = 0; lane < share.lanes; ++lane) start[lane * kN] = 1;
    N_Vector local = vector(kN, start);
    N_Vector y = keep(N_VMakeMPIPlusX_Lanewise(group, local, context()));
    SUNMatrix A = matrix(share.lanes, kN);
    const Integrator<CVodeFree> cvode(CVodeCreate(CV_BDF, context()));
    ok(CVodeInit(cvode, Share::rhs, 0, y));
    ok(CVodeSetUserData(cvode, &share));
    ok(CVodeSStolerances(cvode, 1e-6, 1e-12));
    ok(CVodeSetMaxNumSteps(cvode, 5000));
    ok(CVodeSetLinearSolver(cvode, solver(y, A), A));
    ok(quotients ? CVodeSetDQJacobian_Lanewise(cvode, A, Share::rhs) : CVodeSetJacFn(cvode, Share::jac));
    double t = 0;
    ok(CVode(cvode, 40, y, &t, CV_NORMAL));
    Outcome outcome{get(local, kN)};
    ok(CVodeGetNumSteps(cvode, &outcome.steps));
    ok(CVodeGetNumNonlinSolvConvFails(cvode, &outcome.failures));
    return outcome;
  }

  /// Returns the outcome of the shared integration.
  Outcome expect_same_as_alone(bool quotients, bool spoils) {
    Outcome shared =
        integrate(MPI_COMM_WORLD, {*this, rank_ * kLanesARank, kLanesARank, spoils && rank_ == 0}, quotients);
    const Outcome alone = integrate(MPI_COMM_SELF, {*this, 0, ranks_ * kLanesARank, spoils}, quotients);
    const auto own = alone.y.begin() + rank_ * kLanesARank * kN;
    EXPECT_TRUE(near(shared.y, Values(own, own + kLanesARank * kN), 1e-5, 1e-12));
    EXPECT_NEAR(shared.steps, alone.steps, 0.05 * alone.steps);
    return shared;
  }

  int rank_ = 0;
  int ranks_ = 0;
};

TEST_P(Ranks, IntegrateAsOneRankDoes) {
  expect_same_as_alone(false, false);
  expect_same_as_alone(true, false);
}

TEST_P(Ranks, AllRetryWhenOneRanksLaneFails) { EXPECT_GT(expect_same_as_alone(false, true).failures, 0); }

TEST_P(Ranks, TheNormIsTheWorstLaneOfAnyRank) {
  N_Vector weights = keep(N_VMakeMPIPlusX_Lanewise(MPI_COMM_WORLD, vector(2, Values(4, 1)), context()));
  const auto norm = [&](double last) {
    N_Vector local = vector(2, {0, 0, rank_ == ranks_ - 1 ? last : 1, 0});
    return N_VWrmsNorm(keep(N_VMakeMPIPlusX_Lanewise(MPI_COMM_WORLD, local, context())), weights);
  };
  EXPECT_DOUBLE_EQ(norm(4), std::sqrt(8));
  EXPECT_TRUE(std::isnan(norm(std::nan(""))));
}

TEST_P(Ranks, FusedOperationsKeepThatNorm) {
  N_Vector ones = keep(N_VMakeMPIPlusX_Lanewise(MPI_COMM_WORLD, vector(2, Values(4, 1)), context()));
  N_Vector x =
      keep(N_VMakeMPIPlusX_Lanewise(MPI_COMM_WORLD, vector(2, {0, 0, rank_ == 0 ? 4.0 : 1, 0}), context()));
  const auto array_norms = [&](N_Vector v) {
    N_Vector vectors[] = {v, v}, weights[] = {ones, ones};
    Values norms(4);
    ok(N_VWrmsNormVectorArray(2, vectors, weights, norms.data()));
    ok(N_VWrmsNormMaskVectorArray(2, vectors, weights, ones, norms.data() + 2));
    return norms;
  };
  ok(N_VEnableFusedOps_MPIPlusX(x, SUNTRUE));
  EXPECT_NE(x->ops->nvlinearcombination, nullptr);
  EXPECT_TRUE(near(array_norms(x), Values(4, std::sqrt(8)), 1e-15, 0));

  ok((N_VEnableFusedOps_MPIPlusX)(x, SUNTRUE));  // As from a file that does not include our header.
  N_Vector clone = keep(N_VClone(x));
  N_VScale(1, x, clone);
  EXPECT_TRUE(near(array_norms(clone), Values(4, std::sqrt(8)), 1e-15, 0));
}

LANEWISE_IN_EVERY_PLACE(Ranks);

}  // namespace
}  // namespace lanewise::sundials::testing

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  ::testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}

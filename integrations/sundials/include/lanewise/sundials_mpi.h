/* Lanes as the local part of SUNDIALS' MPIPlusX vector. All of it is inline, so that Lanewise itself needs
 * no MPI: link SUNDIALS::nvecmpiplusx and MPI to use it. */
#pragma once

#include <lanewise/sundials.h>

#include <math.h>
#include <mpi.h>
#include <nvector/nvector_mpiplusx.h>

static inline sunrealtype lanewise_worst_of_ranks(N_Vector global, sunrealtype norm) {
#if SUNDIALS_VERSION_MAJOR >= 7
  MPI_Comm ranks = N_VGetCommunicator(global);
#else
  MPI_Comm ranks = *(MPI_Comm*)N_VGetCommunicator(global);
#endif
  /* MPI_MAX may drop a NaN, so that travels as a flag. */
  double worst[2] = {isnan(norm) ? 0 : norm, isnan(norm) ? 1.0 : 0.0};
  if (MPI_Allreduce(MPI_IN_PLACE, worst, 2, MPI_DOUBLE, MPI_MAX, ranks) != MPI_SUCCESS) return NAN;
  return worst[1] > 0 ? NAN : worst[0];
}

static inline sunrealtype lanewise_mpi_norm(N_Vector x, N_Vector w) {
  return lanewise_worst_of_ranks(x,
                                 N_VWrmsNorm(N_VGetLocalVector_MPIPlusX(x), N_VGetLocalVector_MPIPlusX(w)));
}

static inline sunrealtype lanewise_mpi_masked_norm(N_Vector x, N_Vector w, N_Vector mask) {
  return lanewise_worst_of_ranks(x,
                                 N_VWrmsNormMask(N_VGetLocalVector_MPIPlusX(x), N_VGetLocalVector_MPIPlusX(w),
                                                 N_VGetLocalVector_MPIPlusX(mask)));
}

/* Without its norms for arrays of vectors, which average over the whole batch, SUNDIALS loops over ours. */
static inline N_Vector lanewise_drop_array_norms(N_Vector v) {
  if (!v) return v;
  v->ops->nvwrmsnormvectorarray = NULL;
  v->ops->nvwrmsnormmaskvectorarray = NULL;
  return v;
}

/* Enabling fused operations brings those norms back. An integrator works on clones, so this keeps it safe
 * wherever they are enabled, and the macros below keep the vector itself safe in files that see them. */
static inline N_Vector lanewise_mpi_clone(N_Vector v) {
  return lanewise_drop_array_norms(N_VClone_MPIManyVector(v));
}

static inline int lanewise_mpi_enable_fused_ops(N_Vector v, sunbooleantype enable) {
  const int status = N_VEnableFusedOps_MPIManyVector(v, enable);
  if (status == 0 && v->ops->nvwrmsnorm != N_VWrmsNorm_MPIManyVector) lanewise_drop_array_norms(v);
  return status;
}

#define N_VEnableFusedOps_MPIPlusX(v, enable) lanewise_mpi_enable_fused_ops(v, enable)
#define N_VEnableFusedOps_MPIManyVector(v, enable) lanewise_mpi_enable_fused_ops(v, enable)

/* As N_VMake_MPIPlusX, but the weighted root-mean-square norms are those of the worst lane on any rank. */
static inline N_Vector N_VMakeMPIPlusX_Lanewise(MPI_Comm ranks, N_Vector local, SUNContext context) {
  N_Vector global = N_VMake_MPIPlusX(ranks, local, context);
  if (!global) return global;
  global->ops->nvclone = lanewise_mpi_clone;
  global->ops->nvwrmsnorm = lanewise_mpi_norm;
  global->ops->nvwrmsnormmask = lanewise_mpi_masked_norm;
  return lanewise_drop_array_norms(global);
}

/* A vector, a matrix and a linear solver that run many small independent systems ("lanes") through one
 * SUNDIALS integrator, on a GPU or a CPU.
 *
 * A function that returns a pointer gives NULL on failure, and one that returns an int gives 0 on success.
 * After a failure, even in a call made by an integrator, lanewise_last_error says why. Objects are freed by
 * N_VDestroy, SUNMatDestroy and SUNLinSolFree. */
#pragma once

#include <lanewise/lanewise.h>
#include <lanewise/sundials_config.h>

#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_matrix.h>
#include <sundials/sundials_memory.h>
#include <sundials/sundials_nvector.h>

/* SUNDIALS changes the layout of its plug-in structures between minor versions. */
#if SUNDIALS_VERSION_MAJOR != LANEWISE_SUNDIALS_MAJOR || SUNDIALS_VERSION_MINOR != LANEWISE_SUNDIALS_MINOR
#error "Lanewise was built against another version of SUNDIALS: see lanewise/sundials_config.h"
#endif
#if defined(SUNDIALS_INT64_T) != (LANEWISE_SUNDIALS_INDEX_BITS == 64)
#error "Lanewise was built against a SUNDIALS with another index size: see lanewise/sundials_config.h"
#endif
#ifndef SUNDIALS_DOUBLE_PRECISION
#error "Lanewise needs a double-precision SUNDIALS"
#endif

LANEWISE_BEGIN_C_API

/* Objects made on `device` from now on take all their memory from `helper`, which must outlive them. It gets
 * SUNMEMTYPE_HOST on the CPU. On a GPU it gets SUNMEMTYPE_DEVICE, and a cudaStream_t* as its queue. */
int lanewise_device_set_memory_helper(lanewise_device device, SUNMemoryHelper helper);

/* Where entry k of lane l lies. For a vector k is the component, and for a dense matrix it is j*n + i. */
typedef enum {
  LANEWISE_CONTIGUOUS, /* l*entries + k: lane after lane */
  LANEWISE_INTERLEAVED /* k*lanes + l: the lane runs fastest */
} lanewise_layout;

/* ---- The vector ---- */

/* Lane after lane. The values start undefined. */
N_Vector N_VNew_Lanewise(sunindextype lanes, sunindextype n, lanewise_device device, SUNContext context);
N_Vector N_VNewWithLayout_Lanewise(sunindextype lanes, sunindextype n, lanewise_layout layout,
                                   lanewise_device device, SUNContext context);
/* Borrows `data`, which lies in the device's memory. */
N_Vector N_VMake_Lanewise(sunindextype lanes, sunindextype n, lanewise_layout layout, sunrealtype* data,
                          lanewise_device device, SUNContext context);

/* The values, on whichever device holds them. N_VGetArrayPointer gives the same on the CPU, and
 * N_VGetDeviceArrayPointer on a GPU; each gives NULL on the other. */
sunrealtype* N_VGetData_Lanewise(N_Vector v);
/* Frees the vector's own memory, if it has any, and borrows `data`. N_VSetArrayPointer borrows too, but keeps
 * that memory until the vector is destroyed, so that the old pointer can be put back. */
int N_VSetData_Lanewise(N_Vector v, sunrealtype* data);
/* Both keep the vector's layout, and wait. */
int N_VCopyToDevice_Lanewise(N_Vector v, const sunrealtype* host);
int N_VCopyFromDevice_Lanewise(N_Vector v, sunrealtype* host);

/* What the weighted root-mean-square norms return, and so what an integrator's tolerances apply to. */
typedef enum {
  LANEWISE_NORM_WORST_LANE, /* The default: the largest of the lanes' own norms, or NaN if any is NaN. */
  LANEWISE_NORM_WHOLE_BATCH /* SUNDIALS' own: the mean over all lanes. */
} lanewise_norm;

/* Clones inherit the choice, so make it before the integrator is initialised. */
int N_VSetNorm_Lanewise(N_Vector v, lanewise_norm norm);

/* Writes each lane's weighted root-mean-square norm to host memory. With an integrator's local errors and
 * weights, it shows which lanes hold the step back. */
int N_VLaneNorms_Lanewise(N_Vector x, N_Vector weights, sunrealtype* host);

/* Lets later clones of v put off their operations until a value is needed, and then run them all in one
 * pass over memory. In return, ask for a clone's data pointer again after each call to SUNDIALS, and use
 * the clones from one thread at a time. A vector that is no clone, borrows its memory, or has given its
 * pointer to N_VGetArrayPointer is never behind. */
int N_VEnableDeferredOps_Lanewise(N_Vector v, sunbooleantype enable);

/* ---- The matrix ---- */

/* Starts as zero. Entry (i, j) of lane l lies at l*n*n + j*n + i, as in SUNDIALS' MAGMA matrix. */
SUNMatrix SUNMatrix_LanewiseDense(sunindextype lanes, sunindextype n, lanewise_device device,
                                  SUNContext context);
SUNMatrix SUNMatrix_LanewiseDenseWithLayout(sunindextype lanes, sunindextype n, lanewise_layout layout,
                                            lanewise_device device, SUNContext context);

/* One zero-based CSR pattern for all lanes, read from the host and copied. Entry p of lane l lies at
 * l*row_starts[n] + p, as in SUNDIALS' cuSPARSE block-CSR matrix. The pattern need not hold the diagonal. */
SUNMatrix SUNMatrix_LanewiseSparse(sunindextype lanes, sunindextype n, const int* row_starts,
                                   const int* columns, lanewise_device device, SUNContext context);
SUNMatrix SUNMatrix_LanewiseSparseWithLayout(sunindextype lanes, sunindextype n, const int* row_starts,
                                             const int* columns, lanewise_layout layout,
                                             lanewise_device device, SUNContext context);
/* The same for SUNDIALS' own index type, in either order. LANEWISE_ROW_MAJOR is CSR, and
 * LANEWISE_COLUMN_MAJOR is CSC, in which `starts` runs over the columns and `indices` holds rows. */
SUNMatrix SUNMatrix_LanewiseSparseWithOrder(sunindextype lanes, sunindextype n, lanewise_order order,
                                            const sunindextype* starts, const sunindextype* indices,
                                            lanewise_layout layout, lanewise_device device,
                                            SUNContext context);

/* The values, in the device's memory. They never move. While CVODE or ARKODE saves its Jacobian in A's array,
 * a pointer that was kept from earlier may be used only in the Jacobian function. */
sunrealtype* SUNMatrix_Lanewise_Data(SUNMatrix A);
/* All give -1 on failure. */
sunindextype SUNMatrix_Lanewise_NumLanes(SUNMatrix A);
sunindextype SUNMatrix_Lanewise_LaneRows(SUNMatrix A);
sunindextype SUNMatrix_Lanewise_LaneEntries(SUNMatrix A);
/* The evaluations that a Jacobian by difference quotients takes: n if A is dense, else n or fewer. */
sunindextype SUNMatrix_Lanewise_NumColours(SUNMatrix A);
/* Both keep the matrix's layout, and wait. */
int SUNMatrix_Lanewise_CopyToDevice(SUNMatrix A, const sunrealtype* host);
int SUNMatrix_Lanewise_CopyFromDevice(SUNMatrix A, sunrealtype* host);

/* ---- The linear solver ---- */

/* y may be any vector that exposes its data on A's device, or an MPIPlusX vector around one. A vector other
 * than ours is taken to have A's layout, and on a GPU must run on A's stream. */
SUNLinearSolver SUNLinSol_Lanewise(N_Vector y, SUNMatrix A, SUNContext context);

/* As lanewise::Options, but diagonal-first pivoting is the default. Each drops the factors, so call them
 * before integrating. */
int SUNLinSol_Lanewise_SetBackend(SUNLinearSolver S, const char* backend);
int SUNLinSol_Lanewise_SetMethod(SUNLinearSolver S, lanewise_method method);
int SUNLinSol_Lanewise_SetPivoting(SUNLinearSolver S, lanewise_pivoting pivoting);
int SUNLinSol_Lanewise_SetFactors(SUNLinearSolver S, lanewise_factors factors);
int SUNLinSol_Lanewise_SetOrdering(SUNLinearSolver S, lanewise_ordering ordering);
int SUNLinSol_Lanewise_SetSingularityTolerance(SUNLinearSolver S, sunrealtype tolerance);

/* The backend that is, or will be, in use. The text is valid until the next call on S. */
const char* SUNLinSol_Lanewise_Backend(SUNLinearSolver S);

typedef struct {
  sunindextype failed;     /* How many lanes failed: 0 if no setup has failed. */
  sunindextype first_lane; /* The lowest of them, from 0. */
  sunindextype column;     /* Where its elimination stopped, from 0. */
  const char* reason;      /* Static text from lanewise_reason_text, such as "singular". */
} lanewise_failure;

/* The latest setup that failed, even if the integrator has recovered since. SUNLinSolLastFlag speaks of
 * the latest setup of all: it gives the first failed lane plus 1, or 0. */
int SUNLinSol_Lanewise_LastFailure(SUNLinearSolver S, lanewise_failure* failure);

/* ---- Jacobians by difference quotients ----
 *
 * Call one of these in place of the package's SetJacFn, after a solver made with A is attached. Each Jacobian
 * then costs one evaluation of the function for each of A's colours, whatever the lane count. */

typedef int (*lanewise_ode_fn)(sunrealtype, N_Vector, N_Vector, void*);
typedef int (*lanewise_dae_fn)(sunrealtype, N_Vector, N_Vector, N_Vector, void*);
typedef int (*lanewise_system_fn)(N_Vector, N_Vector, void*);

int CVodeSetDQJacobian_Lanewise(void* cvode, SUNMatrix A, lanewise_ode_fn f);
int ARKodeSetDQJacobian_Lanewise(void* arkode, SUNMatrix A, lanewise_ode_fn fi);
int IDASetDQJacobian_Lanewise(void* ida, SUNMatrix A, lanewise_dae_fn residual);
/* Borrows u_scale, the scaling given to KINSol. NULL stands for ones. */
int KINSetDQJacobian_Lanewise(void* kinsol, SUNMatrix A, lanewise_system_fn f, N_Vector u_scale);

/* For backward problem `which` of CVODES or IDAS, with the function given to CVodeInitB or IDAInitB. */
typedef int (*lanewise_backward_ode_fn)(sunrealtype, N_Vector, N_Vector, N_Vector, void*);
typedef int (*lanewise_backward_dae_fn)(sunrealtype, N_Vector, N_Vector, N_Vector, N_Vector, N_Vector, void*);

int CVodeSetDQJacobianB_Lanewise(void* cvodes, int which, SUNMatrix B, lanewise_backward_ode_fn fB);
int IDASetDQJacobianB_Lanewise(void* idas, int which, SUNMatrix B, lanewise_backward_dae_fn residualB);

/* The functions look for their package at run time. A direct call from C or C++ goes through these macros
 * instead, so that the linker finds it, even in a static archive. */

#if SUNDIALS_VERSION_MAJOR * 100 + SUNDIALS_VERSION_MINOR >= 701
#define LANEWISE_ARKODE(name) ARKode##name
#else
#define LANEWISE_ARKODE(name) ARKStep##name
#endif

#define CVodeSetDQJacobian_Lanewise(cvode, A, f) \
  lanewise_attach_ode_quotients(cvode, A, f, CVodeSetJacFn, CVodeGetErrWeights, CVodeGetCurrentStep)
#define ARKodeSetDQJacobian_Lanewise(arkode, A, fi)                                                       \
  lanewise_attach_ode_quotients(arkode, A, fi, LANEWISE_ARKODE(SetJacFn), LANEWISE_ARKODE(GetErrWeights), \
                                LANEWISE_ARKODE(GetCurrentStep))
#define IDASetDQJacobian_Lanewise(ida, A, residual) \
  lanewise_attach_dae_quotients(ida, A, residual, IDASetJacFn, IDAGetErrWeights, IDAGetCurrentStep)
#define KINSetDQJacobian_Lanewise(kinsol, A, f, u_scale) \
  lanewise_attach_system_quotients(kinsol, A, f, u_scale, KINSetJacFn)

/* What those macros call. */
typedef int (*lanewise_ode_jacobian_fn)(sunrealtype, N_Vector, N_Vector, SUNMatrix, void*, N_Vector, N_Vector,
                                        N_Vector);
typedef int (*lanewise_dae_jacobian_fn)(sunrealtype, sunrealtype, N_Vector, N_Vector, N_Vector, SUNMatrix,
                                        void*, N_Vector, N_Vector, N_Vector);
typedef int (*lanewise_system_jacobian_fn)(N_Vector, N_Vector, SUNMatrix, void*, N_Vector, N_Vector);

int lanewise_attach_ode_quotients(void* integrator, SUNMatrix A, lanewise_ode_fn f,
                                  int (*set_jacobian)(void*, lanewise_ode_jacobian_fn),
                                  int (*get_weights)(void*, N_Vector), int (*get_step)(void*, sunrealtype*));
int lanewise_attach_dae_quotients(void* integrator, SUNMatrix A, lanewise_dae_fn f,
                                  int (*set_jacobian)(void*, lanewise_dae_jacobian_fn),
                                  int (*get_weights)(void*, N_Vector), int (*get_step)(void*, sunrealtype*));
int lanewise_attach_system_quotients(void* kinsol, SUNMatrix A, lanewise_system_fn f, N_Vector u_scale,
                                     int (*set_jacobian)(void*, lanewise_system_jacobian_fn));

LANEWISE_END_C_API

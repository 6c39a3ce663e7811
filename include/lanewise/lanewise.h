/* The solver for C and Fortran. Each function wraps a member of lanewise::Device or lanewise::LinearSolver.
 */
#pragma once

#include <lanewise/export.h>
#include <lanewise/version.h>

#include <stddef.h>
#include <stdint.h>

LANEWISE_BEGIN_C_API

/* What every function that returns an int gives. A lane that cannot be factored is no error: see
 * lanewise_solver_check. */
enum {
  LANEWISE_OK = 0,
  LANEWISE_USAGE_ERROR = -1,   /* A wrong argument or call order. Nothing was written. */
  LANEWISE_OUT_OF_MEMORY = -2, /* Nothing was written. */
  LANEWISE_DEVICE_ERROR = -3,  /* No GPU is usable, or CUDA reported a failure. */
  LANEWISE_OTHER_ERROR = -4
};

/* Why this thread's latest failed call failed. Empty if none has. Valid until the next failure. */
const char* lanewise_last_error(void);

/* The LANEWISE_VERSION that the library was built with. */
int lanewise_version(void);

/* ---- Devices ---- */

/* Where data lives and work runs. NULL means one CPU thread. Objects keep their own copy, so a handle can be
 * freed as soon as they are made. */
typedef struct lanewise_device_s* lanewise_device;

int lanewise_device_cpu(int threads, lanewise_device* device);
/* The current GPU. Borrows `stream`, a cudaStream_t, on which the caller must launch its own kernels too. */
int lanewise_device_cuda(void* stream, lanewise_device* device);
/* The GPU with this ordinal. No call changes the caller's current GPU. */
int lanewise_device_cuda_on(int gpu, void* stream, lanewise_device* device);
/* A GPU with its default stream if one is usable, else all cores. */
int lanewise_device_best(lanewise_device* device);
void lanewise_device_free(lanewise_device device);

/* 1 or 0. */
int lanewise_device_is_gpu(lanewise_device device);
/* Why lanewise_device_best chose the CPU. Empty for any other device. Valid while the handle is. */
const char* lanewise_device_why_not_gpu(lanewise_device device);
int lanewise_device_synchronize(lanewise_device device);

/* Objects made from now on take all their memory from `allocate`, which aligns it to 16 bytes or returns
 * NULL. Work that uses the memory may still be queued on `stream` when `deallocate` is called. */
int lanewise_device_set_allocator(lanewise_device device,
                                  void* (*allocate)(size_t bytes, void* stream, void* pool),
                                  void (*deallocate)(void* memory, size_t bytes, void* stream, void* pool),
                                  void* pool);

/* Memory on the device, for programs that do not call CUDA themselves. */
int lanewise_device_allocate(lanewise_device device, size_t bytes, void** memory);
void lanewise_device_deallocate(lanewise_device device, void* memory, size_t bytes);
/* Within the device, or between it and the host. Waits. */
int lanewise_device_copy(lanewise_device device, void* to, const void* from, size_t bytes);

/* ---- Views ---- */

/* Entry k of lane l is data[l*lane_stride + k*entry_stride]. Strides count elements of the solver's scalar.
 */
typedef struct {
  const void* data;
  int64_t lanes, entries, lane_stride, entry_stride;
} lanewise_input;

typedef struct {
  void* data;
  int64_t lanes, entries, lane_stride, entry_stride;
} lanewise_output;

/* Dense matrices. Row i and column j of lane l is data[l*lane_stride + i*row_stride + j*column_stride]. */
typedef struct {
  const void* data;
  int64_t lanes, rows, cols, lane_stride, row_stride, column_stride;
} lanewise_matrices;

/* ---- The solver ---- */

typedef struct lanewise_solver_s* lanewise_solver;

typedef LANEWISE_C_ENUM { LANEWISE_DOUBLE, LANEWISE_FLOAT } lanewise_scalar;

int lanewise_solver_create(lanewise_device device, lanewise_scalar scalar, lanewise_solver* solver);
void lanewise_solver_free(lanewise_solver solver);

typedef LANEWISE_C_ENUM { LANEWISE_METHOD_LU, LANEWISE_METHOD_CHOLESKY, LANEWISE_METHOD_QR } lanewise_method;
typedef LANEWISE_C_ENUM { LANEWISE_PIVOTING_PARTIAL, LANEWISE_PIVOTING_DIAGONAL_FIRST } lanewise_pivoting;
typedef LANEWISE_C_ENUM { LANEWISE_FACTORS_WORKING, LANEWISE_FACTORS_SINGLE } lanewise_factors;
typedef LANEWISE_C_ENUM {
  LANEWISE_ORDERING_AUTOMATIC,
  LANEWISE_ORDERING_AMD,
  LANEWISE_ORDERING_NATURAL,
  LANEWISE_ORDERING_REVERSE_CUTHILL_MCKEE,
  LANEWISE_ORDERING_METIS
} lanewise_ordering;

/* As lanewise::Options: each default is the first of its list. All come before the shape is set. */
int lanewise_solver_set_backend(lanewise_solver solver, const char* backend);
int lanewise_solver_set_method(lanewise_solver solver, lanewise_method method);
int lanewise_solver_set_pivoting(lanewise_solver solver, lanewise_pivoting pivoting);
int lanewise_solver_set_factors(lanewise_solver solver, lanewise_factors factors);
int lanewise_solver_set_ordering(lanewise_solver solver, lanewise_ordering ordering);
int lanewise_solver_set_singularity_tolerance(lanewise_solver solver, double tolerance);

typedef LANEWISE_C_ENUM { LANEWISE_COLUMN_MAJOR, LANEWISE_ROW_MAJOR } lanewise_order;

/* The shape. A sparse pattern is CSC in column-major order and CSR in row-major. Its arrays are on the host,
 * count from 0 and are copied. `starts` has n + 1 elements, and `indices` has `entries`. */
int lanewise_solver_set_dense(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order);
int lanewise_solver_set_sparse(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order,
                               int64_t entries, const int* starts, const int* indices);
int lanewise_solver_set_sparse64(lanewise_solver solver, int64_t lanes, int64_t n, lanewise_order order,
                                 int64_t entries, const int64_t* starts, const int64_t* indices);

/* From now on the solver has this many lanes, at most those of its shape. A new count drops the factors. */
int lanewise_solver_set_active_lanes(lanewise_solver solver, int64_t lanes);
/* Later work goes to this cudaStream_t, behind what the old stream holds. The factors are kept. */
int lanewise_solver_set_stream(lanewise_solver solver, void* stream);
/* The next factorisation of a sparse LU waits for the device, and chooses its shared pivots afresh. */
int lanewise_solver_reanalyse(lanewise_solver solver);

int lanewise_solver_factor(lanewise_solver solver, const lanewise_input* a);
/* Factors mass - gamma*jacobian. `lane_gamma` replaces gamma unless it is NULL. A NULL mass is the identity.
 */
int lanewise_solver_factor_shifted(lanewise_solver solver, const lanewise_input* jacobian, double gamma,
                                   const lanewise_input* lane_gamma, const lanewise_input* mass);

/* The same two for dense lanes with a stride for each axis, whatever order the shape was given. */
int lanewise_solver_factor_matrices(lanewise_solver solver, const lanewise_matrices* a);
int lanewise_solver_factor_shifted_matrices(lanewise_solver solver, const lanewise_matrices* jacobian,
                                            double gamma, const lanewise_input* lane_gamma,
                                            const lanewise_matrices* mass);

int lanewise_solver_solve(lanewise_solver solver, const lanewise_output* b);
int lanewise_solver_solve_transposed(lanewise_solver solver, const lanewise_output* b);

typedef LANEWISE_C_ENUM {
  LANEWISE_REASON_NONE,
  LANEWISE_REASON_SINGULAR,
  LANEWISE_REASON_NOT_FINITE,
  LANEWISE_REASON_NOT_POSITIVE_DEFINITE,
  LANEWISE_REASON_UNSTABLE,
  LANEWISE_REASON_NOT_FACTORED = 7 /* Those between belong to the plans. */
} lanewise_reason;

/* Such as "singular". Static. */
const char* lanewise_reason_text(lanewise_reason reason);

typedef struct {
  int64_t failed;     /* How many lanes failed. */
  int64_t first_lane; /* The lowest of them, from 0, or -1. */
  int64_t position;   /* The column, from 0, at which it stopped. */
  int64_t fell_back;  /* How many lanes had to be factored again, with partial pivoting. */
  lanewise_reason reason;
} lanewise_report;

/* Waits for the device. */
int lanewise_solver_check(lanewise_solver solver, lanewise_report* report);

typedef struct {
  uint8_t reason; /* A lanewise_reason. */
  uint8_t fell_back;
  int32_t position;
} lanewise_lane_status;

/* One for each lane, in the device's memory. Valid until the shape or the active lanes change. */
int lanewise_solver_lane_status(lanewise_solver solver, const lanewise_lane_status** status);

/* The backend in use, why it was chosen, and the bytes that the solver holds. Each pointer may be NULL. The
 * texts are valid until the next call on the solver. */
int lanewise_solver_describe(lanewise_solver solver, const char** backend, const char** reason,
                             size_t* bytes);

LANEWISE_END_C_API

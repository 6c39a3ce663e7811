/* The staged integrator for C. Each function wraps a member of lanewise::ode::StagedIntegrator, which
 * docs/ode.md describes. In the structures that you fill in, a member that is zero has its default. */
#pragma once

#include <lanewise/lanewise.h>

LANEWISE_BEGIN_C_API

/* The lanes in flight, which are some of yours in no fixed order. All is in the device's memory. */
typedef struct {
  int64_t count;
  const int64_t* lanes; /* Which of your lanes each is. */
  const void* t;        /* Each one's own time. */
  lanewise_input y;
  void* stream; /* On a GPU: the cudaStream_t on which to enqueue the work. */
} lanewise_ode_points;

/* Writes lane k of `out` for point k, and returns 0. Anything else cancels the lanes that are not done, and
 * makes advance return LANEWISE_OTHER_ERROR. To fail one lane, write a NaN. */
typedef int (*lanewise_ode_callback)(const lanewise_ode_points* points, const lanewise_output* out,
                                     void* user);

typedef struct {
  int direction; /* 1 for rising, -1 for falling, 0 for either. */
  int terminal;
} lanewise_ode_event;

/* M y' = f(t, y). Its arrays are on the host, and are copied. */
typedef struct {
  lanewise_scalar scalar;
  int64_t n;
  lanewise_order order; /* Of the Jacobian and the mass. */
  const int* starts; /* With `indices`, their pattern as for lanewise_solver_set_sparse. NULL means dense. */
  const int* indices;
  lanewise_ode_callback slope;
  lanewise_ode_callback jacobian;
  lanewise_ode_callback time_derivative;
  int autonomous;
  const double* mass; /* It has the Jacobian's entries. NULL means the identity. */
  int event_count;
  const lanewise_ode_event* events;
  lanewise_ode_callback event_values;
  void* user; /* Every callback is given it. */
} lanewise_ode_model;

typedef LANEWISE_C_ENUM { LANEWISE_RODAS5P, LANEWISE_RODAS4P2, LANEWISE_RODAS3P } lanewise_ode_method;

/* As lanewise::ode::Options. Its arrays are on the host, and are copied. */
typedef struct {
  double rtol, atol;
  const double* atols; /* One for each component, in place of atol. */
  lanewise_ode_method method;
  double first_step, max_step;
  int max_steps;
  int64_t non_negative_count;
  const int64_t* non_negative;
  int reuse_steps, keep_failed_states;
  int64_t most_live_lanes;
} lanewise_ode_options;

typedef struct lanewise_ode_s* lanewise_ode;

/* `options` may be NULL. */
int lanewise_ode_create(lanewise_device device, int64_t lanes, const lanewise_ode_model* model,
                        const lanewise_ode_options* options, lanewise_ode* ode);
void lanewise_ode_free(lanewise_ode ode);

/* An array of times is on the host, and a view is in the device's memory. A NULL view is an empty one. */
int lanewise_ode_set_stops(lanewise_ode ode, int64_t count, const double* times);
int lanewise_ode_set_lane_stops(lanewise_ode ode, const lanewise_input* times);
int lanewise_ode_set_saves(lanewise_ode ode, int64_t count, const double* times,
                           const lanewise_output* states);
int lanewise_ode_set_lane_saves(lanewise_ode ode, const lanewise_input* times, const lanewise_output* states);
/* `which` views ints. */
int lanewise_ode_set_event_log(lanewise_ode ode, const lanewise_output* times, const lanewise_output* which,
                               const lanewise_output* states);
int lanewise_ode_set_first_steps(lanewise_ode ode, const lanewise_input* steps);
/* `progress` returns 0 to go on, and anything else to cancel. */
int lanewise_ode_set_progress(lanewise_ode ode, int (*progress)(double share, void* user), void* user);
int lanewise_ode_set_active_lanes(lanewise_ode ode, int64_t lanes);
int lanewise_ode_set_stream(lanewise_ode ode, void* stream);

/* Both wait for the device. A lane that fails is no error: see lanewise_ode_check. */
int lanewise_ode_advance(lanewise_ode ode, const lanewise_output* y, double from, double to);
/* With one entry a lane in each of `from` and `to`. */
int lanewise_ode_advance_lanes(lanewise_ode ode, const lanewise_output* y, const lanewise_input* from,
                               const lanewise_input* to);

typedef LANEWISE_C_ENUM {
  LANEWISE_ODE_SUCCESS,
  LANEWISE_ODE_EVENT, /* Also a success. */
  LANEWISE_ODE_NOT_STARTED,
  LANEWISE_ODE_CANCELLED,
  LANEWISE_ODE_TOO_MANY_STEPS,
  LANEWISE_ODE_STEP_TOO_SMALL,
  LANEWISE_ODE_NOT_FINITE,
  LANEWISE_ODE_SINGULAR,
  LANEWISE_ODE_INCONSISTENT,
  LANEWISE_ODE_NEGATIVE,
  LANEWISE_ODE_BAD_TIMES
} lanewise_ode_outcome;

/* Its name, and what to change. Both texts are static. */
const char* lanewise_ode_outcome_text(lanewise_ode_outcome outcome);
const char* lanewise_ode_advice(lanewise_ode_outcome outcome);

typedef struct {
  int64_t failed;     /* How many lanes failed, or were cancelled. */
  int64_t first_lane; /* The lowest of them, or -1. */
  double time;        /* The time that it reached. */
  lanewise_ode_outcome outcome;
} lanewise_ode_report;

int lanewise_ode_check(lanewise_ode ode, lanewise_ode_report* report);

/* As lanewise::ode::LaneResult. */
typedef struct {
  uint8_t outcome; /* A lanewise_ode_outcome. */
  uint8_t fell_back;
  int32_t steps, rejected, events;
  double time, step;
} lanewise_ode_result;

/* One for each lane, in the device's memory. */
int lanewise_ode_lane_results(lanewise_ode ode, const lanewise_ode_result** results);

LANEWISE_END_C_API

! The staged integrator for Fortran 2018. Each name means what it does in ode.h, and the conventions are
! those of lanewise.f90. The handle is a type(c_ptr), and callbacks are given through c_funloc.
module lanewise_ode
  use, intrinsic :: iso_c_binding
  use lanewise, only: lanewise_view
  implicit none

  integer(c_int), parameter :: lanewise_rodas5p = 0, lanewise_rodas4p2 = 1, lanewise_rodas3p = 2
  integer(c_int), parameter :: lanewise_ode_success = 0, lanewise_ode_event = 1, &
                               lanewise_ode_not_started = 2, lanewise_ode_cancelled = 3, &
                               lanewise_ode_too_many_steps = 4, lanewise_ode_step_too_small = 5, &
                               lanewise_ode_not_finite = 6, lanewise_ode_singular = 7, &
                               lanewise_ode_inconsistent = 8, lanewise_ode_negative = 9, &
                               lanewise_ode_bad_times = 10

  type, bind(c) :: lanewise_ode_points
    integer(c_int64_t) :: count
    type(c_ptr) :: lanes, t
    type(lanewise_view) :: y
    type(c_ptr) :: stream
  end type

  ! C's lanewise_ode_event. Fortran ignores case, so that name is the outcome's.
  type, bind(c) :: lanewise_ode_event_kind
    integer(c_int) :: direction = 0, terminal = 0
  end type

  type, bind(c) :: lanewise_ode_model
    integer(c_int) :: scalar = 0
    integer(c_int64_t) :: n = 0
    integer(c_int) :: order = 0
    type(c_ptr) :: starts = c_null_ptr, indices = c_null_ptr
    type(c_funptr) :: slope = c_null_funptr, jacobian = c_null_funptr, time_derivative = c_null_funptr
    integer(c_int) :: autonomous = 0
    type(c_ptr) :: mass = c_null_ptr
    integer(c_int) :: event_count = 0
    type(c_ptr) :: events = c_null_ptr
    type(c_funptr) :: event_values = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
  end type

  type, bind(c) :: lanewise_ode_options
    real(c_double) :: rtol = 0, atol = 0
    type(c_ptr) :: atols = c_null_ptr
    integer(c_int) :: method = 0
    real(c_double) :: first_step = 0, max_step = 0
    integer(c_int) :: max_steps = 0
    integer(c_int64_t) :: non_negative_count = 0
    type(c_ptr) :: non_negative = c_null_ptr
    integer(c_int) :: reuse_steps = 0, keep_failed_states = 0
    integer(c_int64_t) :: most_live_lanes = 0
  end type

  type, bind(c) :: lanewise_ode_report
    integer(c_int64_t) :: failed, first_lane
    real(c_double) :: time
    integer(c_int) :: outcome
  end type

  type, bind(c) :: lanewise_ode_result
    integer(c_int8_t) :: outcome, fell_back
    integer(c_int32_t) :: steps, rejected, events
    real(c_double) :: time, step
  end type

  abstract interface
    integer(c_int) function lanewise_ode_callback(points, out, user) bind(c)
      import
      type(lanewise_ode_points), intent(in) :: points
      type(lanewise_view), intent(in) :: out
      type(c_ptr), value :: user
    end function

    integer(c_int) function lanewise_ode_progress_fn(share, user) bind(c)
      import
      real(c_double), value :: share
      type(c_ptr), value :: user
    end function
  end interface

  interface
    integer(c_int) function lanewise_ode_create(device, lanes, model, options, ode) bind(c)
      import
      type(c_ptr), value :: device
      integer(c_int64_t), value :: lanes
      type(lanewise_ode_model), intent(in) :: model
      type(lanewise_ode_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: ode
    end function

    subroutine lanewise_ode_free(ode) bind(c)
      import
      type(c_ptr), value :: ode
    end subroutine

    integer(c_int) function lanewise_ode_set_stops(ode, count, times) bind(c)
      import
      type(c_ptr), value :: ode
      integer(c_int64_t), value :: count
      real(c_double), intent(in), optional :: times(*)
    end function

    integer(c_int) function lanewise_ode_set_lane_stops(ode, times) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in), optional :: times
    end function

    integer(c_int) function lanewise_ode_set_saves(ode, count, times, states) bind(c)
      import
      type(c_ptr), value :: ode
      integer(c_int64_t), value :: count
      real(c_double), intent(in), optional :: times(*)
      type(lanewise_view), intent(in), optional :: states
    end function

    integer(c_int) function lanewise_ode_set_lane_saves(ode, times, states) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in), optional :: times, states
    end function

    integer(c_int) function lanewise_ode_set_event_log(ode, times, which, states) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in), optional :: times, which, states
    end function

    integer(c_int) function lanewise_ode_set_first_steps(ode, steps) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in), optional :: steps
    end function

    integer(c_int) function lanewise_ode_set_progress(ode, progress, user) bind(c)
      import
      type(c_ptr), value :: ode, user
      type(c_funptr), value :: progress
    end function

    integer(c_int) function lanewise_ode_set_active_lanes(ode, lanes) bind(c)
      import
      type(c_ptr), value :: ode
      integer(c_int64_t), value :: lanes
    end function

    integer(c_int) function lanewise_ode_set_stream(ode, stream) bind(c)
      import
      type(c_ptr), value :: ode, stream
    end function

    integer(c_int) function lanewise_ode_advance(ode, y, from, to) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in) :: y
      real(c_double), value :: from, to
    end function

    integer(c_int) function lanewise_ode_advance_lanes(ode, y, from, to) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_view), intent(in) :: y, from, to
    end function

    type(c_ptr) function lanewise_ode_outcome_text(outcome) bind(c)
      import
      integer(c_int), value :: outcome
    end function

    type(c_ptr) function lanewise_ode_advice(outcome) bind(c)
      import
      integer(c_int), value :: outcome
    end function

    integer(c_int) function lanewise_ode_check(ode, report) bind(c)
      import
      type(c_ptr), value :: ode
      type(lanewise_ode_report), intent(out) :: report
    end function

    integer(c_int) function lanewise_ode_lane_results(ode, results) bind(c)
      import
      type(c_ptr), value :: ode
      type(c_ptr), intent(out) :: results
    end function
  end interface
end module

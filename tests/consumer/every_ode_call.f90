! Calls every function of lanewise_ode, so that a wrong type or a missing `value` shows in an answer.
! The model is y' = -k y, with a rate k for each lane, and an event where y falls to a half.
module decay
  use, intrinsic :: iso_c_binding
  use lanewise
  use lanewise_ode
  implicit none

contains

  ! The first entry of each lane.
  function firsts(view)
    type(lanewise_view), intent(in) :: view
    real(c_double), pointer :: firsts(:), entries(:)
    call c_f_pointer(view%data, entries, [(view%lanes - 1)*view%lane_stride + 1])
    firsts => entries(::view%lane_stride)
  end function

  integer(c_int) function slope(points, out, user) bind(c)
    type(lanewise_ode_points), intent(in) :: points
    type(lanewise_view), intent(in) :: out
    type(c_ptr), value :: user
    integer(c_int64_t), pointer :: lanes(:)
    real(c_double), pointer :: rates(:), f(:)
    call c_f_pointer(user, rates, [2])
    call c_f_pointer(points%lanes, lanes, [points%count])
    f => firsts(out)
    f = -rates(lanes + 1)*firsts(points%y)
    slope = 0
  end function

  integer(c_int) function above_half(points, out, user) bind(c)
    type(lanewise_ode_points), intent(in) :: points
    type(lanewise_view), intent(in) :: out
    type(c_ptr), value :: user
    real(c_double), pointer :: g(:)
    g => firsts(out)
    g = firsts(points%y) - 0.5d0
    above_half = merge(0, 1, c_associated(user))
  end function

  integer(c_int) function note_share(share, user) bind(c)
    real(c_double), value :: share
    type(c_ptr), value :: user
    real(c_double), pointer :: done
    call c_f_pointer(user, done)
    done = share
    note_share = 0
  end function
end module

program every_ode_call
  use decay
  implicit none

  integer(c_int64_t), parameter :: lanes = 2
  real(c_double), target :: rates(lanes) = [1, 3], y(lanes), saved(lanes), done = 0
  type(lanewise_ode_event_kind), target :: halving = lanewise_ode_event_kind(direction=-1)
  procedure(lanewise_ode_callback), pointer :: callback => slope
  procedure(lanewise_ode_progress_fn), pointer :: progress => note_share
  type(lanewise_ode_model) :: model
  type(c_ptr) :: device, ode

  model = lanewise_ode_model(n=1, slope=c_funloc(callback), autonomous=1, event_count=1, &
                             events=c_loc(halving), event_values=c_funloc(above_half), user=c_loc(rates))
  call ok(lanewise_device_cpu(1, device))
  call ok(lanewise_ode_create(device, lanes, model, lanewise_ode_options(rtol=1d-10, atol=1d-12), ode))
  call ok(lanewise_ode_set_stream(ode, c_null_ptr))
  call shared_times()
  call times_of_lanes()
  call lanewise_ode_free(ode)
  call too_few_steps()
  call lanewise_device_free(device)
  print '(a)', "all calls work"

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop "expected "//what//". "//lanewise_string(lanewise_last_error())
  end subroutine

  subroutine ok(status)
    integer(c_int), intent(in) :: status
    call expect(status == lanewise_ok, "success")
  end subroutine

  subroutine expect_near(found, exact, what)
    real(c_double), intent(in) :: found(:), exact(:)
    character(*), intent(in) :: what
    call expect(all(abs(found - exact) < 1d-8), what)
  end subroutine

  type(lanewise_view) function one_each(array)
    real(c_double), target, intent(in) :: array(lanes)
    one_each = lanewise_view(c_loc(array), lanes, 1, 1, 1)
  end function

  subroutine shared_times()
    real(c_double), target :: halved_at(lanes), halves(lanes)
    integer(c_int), target :: which(lanes)
    y = 1
    which = -1
    call ok(lanewise_ode_set_stops(ode, 1_c_int64_t, [0.75d0]))
    call ok(lanewise_ode_set_saves(ode, 1_c_int64_t, [0.5d0], one_each(saved)))
    call ok(lanewise_ode_set_event_log(ode, one_each(halved_at), lanewise_view(c_loc(which), lanes, 1, 1, 1), &
                                       one_each(halves)))
    call ok(lanewise_ode_set_progress(ode, c_funloc(progress), c_loc(done)))
    call ok(lanewise_ode_advance(ode, one_each(y), 0d0, 1d0))
    call expect_near(y, exp(-rates), "the states at 1")
    call expect_near(saved, exp(-rates/2), "the states at 0.5")
    call expect_near(halved_at, log(2d0)/rates, "the half-lives")
    call expect(all(which == 0) .and. done > 0.99, "the event's number, and a finished run")
    call ok(lanewise_ode_set_event_log(ode))
  end subroutine

  subroutine times_of_lanes()
    real(c_double), target :: from(lanes) = [1, 2], to(lanes) = [2, 4], between(lanes) = [1.5, 3.0]
    real(c_double), target :: first_steps(lanes) = 1d-3
    type(lanewise_ode_result), pointer :: results(:)
    type(c_ptr) :: found
    y = 1
    call ok(lanewise_ode_set_lane_stops(ode, one_each(between)))
    call ok(lanewise_ode_set_lane_saves(ode, one_each(between), one_each(saved)))
    call ok(lanewise_ode_set_first_steps(ode, one_each(first_steps)))
    call ok(lanewise_ode_advance_lanes(ode, one_each(y), one_each(from), one_each(to)))
    call expect_near(y, exp(-rates*(to - from)), "each lane's own end")
    call expect_near(saved, exp(-rates*(between - from)), "each lane's own save")
    call ok(lanewise_ode_lane_results(ode, found))
    call c_f_pointer(found, results, [lanes])
    call expect_near(results%time, to, "the times reached")
    call expect(all(results%outcome == lanewise_ode_success .and. results%events == 1), "one event each")
    call expect(lanewise_ode_set_active_lanes(ode, lanes + 1) == lanewise_usage_error, "a refusal")
    call ok(lanewise_ode_set_active_lanes(ode, lanes - 1))
  end subroutine

  subroutine too_few_steps()
    type(lanewise_ode_report) :: report
    y = 1
    call ok(lanewise_ode_create(device, lanes, model, &
                                lanewise_ode_options(max_step=0.125, max_steps=2, keep_failed_states=1), ode))
    call ok(lanewise_ode_advance(ode, one_each(y), 0d0, 1d0))
    call ok(lanewise_ode_check(ode, report))
    call expect(report%failed == lanes .and. report%outcome == lanewise_ode_too_many_steps, "two failures")
    call expect(report%time <= 0.25 .and. abs(y(1) - exp(-report%time)) < 1d-5, "the last good state")
    call expect(index(lanewise_string(lanewise_ode_outcome_text(report%outcome)), "steps") > 0, "its name")
    call expect(index(lanewise_string(lanewise_ode_advice(report%outcome)), "max_steps") > 0, "advice")
    call lanewise_ode_free(ode)
  end subroutine
end program

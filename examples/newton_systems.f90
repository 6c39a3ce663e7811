! Fortran: (I - gamma*J) x = b in two lanes, on one CPU thread. Link lanewise::fortran.
program newton_systems
  use, intrinsic :: iso_c_binding
  use lanewise
  implicit none

  integer(c_int64_t), parameter :: n = 2, lanes = 2
  real(c_double), parameter :: gamma = 0.5
  real(c_double), target :: jacobians(n, n, lanes) = reshape([-2, 0, 2, -6, -6, 2, 0, -2], [n, n, lanes])
  real(c_double), target :: x(n, lanes) = reshape([0, 8, 12, 5], [n, lanes])
  type(c_ptr) :: solver
  type(lanewise_report) :: report

  call require(lanewise_solver_create(c_null_ptr, lanewise_double, solver))
  call require(lanewise_solver_set_dense(solver, lanes, n, lanewise_column_major))
  call require(lanewise_solver_factor_shifted(solver, lanewise_view(c_loc(jacobians), lanes, n*n, n*n, 1), gamma))
  call require(lanewise_solver_solve(solver, lanewise_view(c_loc(x), lanes, n, n, 1)))
  call require(lanewise_solver_check(solver, report))
  call lanewise_solver_free(solver)

  if (report%failed > 0) error stop "a lane is "//lanewise_string(lanewise_reason_text(report%reason))
  print '(4f4.1)', x

contains

  subroutine require(status)
    integer(c_int), intent(in) :: status
    if (status /= lanewise_ok) error stop lanewise_string(lanewise_last_error())
  end subroutine
end program

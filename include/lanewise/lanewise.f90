! The C API for Fortran 2018. Each name means what it does in lanewise.h, which documents it.
!
! Handles, streams and the device's memory are type(c_ptr). Where C takes NULL for a view or a result, leave
! the argument out. A C string that comes back is read with lanewise_string, and one that goes in must end in
! c_null_char. Lanes, columns and sparse indices count from 0, as in C.
!
! Compiled modules suit only one compiler, so this is installed as source: see lanewise::fortran.
module lanewise
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: lanewise_ok = 0, lanewise_usage_error = -1, lanewise_out_of_memory = -2, &
                               lanewise_device_error = -3, lanewise_other_error = -4
  integer(c_int), parameter :: lanewise_double = 0, lanewise_float = 1
  integer(c_int), parameter :: lanewise_method_lu = 0, lanewise_method_cholesky = 1, lanewise_method_qr = 2
  integer(c_int), parameter :: lanewise_pivoting_partial = 0, lanewise_pivoting_diagonal_first = 1
  integer(c_int), parameter :: lanewise_factors_working = 0, lanewise_factors_single = 1
  integer(c_int), parameter :: lanewise_ordering_automatic = 0, lanewise_ordering_amd = 1, &
                               lanewise_ordering_natural = 2, lanewise_ordering_reverse_cuthill_mckee = 3, &
                               lanewise_ordering_metis = 4
  integer(c_int), parameter :: lanewise_column_major = 0, lanewise_row_major = 1
  integer(c_int), parameter :: lanewise_reason_none = 0, lanewise_reason_singular = 1, &
                               lanewise_reason_not_finite = 2, lanewise_reason_not_positive_definite = 3, &
                               lanewise_reason_unstable = 4, lanewise_reason_not_factored = 7

  ! Both lanewise_input and lanewise_output.
  type, bind(c) :: lanewise_view
    type(c_ptr) :: data
    integer(c_int64_t) :: lanes, entries, lane_stride, entry_stride
  end type

  type, bind(c) :: lanewise_matrices
    type(c_ptr) :: data
    integer(c_int64_t) :: lanes, rows, cols, lane_stride, row_stride, column_stride
  end type

  type, bind(c) :: lanewise_report
    integer(c_int64_t) :: failed, first_lane, position, fell_back
    integer(c_int) :: reason
  end type

  type, bind(c) :: lanewise_lane_status
    integer(c_int8_t) :: reason, fell_back
    integer(c_int32_t) :: position
  end type

  ! What lanewise_device_set_allocator takes, through c_funloc.
  abstract interface
    type(c_ptr) function lanewise_allocate_fn(bytes, stream, pool) bind(c)
      import
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: stream, pool
    end function

    subroutine lanewise_deallocate_fn(memory, bytes, stream, pool) bind(c)
      import
      type(c_ptr), value :: memory, stream, pool
      integer(c_size_t), value :: bytes
    end subroutine
  end interface

  interface
    type(c_ptr) function lanewise_last_error() bind(c)
      import
    end function

    integer(c_int) function lanewise_version() bind(c)
      import
    end function

    integer(c_int) function lanewise_device_cpu(threads, device) bind(c)
      import
      integer(c_int), value :: threads
      type(c_ptr), intent(out) :: device
    end function

    integer(c_int) function lanewise_device_cuda(stream, device) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: device
    end function

    integer(c_int) function lanewise_device_cuda_on(gpu, stream, device) bind(c)
      import
      integer(c_int), value :: gpu
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: device
    end function

    integer(c_int) function lanewise_device_best(device) bind(c)
      import
      type(c_ptr), intent(out) :: device
    end function

    subroutine lanewise_device_free(device) bind(c)
      import
      type(c_ptr), value :: device
    end subroutine

    integer(c_int) function lanewise_device_is_gpu(device) bind(c)
      import
      type(c_ptr), value :: device
    end function

    type(c_ptr) function lanewise_device_why_not_gpu(device) bind(c)
      import
      type(c_ptr), value :: device
    end function

    integer(c_int) function lanewise_device_synchronize(device) bind(c)
      import
      type(c_ptr), value :: device
    end function

    integer(c_int) function lanewise_device_set_allocator(device, allocate, deallocate, pool) bind(c)
      import
      type(c_ptr), value :: device, pool
      type(c_funptr), value :: allocate, deallocate
    end function

    integer(c_int) function lanewise_device_allocate(device, bytes, memory) bind(c)
      import
      type(c_ptr), value :: device
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(out) :: memory
    end function

    subroutine lanewise_device_deallocate(device, memory, bytes) bind(c)
      import
      type(c_ptr), value :: device, memory
      integer(c_size_t), value :: bytes
    end subroutine

    integer(c_int) function lanewise_device_copy(device, to, from, bytes) bind(c)
      import
      type(c_ptr), value :: device, to, from
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function lanewise_solver_create(device, scalar, solver) bind(c)
      import
      type(c_ptr), value :: device
      integer(c_int), value :: scalar
      type(c_ptr), intent(out) :: solver
    end function

    subroutine lanewise_solver_free(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function lanewise_solver_set_backend(solver, backend) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: backend(*)
    end function

    integer(c_int) function lanewise_solver_set_method(solver, method) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: method
    end function

    integer(c_int) function lanewise_solver_set_pivoting(solver, pivoting) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: pivoting
    end function

    integer(c_int) function lanewise_solver_set_factors(solver, factors) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: factors
    end function

    integer(c_int) function lanewise_solver_set_ordering(solver, ordering) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: ordering
    end function

    integer(c_int) function lanewise_solver_set_singularity_tolerance(solver, tolerance) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), value :: tolerance
    end function

    integer(c_int) function lanewise_solver_set_dense(solver, lanes, n, order) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: lanes, n
      integer(c_int), value :: order
    end function

    integer(c_int) function lanewise_solver_set_sparse(solver, lanes, n, order, entries, starts, indices) &
        bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: lanes, n, entries
      integer(c_int), value :: order
      integer(c_int), intent(in) :: starts(*), indices(*)
    end function

    integer(c_int) function lanewise_solver_set_sparse64(solver, lanes, n, order, entries, starts, indices) &
        bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: lanes, n, entries
      integer(c_int), value :: order
      integer(c_int64_t), intent(in) :: starts(*), indices(*)
    end function

    integer(c_int) function lanewise_solver_set_active_lanes(solver, lanes) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: lanes
    end function

    integer(c_int) function lanewise_solver_set_stream(solver, stream) bind(c)
      import
      type(c_ptr), value :: solver, stream
    end function

    integer(c_int) function lanewise_solver_reanalyse(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function lanewise_solver_factor(solver, a) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_view), intent(in) :: a
    end function

    integer(c_int) function lanewise_solver_factor_shifted(solver, jacobian, gamma, lane_gamma, mass) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_view), intent(in) :: jacobian
      real(c_double), value :: gamma
      type(lanewise_view), intent(in), optional :: lane_gamma, mass
    end function

    integer(c_int) function lanewise_solver_factor_matrices(solver, a) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_matrices), intent(in) :: a
    end function

    integer(c_int) function lanewise_solver_factor_shifted_matrices(solver, jacobian, gamma, lane_gamma, mass) &
        bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_matrices), intent(in) :: jacobian
      real(c_double), value :: gamma
      type(lanewise_view), intent(in), optional :: lane_gamma
      type(lanewise_matrices), intent(in), optional :: mass
    end function

    integer(c_int) function lanewise_solver_solve(solver, b) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_view), intent(in) :: b
    end function

    integer(c_int) function lanewise_solver_solve_transposed(solver, b) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_view), intent(in) :: b
    end function

    type(c_ptr) function lanewise_reason_text(reason) bind(c)
      import
      integer(c_int), value :: reason
    end function

    integer(c_int) function lanewise_solver_check(solver, report) bind(c)
      import
      type(c_ptr), value :: solver
      type(lanewise_report), intent(out) :: report
    end function

    integer(c_int) function lanewise_solver_lane_status(solver, status) bind(c)
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(out) :: status
    end function

    integer(c_int) function lanewise_solver_describe(solver, backend, reason, bytes) bind(c)
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(out), optional :: backend, reason
      integer(c_size_t), intent(out), optional :: bytes
    end function
  end interface

contains

  ! The text of a C string, such as lanewise_last_error(). A null pointer gives no text.
  function lanewise_string(c_string) result(text)
    type(c_ptr), intent(in) :: c_string
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    interface
      integer(c_size_t) function strlen(c_string) bind(c)
        import
        type(c_ptr), value :: c_string
      end function
    end interface

    text = ""
    if (.not. c_associated(c_string)) return
    call c_f_pointer(c_string, letters, [strlen(c_string)])
    text = repeat(" ", size(letters))
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end function
end module

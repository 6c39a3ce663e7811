! Calls every function of the module, so that a wrong type or a missing `value` shows in an answer.
module counting_pool
  use, intrinsic :: iso_c_binding
  use lanewise
  implicit none

contains

  type(c_ptr) function take(bytes, stream, pool) bind(c)
    integer(c_size_t), value :: bytes
    type(c_ptr), value :: stream, pool
    integer(c_size_t), pointer :: held
    call c_f_pointer(pool, held)
    held = held + bytes
    if (lanewise_device_allocate(c_null_ptr, bytes, take) /= lanewise_ok .or. c_associated(stream)) error stop
  end function

  subroutine give_back(memory, bytes, stream, pool) bind(c)
    type(c_ptr), value :: memory, stream, pool
    integer(c_size_t), value :: bytes
    integer(c_size_t), pointer :: held
    call c_f_pointer(pool, held)
    if (.not. c_associated(stream)) held = held - bytes
    call lanewise_device_deallocate(c_null_ptr, memory, bytes)
  end subroutine
end module

program every_call
  use, intrinsic :: iso_c_binding
  use counting_pool
  use lanewise
  implicit none

  ! Lane 0 is [[2, 1], [0, 4]], and lane 1 is singular.
  real(c_double), target :: a(2, 2, 2) = reshape([2, 0, 1, 4, 1, 2, 2, 4], [2, 2, 2])
  real(c_double), target :: gammas(2) = [-1, -1]
  integer(c_size_t), target :: held = 0
  procedure(lanewise_allocate_fn), pointer :: allocator => take
  procedure(lanewise_deallocate_fn), pointer :: deallocator => give_back
  type(c_ptr) :: device, solver

  call expect(lanewise_version() > 0, "the version")
  call devices()
  call dense()
  call sparse()
  call lanewise_device_free(device)
  call expect(held == 0, "all memory to come back")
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

  ! Lane 0 must take b to (1, 2).
  subroutine expect_solution(b, transposed)
    integer, intent(in) :: b(2)
    logical, intent(in) :: transposed
    real(c_double), target :: x(2)
    x = b
    if (transposed) call ok(lanewise_solver_solve_transposed(solver, lanewise_view(c_loc(x), 1, 2, 2, 1)))
    if (.not. transposed) call ok(lanewise_solver_solve(solver, lanewise_view(c_loc(x), 1, 2, 2, 1)))
    call expect(all(abs(x - [1, 2]) < 1e-14), "the solution (1, 2)")
  end subroutine

  subroutine devices()
    real(c_double), target :: copy(2, 2, 2)
    logical :: has_gpu
    call ok(lanewise_device_best(device))
    has_gpu = lanewise_device_is_gpu(device) == 1
    call expect(has_gpu .eqv. lanewise_string(lanewise_device_why_not_gpu(device)) == "", "a GPU or a reason")
    call lanewise_device_free(device)
    call expect(has_gpu .eqv. lanewise_device_cuda(c_null_ptr, device) == lanewise_ok, "the same answer")
    if (has_gpu) call lanewise_device_free(device)
    call expect(lanewise_device_cuda_on(1000, c_null_ptr, device) < 0, "no such GPU")

    call expect(lanewise_device_cpu(0, device) == lanewise_usage_error, "a refusal")
    call expect(index(lanewise_string(lanewise_last_error()), "threads is 0") > 0, "its cause")
    call ok(lanewise_device_cpu(2, device))
    call ok(lanewise_device_set_allocator(device, c_funloc(allocator), c_funloc(deallocator), c_loc(held)))
    call ok(lanewise_device_copy(device, c_loc(copy), c_loc(a), c_sizeof(a)))
    call ok(lanewise_device_synchronize(device))
    call expect(all(abs(copy - a) <= 0), "a copy")
  end subroutine

  subroutine dense()
    type(lanewise_report) :: report
    type(lanewise_lane_status), pointer :: statuses(:)
    type(lanewise_matrices) :: matrices
    type(c_ptr) :: pointer
    integer(c_size_t) :: bytes
    call ok(lanewise_solver_create(device, lanewise_double, solver))
    call ok(lanewise_solver_set_backend(solver, "eigen"//c_null_char))
    call ok(lanewise_solver_set_pivoting(solver, lanewise_pivoting_diagonal_first))
    call ok(lanewise_solver_set_factors(solver, lanewise_factors_working))
    call ok(lanewise_solver_set_dense(solver, 2_c_int64_t, 2_c_int64_t, lanewise_column_major))
    call ok(lanewise_solver_set_stream(solver, c_null_ptr))
    call ok(lanewise_solver_describe(solver, backend=pointer, bytes=bytes))
    call expect(lanewise_string(pointer) == "eigen" .and. bytes == held, "the description")

    call ok(lanewise_solver_factor(solver, lanewise_view(c_loc(a), 2, 4, 4, 1)))
    call ok(lanewise_solver_check(solver, report))
    call expect(report%failed == 1 .and. report%first_lane == 1 .and. report%position == 1, "a failed lane")
    call expect(lanewise_string(lanewise_reason_text(report%reason)) == "singular", "its reason")
    call ok(lanewise_solver_lane_status(solver, pointer))
    call c_f_pointer(pointer, statuses, [2])
    call expect(all(statuses%reason == [lanewise_reason_none, lanewise_reason_singular]), "both statuses")
    call expect(statuses(2)%position == 1, "its column")

    call ok(lanewise_solver_set_active_lanes(solver, 1_c_int64_t))
    call ok(lanewise_solver_factor_shifted(solver, lanewise_view(c_loc(a), 1, 4, 4, 1), -2.0_c_double))
    call expect_solution([9, 18], .false.)
    matrices = lanewise_matrices(c_loc(a), 1, 2, 2, 4, 1, 2)
    call ok(lanewise_solver_factor_matrices(solver, matrices))
    call expect_solution([2, 9], .true.)
    call ok(lanewise_solver_factor_shifted_matrices(solver, matrices, 0.0_c_double, &
                                                    lanewise_view(c_loc(gammas), 1, 1, 1, 1), matrices))
    call expect_solution([8, 16], .false.)
    call lanewise_solver_free(solver)
  end subroutine

  ! The pattern leaves out lane 0's zero.
  subroutine sparse()
    real(c_double), target :: values(3) = [2, 1, 4]
    integer(c_int64_t), parameter :: lanes = 1, n = 2, entries = 3
    call ok(lanewise_solver_create(device, lanewise_double, solver))
    call ok(lanewise_solver_set_ordering(solver, lanewise_ordering_natural))
    call ok(lanewise_solver_set_sparse(solver, lanes, n, lanewise_row_major, entries, [0, 2, 3], [0, 1, 1]))
    call ok(lanewise_solver_reanalyse(solver))
    call ok(lanewise_solver_factor(solver, lanewise_view(c_loc(values), lanes, entries, entries, 1)))
    call expect_solution([4, 8], .false.)
    call lanewise_solver_free(solver)

    call ok(lanewise_solver_create(device, lanewise_double, solver))
    call ok(lanewise_solver_set_method(solver, lanewise_method_qr))
    call ok(lanewise_solver_set_singularity_tolerance(solver, 1e-12_c_double))
    call ok(lanewise_solver_set_sparse64(solver, lanes, n, lanewise_column_major, entries, &
                                         [integer(c_int64_t) :: 0, 1, 3], [integer(c_int64_t) :: 0, 0, 1]))
    call ok(lanewise_solver_factor(solver, lanewise_view(c_loc(values), lanes, entries, entries, 1)))
    call expect_solution([4, 8], .false.)
    call lanewise_solver_free(solver)
  end subroutine
end program

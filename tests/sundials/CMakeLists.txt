add_library(lanewise_sundials_harness STATIC harness.cpp problems.cpp)
lanewise_target(lanewise_sundials_harness)
target_include_directories(lanewise_sundials_harness PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(lanewise_sundials_harness PUBLIC lanewise::sundials GTest::gtest)

function(sundials_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SUITES;LAUNCHER")
  add_executable(${target} ${arg_SOURCES})
  lanewise_target(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE lanewise_sundials_harness ${arg_LIBRARIES})
  foreach(suite ${arg_SUITES})
    lanewise_add_suite(sundials.${suite} ${suite} ${arg_LAUNCHER} $<TARGET_FILE:${target}>)
  endforeach()
endfunction()

# Two programs, because CVODES and IDAS have the same symbols as CVODE and IDA.
sundials_test_program(lanewise_sundials_tests
  SOURCES vector_test.cpp solver_test.cpp cvode_test.cpp packages_test.cpp sparse_test.cpp
    algebra_test.cpp constraint_test.cpp
  LIBRARIES SUNDIALS::cvode SUNDIALS::arkode SUNDIALS::ida SUNDIALS::kinsol
    $<TARGET_NAME_IF_EXISTS:SUNDIALS::nvecopenmp> GTest::gtest_main
  SUITES Vectors Solvers Cvode Packages SparseMatrices Algebra Constraints)
add_test(NAME cpu.sundials.Devices COMMAND lanewise_sundials_tests --gtest_filter=Devices.*)
add_test(NAME cpu.sundials.HostPointers COMMAND lanewise_sundials_tests --gtest_filter=HostPointers.*)
sundials_test_program(lanewise_sensitivity_tests
  SOURCES sensitivity_test.cpp
  LIBRARIES SUNDIALS::cvodes SUNDIALS::idas GTest::gtest_main
  SUITES Sensitivities)

add_executable(other_index_size other_index_size.c)
lanewise_target(other_index_size)
target_link_libraries(other_index_size PRIVATE lanewise::sundials)
add_test(NAME cpu.sundials.other_index_size COMMAND other_index_size)
set_tests_properties(cpu.sundials.other_index_size PROPERTIES
  PASS_REGULAR_EXPRESSION "with ${sundials_index_bits}-bit indices, but the program runs with another index size")

# The variables let Open MPI start in a container, as root, on one core.
set(two_ranks "${CMAKE_COMMAND}" -E env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2)
if(TARGET MPI::MPI_CXX AND TARGET SUNDIALS::nvecmpiplusx)
  sundials_test_program(lanewise_mpi_tests
    SOURCES mpi_test.cpp
    LIBRARIES SUNDIALS::cvode SUNDIALS::nvecmpiplusx MPI::MPI_CXX
    LAUNCHER ${two_ranks}
    SUITES Ranks)
endif()

if(LANEWISE_EXAMPLES)
  add_test(NAME cpu.sundials.pollu_sweep COMMAND pollu_sweep --device cpu --lanes 100)
  add_test(NAME cpu.sundials.why_not_gpu COMMAND pollu_sweep --lanes 1 --output why_not_gpu.csv)
  set_tests_properties(cpu.sundials.why_not_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
    PASS_REGULAR_EXPRESSION "CPU, [0-9]+ threads\n +because [^\n]*(GPU|CUDA).*lane 0 agrees")
  add_test(NAME cpu.sundials.pollu_sweep_cvode COMMAND pollu_sweep --device cpu --lanes 100 --cvode)
  set_tests_properties(cpu.sundials.pollu_sweep cpu.sundials.pollu_sweep_cvode PROPERTIES PASS_REGULAR_EXPRESSION "lane 0 agrees")
  add_test(NAME cpu.sundials.robertson COMMAND robertson)
  set_tests_properties(cpu.sundials.robertson PROPERTIES PASS_REGULAR_EXPRESSION "0.04: y.40. = 0.7158")
endif()
if(TARGET pollu_sweep_mpi)
  add_test(NAME cpu.sundials.sharded_sweep COMMAND "${CMAKE_COMMAND}" -DDEVICE=cpu "-DTWO_RANKS=${two_ranks}"
    -DALONE=$<TARGET_FILE:pollu_sweep> -DSHARDED=$<TARGET_FILE:pollu_sweep_mpi>
    -P "${CMAKE_CURRENT_SOURCE_DIR}/sharded_sweep.cmake")
endif()

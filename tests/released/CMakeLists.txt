# A user's project around the folder EXAMPLES of a release. It supplies what that folder's own CMake files expect.
cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES C CXX)
enable_testing()

find_package(lanewise 0.1 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
set(LANEWISE_SUNDIALS ${lanewise_sundials_FOUND})
set(LANEWISE_CUDA ${lanewise_WITH_CUDA})
if(LANEWISE_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

function(lanewise_target target)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-O1>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
  target_compile_definitions(${target} PRIVATE "LANEWISE_WITH_CUDA=$<BOOL:${LANEWISE_CUDA}>")
endfunction()

add_subdirectory("${EXAMPLES}" examples)

# The remaining arguments go to the program.
function(expect program expected)
  if(TARGET ${program})
    add_test(NAME ${program} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${program}>" "-DARGUMENTS=${ARGN}"
      "-DEXPECTED=${expected}" -P "${CMAKE_CURRENT_SOURCE_DIR}/../run_example.cmake")
    set_tests_properties(${program} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped")
  endif()
endfunction()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(newton_systems "${EXAMPLES}/newton_systems.f90")
  target_link_libraries(newton_systems PRIVATE lanewise::lanewise)
endif()

expect(two_lanes "^1 2 3 4")
expect(plans "^1 2 4 -1 1 3")
expect(dense_lanes "^.3, 2. and .5, 6.. Lane 1 is singular")
expect(newton_systems "^ 1.0 2.0 3.0 4.0")
expect(newton_graph "y.0.4. = 0.9852 3.39e-05 0.0148")
expect(robertson "0.04: y.40. = 0.7158")
expect(sparse_rods "rod 15: the middle is at 0.2062")
expect(pollu_sweep "lane 0 agrees with the published" --lanes 16)

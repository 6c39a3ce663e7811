# The remaining arguments are its libraries.
function(lanewise_example source)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  lanewise_target(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# newton_systems.f90 is built by tests/consumer, so that the project itself needs no Fortran compiler.
lanewise_example(two_lanes.cpp lanewise::lanewise)
lanewise_example(dropping_lanes.cpp lanewise::lanewise)
lanewise_example(sparse_lanes.cpp lanewise::lanewise)
lanewise_example(plans.cpp lanewise::lanewise)
lanewise_example(dense_lanes.c lanewise::lanewise)
if(LANEWISE_CUDA)
  lanewise_example(newton_graph.cu lanewise::lanewise)
endif()

if(LANEWISE_SUNDIALS)
  add_subdirectory(pollu_sweep)
  lanewise_example(robertson.c lanewise::sundials SUNDIALS::cvode)
  lanewise_example(sparse_rods.c lanewise::sundials SUNDIALS::cvode m)
endif()

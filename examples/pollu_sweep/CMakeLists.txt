# In a project of your own, start with find_package(lanewise REQUIRED COMPONENTS sundials).
add_library(pollu STATIC command_line.cpp report.cpp with_cvode.cpp)
lanewise_model_sources(pollu with_own_steps.cu)
lanewise_target(pollu)
target_link_libraries(pollu PUBLIC lanewise::ode lanewise::sundials SUNDIALS::cvode OpenMP::OpenMP_CXX)
if(LANEWISE_CUDA)
  target_sources(pollu PRIVATE kernels.cu)
  target_link_libraries(pollu PUBLIC CUDA::cudart)
endif()

add_executable(pollu_sweep main.cpp)
lanewise_target(pollu_sweep)
target_link_libraries(pollu_sweep PRIVATE pollu)

if(TARGET MPI::MPI_CXX)
  add_executable(pollu_sweep_mpi main_mpi.cpp)
  lanewise_target(pollu_sweep_mpi)
  target_link_libraries(pollu_sweep_mpi PRIVATE pollu MPI::MPI_CXX)
endif()

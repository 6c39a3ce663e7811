# The models, and stock CVODE as peer and judge. The integrator's benchmark has them too.
add_library(lanewise_cvode_peer STATIC accuracy.cpp integrator.cpp model.cpp stock.cpp sweep.cpp)
lanewise_target(lanewise_cvode_peer)
target_include_directories(lanewise_cvode_peer PUBLIC
  "${PROJECT_SOURCE_DIR}/benchmarks" "${PROJECT_SOURCE_DIR}/examples" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(lanewise_cvode_peer PUBLIC
  lanewise::sundials SUNDIALS::cvode SUNDIALS::sunlinsolklu OpenMP::OpenMP_CXX benchmark::benchmark)
if(LANEWISE_CUDA)
  target_sources(lanewise_cvode_peer PRIVATE column.cu)
  target_link_libraries(lanewise_cvode_peer PUBLIC CUDA::cudart)
endif()

add_executable(lanewise_sundials_bench main.cpp ours.cpp)
lanewise_target(lanewise_sundials_bench)
target_link_libraries(lanewise_sundials_bench PRIVATE lanewise_cvode_peer)

add_library(lanewise
  backend_table.cpp choose.cpp device.cpp setup.cpp solver.cpp sparsity.cpp status.cpp validate.cpp
  c/boundary.cpp c/device.cpp c/solver.cpp)
add_library(lanewise::lanewise ALIAS lanewise)
lanewise_library(lanewise "${PROJECT_SOURCE_DIR}/include")
target_include_directories(lanewise PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")

add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(dense)
add_subdirectory(plans)
add_subdirectory(sparse)

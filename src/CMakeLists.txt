# The solvers for a caller's own kernel are headers alone.
add_library(lanewise_kernel INTERFACE)
add_library(lanewise::kernel ALIAS lanewise_kernel)
set_target_properties(lanewise_kernel PROPERTIES EXPORT_NAME kernel)
target_include_directories(lanewise_kernel INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(lanewise_kernel INTERFACE cxx_std_20)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know that nvcc has C++20.
  target_compile_options(lanewise_kernel INTERFACE "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>")
endif()
install(TARGETS lanewise_kernel EXPORT lanewise-targets)

add_library(lanewise)
add_library(lanewise::lanewise ALIAS lanewise)
lanewise_library(lanewise "${PROJECT_SOURCE_DIR}/include")
target_include_directories(lanewise PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(lanewise PRIVATE "LANEWISE_ALL_SCALARS=$<BOOL:${LANEWISE_ALL_SCALARS}>")

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy 1.0.3 REQUIRED)
target_link_libraries(lanewise PRIVATE "$<BUILD_INTERFACE:Eigen3::Eigen>")
lanewise_link_privately(lanewise hwy::hwy)
lanewise_link_privately(lanewise OpenMP::OpenMP_CXX ${OpenMP_CXX_LIBRARIES})
target_link_libraries(lanewise PRIVATE ${CMAKE_DL_LIBS})
# The private namespace keeps the linker from mixing our Eigen with a program's own, built with other flags.
target_compile_definitions(lanewise PRIVATE Eigen=lanewise_eigen EIGEN_DONT_PARALLELIZE)

# The slowest files to compile come first, so that no core is left waiting for them at the end.
add_subdirectory(dense)
add_subdirectory(sparse)
add_subdirectory(runtime)
add_subdirectory(api)
add_subdirectory(ode)

# The fused integrator is templates over the kernel layer, and the rest of it is in the library.
add_library(lanewise_ode INTERFACE)
add_library(lanewise::ode ALIAS lanewise_ode)
set_target_properties(lanewise_ode PROPERTIES EXPORT_NAME ode)
target_link_libraries(lanewise_ode INTERFACE lanewise lanewise_kernel)
# GCC notes that packs would be passed otherwise with wider vectors, but they never leave an inlined function.
target_compile_options(lanewise_ode INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-psabi>")
install(TARGETS lanewise_ode EXPORT lanewise-targets)

add_library(lanewise_sundials
  src/any_vector.cpp src/attachment.cpp src/boundary.cpp src/dense.cpp src/matrix.cpp
  src/memory_helper.cpp src/nvector.cpp src/nvector_arithmetic.cpp src/pattern_sum.cpp src/quotients.cpp
  src/shape.cpp src/sparse.cpp src/structure.cpp src/sunlinsol.cpp src/sunmatrix.cpp src/vector.cpp
  src/compute/cpu.cpp)
add_library(lanewise::sundials ALIAS lanewise_sundials)
lanewise_library(lanewise_sundials "${CMAKE_CURRENT_SOURCE_DIR}/include")
set_target_properties(lanewise_sundials PROPERTIES EXPORT_NAME sundials)

configure_file(include/lanewise/sundials_config.h.in include/lanewise/sundials_config.h @ONLY)
target_include_directories(lanewise_sundials
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>" PRIVATE src)

# Only SUNDIALS' base library: the program chooses the packages.
target_link_libraries(lanewise_sundials PUBLIC lanewise::lanewise ${sundials_base})
target_compile_definitions(lanewise_sundials PUBLIC ${sundials_mpi_definitions})
target_link_libraries(lanewise_sundials PRIVATE ${CMAKE_DL_LIBS})
lanewise_link_privately(lanewise_sundials OpenMP::OpenMP_CXX ${OpenMP_CXX_LIBRARIES})

# The same bits from every instruction set, and a vector's small functions inlined in a shared library too.
target_compile_options(lanewise_sundials PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-semantic-interposition>")

if(LANEWISE_CUDA)
  target_sources(lanewise_sundials PRIVATE src/compute/gpu.cu)
  lanewise_link_privately(lanewise_sundials CUDA::cudart)
endif()

install(DIRECTORY include/ "${CMAKE_CURRENT_BINARY_DIR}/include/" TYPE INCLUDE PATTERN "*.in" EXCLUDE)

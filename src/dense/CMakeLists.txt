if(LANEWISE_CUDA AND LANEWISE_ALL_SCALARS)
  target_sources(lanewise PRIVATE
    lu/cuda/registers/complex_double.cu lu/cuda/registers/complex_float.cu lu/cuda/registers/float.cu)
endif()
if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE
    lu/cuda/registers/double.cu
    lu/cuda/shared/backend.cpp lu/cuda/shared/factor.cu lu/cuda/shared/solve.cu
    lu/cuda/blocked/backend.cpp lu/cuda/blocked/load.cu lu/cuda/blocked/panel.cu lu/cuda/blocked/solve.cu
    lu/cuda/vendor/backend.cpp lu/cuda/vendor/glue.cu
    cholesky/cuda/packed.cu spectrum/cuda/on_chip.cu
    inverse/cuda/gauss_jordan.cu lapack/cuda/routines.cpp tasks/cuda/teams.cu)
endif()

target_sources(lanewise PRIVATE
  lu/choose.cpp lu/table.cpp lu/cpu/choose.cpp lu/cuda/choose.cpp
  lu/cpu/eigen/backend.cpp lu/cpu/simd/backend.cpp lu/cpu/simd/kernels.cpp
  lu/cpu/tiled/backend.cpp lu/cpu/tiled/kernels.cpp
  cholesky/backend.cpp lapack/cpu/routines.cpp qr/backend.cpp)

# Eigen brings its own vector code, so -O3 would only double the time to compile it.
set_source_files_properties(lapack/cpu/routines.cpp TARGET_DIRECTORY lanewise PROPERTIES
  COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${LANEWISE_SANITIZE}>>>:-O2>")

target_sources(lanewise PRIVATE
  analyser.cpp backends.cpp cpu/backend.cpp gather.cpp
  analysis/analysis.cpp analysis/fill.cpp analysis/matching.cpp analysis/metis.cpp analysis/ordering.cpp
  analysis/pattern.cpp analysis/pivot_order.cpp analysis/sampling.cpp analysis/stretching.cpp analysis/symbolic.cpp
  analysis/threshold_pivoting.cpp analysis/triangular.cpp)
# Wide vectors pass only between functions that are inlined into one another.
set_source_files_properties(cpu/backend.cpp TARGET_DIRECTORY lanewise PROPERTIES COMPILE_OPTIONS -Wno-psabi)

if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE
    cuda/backend.cpp cuda/columns.cu cuda/fallback.cu cuda/gather.cu cuda/head.cu cuda/register_solve.cu
    cuda/schedule.cpp cuda/solve_tables.cpp cuda/streamed_solve.cu cuda/tail.cu)
endif()

option(LANEWISE_METIS "Offer Ordering::metis if METIS is installed" ON)
if(LANEWISE_METIS)
  find_path(METIS_INCLUDE_DIR metis.h)
  find_library(METIS_LIBRARY metis)
  if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
    lanewise_link_privately(lanewise "${METIS_LIBRARY}" "${METIS_LIBRARY}")
    target_include_directories(lanewise SYSTEM PRIVATE "${METIS_INCLUDE_DIR}")
    set_source_files_properties(analysis/metis.cpp TARGET_DIRECTORY lanewise PROPERTIES
      COMPILE_DEFINITIONS LANEWISE_WITH_METIS=1)
  endif()
endif()

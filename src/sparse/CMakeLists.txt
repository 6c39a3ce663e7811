target_sources(lanewise PRIVATE
  backends.cpp cpu/backend.cpp
  analysis/analysis.cpp analysis/fill.cpp analysis/matching.cpp analysis/ordering.cpp analysis/pattern.cpp
  analysis/pivots.cpp analysis/plan.cpp)
# Wide vectors pass only between functions that are inlined into one another.
set_source_files_properties(cpu/backend.cpp TARGET_DIRECTORY lanewise PROPERTIES COMPILE_OPTIONS -Wno-psabi)

if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE
    cuda/backend.cpp cuda/columns.cu cuda/fallback.cu cuda/head.cu cuda/register_solve.cu cuda/schedule.cpp
    cuda/solve_tables.cpp cuda/streamed_solve.cu cuda/tail.cu cuda/write_out.cu)
endif()

option(LANEWISE_METIS "Offer Ordering::metis if METIS is installed" ON)
if(LANEWISE_METIS)
  find_path(METIS_INCLUDE_DIR metis.h)
  find_library(METIS_LIBRARY metis)
  if(METIS_INCLUDE_DIR AND METIS_LIBRARY)
    lanewise_link_privately(lanewise "${METIS_LIBRARY}" "${METIS_LIBRARY}")
    target_include_directories(lanewise SYSTEM PRIVATE "${METIS_INCLUDE_DIR}")
    set_source_files_properties(analysis/ordering.cpp TARGET_DIRECTORY lanewise PROPERTIES
      COMPILE_DEFINITIONS LANEWISE_WITH_METIS=1)
  endif()
endif()

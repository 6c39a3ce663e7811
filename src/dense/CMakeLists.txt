target_sources(lanewise PRIVATE backends.cpp eigen_routines.cpp)
if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE cuda/routines.cpp cuda/teams.cu)
endif()

# Eigen brings its own vector code, so -O3 would only double the time to compile it.
set_source_files_properties(eigen_routines.cpp TARGET_DIRECTORY lanewise PROPERTIES
  COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${LANEWISE_SANITIZE}>>>:-O2>")

target_sources(lanewise PRIVATE statuses.cpp)
if(NOT LANEWISE_CUDA)
  target_sources(lanewise PRIVATE cuda/absent.cpp)
  return()
endif()

target_sources(lanewise PRIVATE cuda/runtime.cpp cuda/tally.cu)
foreach(library cudart cublas cusolver)
  lanewise_link_privately(lanewise CUDA::${library})
endforeach()
target_link_libraries(lanewise PRIVATE ${CMAKE_DL_LIBS})  # For NVTX.

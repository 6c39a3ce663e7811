target_sources(lanewise PRIVATE statuses.cpp)
if(NOT LANEWISE_CUDA)
  target_sources(lanewise PRIVATE cuda/absent.cpp)
  return()
endif()

target_sources(lanewise PRIVATE cuda/call_cuda.cpp cuda/runtime.cpp cuda/statuses.cu cuda/usable.cu)
lanewise_link_privately(lanewise CUDA::cudart)
target_link_libraries(lanewise PRIVATE ${CMAKE_DL_LIBS})  # For NVTX and cuda/on_demand.hpp.

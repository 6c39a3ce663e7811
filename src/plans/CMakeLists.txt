target_sources(lanewise PRIVATE inverse.cpp qr.cpp state.cpp symmetric_eigen.cpp)
if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE cuda/gauss_jordan.cu)
endif()

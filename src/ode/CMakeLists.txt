target_sources(lanewise PRIVATE c_api.cpp cpu_engine.cpp integrator_base.cpp mass.cpp module.cpp options.cpp
  outcome.cpp tableaus.cpp watch.cpp staged/cpu.cpp staged/integrator.cpp)
if(LANEWISE_CUDA)
  target_sources(lanewise PRIVATE staged/cuda.cu)
endif()

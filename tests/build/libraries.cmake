# PROGRAM uses the solver in a build with CUDA, and must start where cuBLAS, cuSOLVER and the driver are missing.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${PROGRAM}" RESOLVED_DEPENDENCIES_VAR found UNRESOLVED_DEPENDENCIES_VAR missing)
if(NOT "${found}" MATCHES "libc[.]so" OR "${found};${missing}" MATCHES "lib(cublas|cusolver|cuda[.])")
  message(FATAL_ERROR "${PROGRAM} needs ${found};${missing}")
endif()

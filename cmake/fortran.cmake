# Makes lanewise::fortran, the modules `lanewise` and `lanewise_ode`, in a project that has enabled Fortran. A
# compiled module suits only the compiler that made it, so they are built there, from the sources in `folder`.
# Installed with the package.
function(lanewise_add_fortran_modules folder)
  if(TARGET lanewise::fortran OR NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/lanewise_modules")
  add_library(lanewise_fortran STATIC EXCLUDE_FROM_ALL "${folder}/lanewise.f90" "${folder}/ode.f90")
  add_library(lanewise::fortran ALIAS lanewise_fortran)
  set_target_properties(lanewise_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
  target_include_directories(lanewise_fortran INTERFACE "${modules}")
  target_link_libraries(lanewise_fortran PUBLIC lanewise::lanewise)
endfunction()

include(CMakePackageConfigHelpers)

# What a static build leaves for the program to link.
set(dependency_files "")
set(runtime_libraries "")
if(NOT BUILD_SHARED_LIBS)
  get_property(dependency_files GLOBAL PROPERTY LANEWISE_DEPENDENCY_FILES)
  list(REMOVE_DUPLICATES dependency_files)
  set(runtime_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime_libraries INCLUDE REGEX "c[+][+]|^m$")
  list(APPEND runtime_libraries ${CMAKE_DL_LIBS})
endif()

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/lanewise")
configure_package_config_file(cmake/lanewise-config.cmake.in lanewise-config.cmake
  INSTALL_DESTINATION "${package_directory}")
write_basic_package_version_file(lanewise-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE NOTICE.md TYPE DOC)
install(EXPORT lanewise-targets NAMESPACE lanewise:: DESTINATION "${package_directory}")
install(FILES "${PROJECT_BINARY_DIR}/lanewise-config.cmake" "${PROJECT_BINARY_DIR}/lanewise-config-version.cmake"
  cmake/fortran.cmake DESTINATION "${package_directory}")

# The remaining arguments are libraries, by name or by file.
function(lanewise_pkg_config pc_name pc_description pc_requires pc_cflags)
  set(pc_libs "")
  foreach(library ${ARGN})
    if(library MATCHES "^(/.*)/lib([^./]*)[^/]*$")
      string(APPEND pc_libs " -L${CMAKE_MATCH_1} -l${CMAKE_MATCH_2}")
    else()
      string(APPEND pc_libs " -l${library}")
    endif()
  endforeach()
  file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
  configure_file(cmake/lanewise.pc.in ${pc_name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${pc_name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

lanewise_pkg_config(lanewise "${PROJECT_DESCRIPTION}" "" "" lanewise ${dependency_files} ${runtime_libraries})

if(LANEWISE_SUNDIALS)
  install(EXPORT lanewise_sundials-targets NAMESPACE lanewise:: FILE lanewise-sundials-targets.cmake
    DESTINATION "${package_directory}")

  # SUNDIALS has no pkg-config file of its own.
  string(REPLACE "SUNDIALS::" sundials_ base_name ${sundials_base})
  find_library(base_library ${base_name} HINTS "${SUNDIALS_DIR}/../.." NO_CACHE)
  set(adapter_flags "-I${sundials_headers}")
  set(adapter_libraries lanewise_sundials "${base_library}")
  if(sundials_headers_need_mpi)
    list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_flags)
    list(APPEND adapter_flags ${mpi_flags} ${sundials_mpi_definitions})
    list(APPEND adapter_libraries ${MPI_C_LIBRARIES})
  endif()
  list(JOIN adapter_flags " " adapter_flags)
  lanewise_pkg_config(lanewise-sundials "Lanewise's vector, matrix and solver for SUNDIALS" lanewise
    "${adapter_flags}" ${adapter_libraries})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/;/build/")
  include(CPack)
endif()

# Language level and warnings, for every target of the project.
function(lanewise_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 C_STANDARD 99)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know that nvcc has C++20.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  else()
    set_target_properties(${target} PROPERTIES CUDA_STANDARD 20)
  endif()
  target_compile_definitions(${target} PRIVATE "LANEWISE_WITH_CUDA=$<BOOL:${LANEWISE_CUDA}>")
endfunction()

# Adds files that hold a fused model. Without CUDA they are plain C++.
function(lanewise_model_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT LANEWISE_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

# Links a library that no public header needs. An installed static build names only its files, so that users
# need neither its headers nor its CMake package. The remaining arguments are those files, if it has several.
function(lanewise_link_privately target library)
  target_link_libraries(${target} PRIVATE
    "$<BUILD_INTERFACE:${library}>" "$<INSTALL_INTERFACE:lanewise::dependencies>")
  set(files ${ARGN})
  if(NOT files)
    get_target_property(files ${library} LOCATION)
  endif()
  set_property(GLOBAL APPEND PROPERTY LANEWISE_DEPENDENCY_FILES ${files})
endfunction()

# An installed library whose public headers lie under `headers`.
function(lanewise_library target headers)
  lanewise_target(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${headers}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN"
    INSTALL_RPATH_USE_LINK_PATH ON)
  # Parsing these is half the time of most files. A build with tests goes without, so that a missing include shows.
  if(NOT LANEWISE_TESTS)
    foreach(header algorithm complex functional map memory numeric optional span sstream string variant vector)
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
  endif()
  if(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
  if(LANEWISE_SANITIZE)
    # Eigen's vector loads are misaligned on purpose. The other checks left out would triple the time to compile.
    set(checks -fsanitize=address,undefined -fno-sanitize-recover=all -fno-sanitize-address-use-after-scope
      -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr --param=asan-instrumentation-with-call-threshold=0)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${checks}>")
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  if(LANEWISE_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
  endif()
  install(TARGETS ${target} EXPORT ${target}-targets)
endfunction()

# Builds the examples of each release, exactly as git has them, against the package installed in PREFIX.
foreach(release f5cd0d5)
  set(folder "${WORK}/${release}")
  file(REMOVE_RECURSE "${folder}")
  file(MAKE_DIRECTORY "${folder}")
  execute_process(COMMAND git -C "${ROOT}" archive --output "${folder}/examples.tar" ${release} examples RESULT_VARIABLE code)
  if(NOT code EQUAL 0)
    message("Skipped: this copy of the project lacks the git history that holds ${release}")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT "${folder}/examples.tar" DESTINATION "${folder}")
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${CMAKE_CURRENT_LIST_DIR}" "${folder}/build" --build-generator Ninja
    --build-options "-DEXAMPLES=${folder}/examples" "-DCMAKE_PREFIX_PATH=${PREFIX}" "-DSUNDIALS_DIR=${SUNDIALS_DIR}"
    "-DCMAKE_CUDA_COMPILER=${NVCC}"
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure)
endforeach()

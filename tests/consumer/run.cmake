# Builds and runs the consumer in WORK, against a Lanewise that lies elsewhere than where it was installed.
# That is either the CPack archive of the build in BUILD, or a shared build fetched from the repository FETCH.
set(CMAKE_EXECUTE_PROCESS_COMMAND_ECHO STDOUT)
macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

function(consume folder)
  run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}" -B "${folder}" -G Ninja ${ARGN})
  run("${CMAKE_COMMAND}" --build "${folder}")
  run("${CMAKE_CTEST_COMMAND}" --test-dir "${folder}" --output-on-failure)
endfunction()

file(REMOVE_RECURSE "${WORK}")
if(FETCH)
  run(git -C "${FETCH}" rev-parse HEAD OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE)
  consume("${WORK}/fetched" "-DFETCH=file://${FETCH}" -DFETCH_TAG=${commit} -DBUILD_SHARED_LIBS=ON
    -DLANEWISE_CUDA=OFF -DLANEWISE_SUNDIALS=OFF)
  run("${CMAKE_COMMAND}" --install "${WORK}/fetched" --prefix "${WORK}/installed")
  file(RENAME "${WORK}/installed" "${WORK}/moved")
else()
  run(cpack --config "${BUILD}/CPackConfig.cmake" -B "${WORK}" -D CPACK_PACKAGE_FILE_NAME=moved)
  file(ARCHIVE_EXTRACT INPUT "${WORK}/moved.tar.gz" DESTINATION "${WORK}")
endif()
consume("${WORK}/found" "-DCMAKE_PREFIX_PATH=${WORK}/moved" "-DWITH_SUNDIALS=${WITH_SUNDIALS}"
  "-DSUNDIALS_DIR=${SUNDIALS_DIR}" "-DCMAKE_CUDA_COMPILER=${NVCC}")

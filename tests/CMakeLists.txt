find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)

# Each source is one CTest test: starting a process for every case would cost a CUDA context each time.
add_executable(lanewise_tests conformance/conformance.cpp plans/families.cpp plans/wide.cpp)
lanewise_target(lanewise_tests)
target_link_libraries(lanewise_tests PRIVATE lanewise_support Eigen3::Eigen GTest::gmock GTest::gtest_main)
# The time goes into the library and the oracle; optimising the cases would only slow the build.
target_compile_options(lanewise_tests PRIVATE -O1)

# The remaining arguments are the command. Cases that need a GPU have "gpu_" in their names.
function(lanewise_add_gpu_suite name suite)
  add_test(NAME gpu.${name} COMMAND ${ARGN} "--gtest_filter=${suite}.*gpu_*:*/${suite}.*gpu_*")
  # One at a time: processes that share a GPU wait a whole time slice at every synchronisation.
  set_tests_properties(gpu.${name} PROPERTIES RESOURCE_LOCK gpu
    SKIP_REGULAR_EXPRESSION "Skipped\nno GPU|Skipped\nthe GPU cannot")
endfunction()

# Under the sanitizers these take minutes, and only repeat paths that shorter cases take.
set(left_out "*gpu_*")
if(LANEWISE_SANITIZE)
  string(APPEND left_out ":*.BitsDependOnNeither*:*.TenThousand*:*.OneLargeLaplacian*:*.AHardLane*")
  string(APPEND left_out ":*.ALaplacianWith*:*.SaddlePoints*:*.KineticsRaise*:*SparseProperties.*InFloat*")
  string(APPEND left_out ":*RunsOutOfMemory*")  # The sanitizer's allocator aborts where ours would throw.
endif()

function(lanewise_add_suite name suite)
  add_test(NAME cpu.${name} COMMAND ${ARGN} "--gtest_filter=${suite}.*:*/${suite}.*:-${left_out}")
  if(LANEWISE_CUDA)
    lanewise_add_gpu_suite(${name} ${suite} ${ARGN})
  endif()
endfunction()

function(lanewise_suite source suite)
  target_sources(lanewise_tests PRIVATE ${source})
  if("CPU_ONLY" IN_LIST ARGN)
    add_test(NAME cpu.${suite} COMMAND lanewise_tests "--gtest_filter=*${suite}.*:-${left_out}")
  else()
    lanewise_add_suite(${suite} ${suite} lanewise_tests)
  endif()
endfunction()

lanewise_suite(conformance/accuracy_test.cpp Accuracy)
lanewise_suite(conformance/bad_lane_test.cpp BadLanes)
lanewise_suite(conformance/call_test.cpp Calls)
lanewise_suite(conformance/growth_test.cpp Growth)
lanewise_suite(conformance/layout_test.cpp Layouts)
lanewise_suite(conformance/misuse_test.cpp Misuse)
lanewise_suite(conformance/scale_test.cpp Scale)
lanewise_suite(conformance/shortcut_test.cpp Shortcuts)
lanewise_suite(sparse/accuracy_test.cpp SparseAccuracy)
lanewise_suite(sparse/fault_test.cpp SparseFaults)
lanewise_suite(sparse/fixed_pivot_test.cpp FixedPivots)
lanewise_suite(sparse/structure_test.cpp SparseStructures)
lanewise_suite(sparse/property_test.cpp SparseProperties)
lanewise_suite(sparse/host_test.cpp SparseHost CPU_ONLY)
lanewise_suite(plans/inverse_test.cpp Inverses)
lanewise_suite(plans/qr_test.cpp Qrs)
lanewise_suite(plans/eigen_test.cpp Spectra)
lanewise_suite(plans/method_test.cpp Methods)
lanewise_suite(plans/view_test.cpp PlanViews)
lanewise_suite(plans/degenerate_test.cpp Degenerate)
lanewise_suite(plans/structured_lu_test.cpp StructuredLu)
lanewise_suite(plans/structured_test.cpp Structured)
lanewise_suite(embedding/c_api_test.cpp CApi)
lanewise_suite(embedding/resource_test.cpp Resources)
lanewise_suite(embedding/sequence_test.cpp Sequences)
lanewise_suite(embedding/eigen_test.cpp EigenViews CPU_ONLY)
lanewise_suite(api_test.cpp Api CPU_ONLY)
include(cpu/suite.cmake)

# The GPU's choice is a pure function, so it is tested for every architecture, with or without CUDA.
lanewise_suite(gpu_choice_test.cpp GpuChoice CPU_ONLY)
target_sources(lanewise_tests PRIVATE "${PROJECT_SOURCE_DIR}/src/dense/lu/cuda/choose.cpp")

if(LANEWISE_CUDA)
  target_sources(lanewise_tests PRIVATE conformance/stream_test.cpp embedding/context_test.cpp)
  target_link_libraries(lanewise_tests PRIVATE CUDA::cudart ${CMAKE_DL_LIBS})
  lanewise_add_gpu_suite(Streams Streams lanewise_tests)
  lanewise_add_gpu_suite(Contexts Contexts lanewise_tests)
endif()

add_subdirectory(kernel)
add_subdirectory(ode)
if(LANEWISE_SUNDIALS)
  add_subdirectory(sundials)
endif()

add_test(NAME cpu.consumer COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}"
  "-DWORK=${PROJECT_BINARY_DIR}/consumer" "-DWITH_SUNDIALS=${LANEWISE_SUNDIALS}" "-DSUNDIALS_DIR=${SUNDIALS_DIR}"
  "-DNVCC=${CMAKE_CUDA_COMPILER}" -P "${CMAKE_CURRENT_SOURCE_DIR}/consumer/run.cmake")
add_test(NAME cpu.released_examples COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
  "-DWORK=${PROJECT_BINARY_DIR}/released" "-DPREFIX=${PROJECT_BINARY_DIR}/consumer/moved"
  "-DSUNDIALS_DIR=${SUNDIALS_DIR}" "-DNVCC=${CMAKE_CUDA_COMPILER}" -P "${CMAKE_CURRENT_SOURCE_DIR}/released/run.cmake")
set_tests_properties(cpu.consumer PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(cpu.released_examples PROPERTIES FIXTURES_REQUIRED installed
  SKIP_REGULAR_EXPRESSION "Skipped: this copy")

foreach(check architectures fortran_module layers snippets)
  add_test(NAME cpu.${check} COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/build/${check}.cmake")
endforeach()

if(TARGET newton_graph)
  add_test(NAME cpu.libraries COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:two_lanes>"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/build/libraries.cmake")
  add_test(NAME gpu.newton_graph COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:newton_graph>"
    "-DEXPECTED=y.0.4. = 0.9852 3.39e-05 0.0148" -P "${CMAKE_CURRENT_SOURCE_DIR}/run_example.cmake")
  set_tests_properties(gpu.newton_graph PROPERTIES RESOURCE_LOCK gpu SKIP_REGULAR_EXPRESSION "^Skipped")
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest REQUIRED)

# Each source is one CTest test: starting a process for every case would cost a CUDA context each time.
add_executable(lanewise_tests conformance/conformance.cpp plans/wide.cpp)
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
lanewise_suite(conformance/layout_test.cpp Layouts)
lanewise_suite(conformance/misuse_test.cpp Misuse)
lanewise_suite(conformance/scale_test.cpp Scale)
lanewise_suite(conformance/shortcut_test.cpp Shortcuts)
lanewise_suite(sparse/accuracy_test.cpp SparseAccuracy)
lanewise_suite(sparse/fault_test.cpp SparseFaults)
lanewise_suite(plans/inverse_test.cpp Inverses)
lanewise_suite(plans/qr_test.cpp Qrs)
lanewise_suite(plans/eigen_test.cpp Spectra)
lanewise_suite(plans/method_test.cpp Methods)
lanewise_suite(embedding/c_api_test.cpp CApi)
lanewise_suite(embedding/resource_test.cpp Resources)
lanewise_suite(embedding/sequence_test.cpp Sequences)
lanewise_suite(embedding/eigen_test.cpp EigenViews CPU_ONLY)
lanewise_suite(api_test.cpp Api CPU_ONLY)
include(cpu/suite.cmake)

if(LANEWISE_CUDA)
  target_sources(lanewise_tests PRIVATE conformance/stream_test.cpp)
  target_link_libraries(lanewise_tests PRIVATE CUDA::cudart)
  lanewise_add_gpu_suite(Streams Streams lanewise_tests)
endif()

if(LANEWISE_SUNDIALS)
  add_subdirectory(sundials)
endif()

add_test(NAME cpu.consumer COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}"
  "-DWORK=${PROJECT_BINARY_DIR}/consumer" "-DWITH_SUNDIALS=${LANEWISE_SUNDIALS}" "-DSUNDIALS_DIR=${SUNDIALS_DIR}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/consumer/run.cmake")
add_test(NAME cpu.snippets COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/snippets.cmake")

if(TARGET newton_graph)
  # As in the other GPU tests, LANEWISE_REQUIRE_GPU is read when the test runs.
  add_test(NAME gpu.newton_graph COMMAND sh -c
    "\"$0\" 2>&1 | sed \"s/^no GPU/require=$LANEWISE_REQUIRE_GPU: &/\"" $<TARGET_FILE:newton_graph>)
  set_tests_properties(gpu.newton_graph PROPERTIES RESOURCE_LOCK gpu
    PASS_REGULAR_EXPRESSION "y.0.4. = 0.9852 3.39e-05 0.0148" SKIP_REGULAR_EXPRESSION "require=0?: no GPU")
endif()

# This program links no library of ours, and nvcc gets no flag but those that turn warnings on.
add_executable(lanewise_kernel_tests cases.cpp host_test.cpp pack_test.cpp)
set_target_properties(lanewise_kernel_tests PROPERTIES CXX_STANDARD 20)
target_link_libraries(lanewise_kernel_tests PRIVATE lanewise::kernel GTest::gmock GTest::gtest_main)
# The widest packs are tested without the instructions for them, of which GCC would leave a note.
target_compile_options(lanewise_kernel_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers;-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
if(LANEWISE_WERROR)
  target_compile_options(lanewise_kernel_tests PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(LANEWISE_SANITIZE)  # UBSan would triple the time to compile the unrolled code.
  target_compile_options(lanewise_kernel_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address>")
  target_link_options(lanewise_kernel_tests PRIVATE -fsanitize=address)
endif()
add_test(NAME cpu.Kernel COMMAND lanewise_kernel_tests "--gtest_filter=-*gpu_*")

target_sources(lanewise_tests PRIVATE cases.cpp host_api_test.cpp)
lanewise_add_suite(KernelCases KernelCases lanewise_tests)

if(LANEWISE_CUDA)
  target_sources(lanewise_kernel_tests PRIVATE block_subjects.cu warp_subjects.cu subject.cpp nvcc_test.cpp)
  target_link_libraries(lanewise_kernel_tests PRIVATE CUDA::cudart)
  lanewise_add_gpu_suite(KernelNvcc Nvcc lanewise_kernel_tests)
endif()

if(LANEWISE_CUDA AND TARGET CUDA::nvrtc)
  target_sources(lanewise_kernel_tests PRIVATE nvrtc.cpp nvrtc_test.cpp)
  target_link_libraries(lanewise_kernel_tests PRIVATE CUDA::nvrtc)
  set_source_files_properties(nvrtc.cpp PROPERTIES COMPILE_DEFINITIONS "LANEWISE_SOURCE=\"${PROJECT_SOURCE_DIR}\"")
  lanewise_add_gpu_suite(KernelNvrtc NvrtcOnGpu lanewise_kernel_tests)
endif()

if(TARGET newton_kernel)
  add_test(NAME gpu.newton_kernel COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:newton_kernel>"
    "-DEXPECTED=^10000 of 10000 lanes" -P "${PROJECT_SOURCE_DIR}/tests/run_example.cmake")
  set_tests_properties(gpu.newton_kernel PROPERTIES RESOURCE_LOCK gpu SKIP_REGULAR_EXPRESSION "^Skipped")
endif()

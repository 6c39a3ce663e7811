add_executable(lanewise_ode_tests fixture.cpp staged_subject.cpp accuracy_test.cpp calls_test.cpp dae_test.cpp
  events_test.cpp failure_test.cpp model_test.cpp staged_test.cpp)
lanewise_target(lanewise_ode_tests)
target_link_libraries(lanewise_ode_tests PRIVATE lanewise::ode lanewise_support GTest::gmock GTest::gtest_main)
target_include_directories(lanewise_ode_tests PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_compile_options(lanewise_ode_tests PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O1>")

lanewise_model_sources(lanewise_ode_tests chemistry_test.cu)
add_test(NAME cpu.Chemistry COMMAND lanewise_ode_tests "--gtest_filter=Chemistry.*")
if(LANEWISE_CUDA)
  lanewise_add_gpu_suite(Chemistry ChemistryOnGpu lanewise_ode_tests)
endif()

add_library(decay_module MODULE decay_module.cpp)
lanewise_target(decay_module)
target_link_libraries(decay_module PRIVATE lanewise::kernel)
add_dependencies(lanewise_ode_tests decay_module)
set_source_files_properties(model_test.cpp PROPERTIES COMPILE_DEFINITIONS "DECAY_MODULE=\"$<TARGET_FILE:decay_module>\"")

# The fused models, with no flag that a user would not have.
add_library(lanewise_ode_subjects OBJECT)
lanewise_model_sources(lanewise_ode_subjects large_subjects.cu published_subjects.cu small_subjects.cu)
set_target_properties(lanewise_ode_subjects PROPERTIES CXX_STANDARD 20)
target_link_libraries(lanewise_ode_subjects PRIVATE lanewise::ode)
target_include_directories(lanewise_ode_subjects PRIVATE "${PROJECT_SOURCE_DIR}/examples")
if(LANEWISE_WERROR)
  target_compile_options(lanewise_ode_subjects PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(LANEWISE_SANITIZE)  # The larger models would take minutes.
  set_source_files_properties(small_subjects.cu PROPERTIES COMPILE_OPTIONS -fsanitize=address)
endif()
target_link_libraries(lanewise_ode_tests PRIVATE lanewise_ode_subjects)

foreach(suite OdeAccuracy OdeCalls OdeDaes OdeEvents OdeFailures OdeStaged)
  lanewise_add_suite(${suite} ${suite} lanewise_ode_tests)
  # Its threads would otherwise spin between the many short passes, on cores that other tests need.
  set_tests_properties(cpu.${suite} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()
add_test(NAME cpu.OdeModels COMMAND lanewise_ode_tests "--gtest_filter=OdeModels.*")

if(LANEWISE_EXAMPLES)  # Each takes a GPU if there is one.
  add_test(NAME cpu.decay_chain COMMAND decay_chain)
  set_tests_properties(cpu.decay_chain PROPERTIES PASS_REGULAR_EXPRESSION
    "^0.1353 0.4651 0.0000 0.3679 event at t = 0.1583, event at t = 0.0000, first save 0.8187")
  add_test(NAME cpu.flame_cells COMMAND flame_cells)
  set_tests_properties(cpu.flame_cells PROPERTIES PASS_REGULAR_EXPRESSION "at 1537.68 K")  # As in Cantera.
  add_test(NAME cpu.split_step COMMAND split_step)
  set_tests_properties(cpu.split_step PROPERTIES PASS_REGULAR_EXPRESSION "cell [0-9][0-9]+[.].*add up to 400.000000")
endif()

# Runs PROGRAM with ARGUMENTS. It must succeed and print something that matches EXPECTED.
# As in the GPU tests, LANEWISE_REQUIRE_GPU is read when the test runs.
execute_process(COMMAND "${PROGRAM}" ${ARGUMENTS} RESULT_VARIABLE code OUTPUT_VARIABLE text ERROR_VARIABLE text)
if(text MATCHES "^(no GPU|the GPU cannot)" AND NOT "$ENV{LANEWISE_REQUIRE_GPU}" STREQUAL 1)
  message("Skipped\n${text}")
elseif(NOT code EQUAL 0 OR NOT text MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected exit code 0 and '${EXPECTED}', but got ${code} and:\n${text}")
endif()

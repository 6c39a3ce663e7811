# It takes minutes to compile, so only those who ask for it do.
add_executable(lanewise_ode_bench EXCLUDE_FROM_ALL main.cpp)
lanewise_target(lanewise_ode_bench)
lanewise_model_sources(lanewise_ode_bench column.cu pollu.cu robertson.cu staged.cu)
target_include_directories(lanewise_ode_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(lanewise_ode_bench PRIVATE lanewise::ode lanewise_cvode_peer)

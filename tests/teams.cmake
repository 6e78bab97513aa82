# Tests of one case on several ranks.
add_executable(lone_failure parallel/lone_failure.cpp)
set_target_properties(lone_failure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lone_failure PRIVATE fluxloop_parallel)

fluxloop_python_test(one_case)
fluxloop_python_test(many_ranks long)
set_property(TEST one_case many_ranks APPEND PROPERTY ENVIRONMENT
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${CMAKE_CURRENT_SOURCE_DIR}/parallel
  FAKE_SOLVER=$<TARGET_FILE:fake_solver> LONE_FAILURE=$<TARGET_FILE:lone_failure>
  MPIEXEC=${MPIEXEC_EXECUTABLE})

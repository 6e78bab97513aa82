# Tests that start, kill and submit whole sweeps.
add_library(fake_solver MODULE support/fake_solver.cpp)
set_target_properties(fake_solver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fake_solver PRIVATE fluxloop_core)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
fluxloop_python_test(designs)
fluxloop_python_test(resume)
fluxloop_python_test(many_kills long)
add_test(NAME slurm COMMAND ${here}/cluster/one_node ${Python_EXECUTABLE} -B -m unittest slurm
  WORKING_DIRECTORY ${here}/formats)
set_tests_properties(slurm PROPERTIES
  ENVIRONMENT FLUXLOOP=$<TARGET_FILE:fluxloop> LABELS long SKIP_RETURN_CODE 77 TIMEOUT 1200)
set(names designs resume many_kills slurm)
if(FLUXLOOP_FEM AND FLUXLOOP_TRAINING)
  fluxloop_test(checkpoint SOURCES parameter_sweeps/checkpoint.cpp
    LIBRARIES fluxloop_parameter_sweeps fluxloop_plugins)
  fluxloop_python_test(resume_training)
  fluxloop_python_test(package long)
  list(APPEND names resume_training package)
endif()
set_property(TEST ${names} APPEND PROPERTY ENVIRONMENT
  PYTHONPATH=${here}/support:${here}/parameter_sweeps:${here}/cluster
  FAKE_SOLVER=$<TARGET_FILE:fake_solver> MPIEXEC=${MPIEXEC_EXECUTABLE})

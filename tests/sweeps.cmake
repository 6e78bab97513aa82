# Tests that start, kill and submit whole sweeps.
add_library(fake_solver MODULE support/fake_solver.cpp)
set_target_properties(fake_solver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fake_solver PRIVATE fluxloop_core)
add_library(network_file_system MODULE support/network_file_system.cpp)
set_target_properties(network_file_system PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# It is preloaded into programs that may have no sanitizer.
target_compile_options(network_file_system PRIVATE -fno-sanitize=all)
target_link_options(network_file_system PRIVATE -fno-sanitize=all)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
fluxloop_python_test(designs)
fluxloop_python_test(resume)
fluxloop_python_test(file_systems)
fluxloop_python_test(job_script)
fluxloop_python_test(shared_folder.Datasets)
fluxloop_python_test(many_kills long)
add_test(NAME slurm COMMAND ${here}/cluster/one_node ${Python_EXECUTABLE} -B -m unittest slurm
  WORKING_DIRECTORY ${here}/formats)
set_tests_properties(slurm PROPERTIES
  ENVIRONMENT FLUXLOOP=$<TARGET_FILE:fluxloop> LABELS long SKIP_RETURN_CODE 77 TIMEOUT 1200)
set(names designs resume file_systems job_script shared_folder.Datasets many_kills slurm)
if(FLUXLOOP_FEM AND FLUXLOOP_TRAINING)
  fluxloop_test(checkpoint SOURCES parameter_sweeps/checkpoint.cpp
    LIBRARIES fluxloop_parameter_sweeps fluxloop_plugins)
  fluxloop_python_test(resume_training)
  fluxloop_python_test(harmonic)
  fluxloop_python_test(old_shell)
  fluxloop_python_test(shared_folder.Models)
  fluxloop_python_test(package long)
  list(APPEND names resume_training harmonic old_shell shared_folder.Models package)
endif()
set_property(TEST ${names} APPEND PROPERTY ENVIRONMENT
  PYTHONPATH=${here}/support:${here}/parameter_sweeps:${here}/cluster
  FAKE_SOLVER=$<TARGET_FILE:fake_solver> MPIEXEC=${MPIEXEC_EXECUTABLE}
  NETWORK_FILE_SYSTEM=$<TARGET_FILE:network_file_system>)

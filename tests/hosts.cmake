# Tests of a model inside other programs.
fluxloop_python_test(embedding unsanitized)
fluxloop_test(any_sequence SOURCES plugins/any_sequence.cpp meshes/air_mesher.cpp
  LIBRARIES fluxloop_air_mesher fluxloop_plugins fluxloop_runtime)

add_executable(mpi_host hosts/mpi_host.cpp)
set_target_properties(mpi_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mpi_host PRIVATE fluxloop_runtime fmt::fmt MPI::MPI_CXX)

if(FLUXLOOP_PYTHON_MODULE)
  foreach(name in_python numpy_versions under_mpi)
    fluxloop_python_test(${name} unsanitized)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
      PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/hosts:${PROJECT_BINARY_DIR}/lib/python
      MPI_HOST=$<TARGET_FILE:mpi_host> MPIEXEC=${MPIEXEC_EXECUTABLE})
  endforeach()
endif()

find_package(GTest REQUIRED)

add_library(test_support STATIC support/workspace.cpp)
target_link_libraries(test_support PUBLIC
  fluxloop_declarations fluxloop_core GTest::gtest_main GTest::gmock)
target_compile_definitions(test_support PRIVATE
  FLUXLOOP_SOURCE="${PROJECT_SOURCE_DIR}"
  FLUXLOOP_PROGRAM="$<TARGET_FILE:fluxloop>"
  FLUXLOOP_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(test_support fluxloop)

set(environment OPENBLAS_NUM_THREADS=1 OMP_THREAD_LIMIT=1)

# Each program is one CTest test, so that its cases share the libraries and the fixtures.
function(fluxloop_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(test_${name} PRIVATE -O1)
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} test_support)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 1200)
endfunction()

# Runs a module of formats/, or one class of it. A second argument is its label.
function(fluxloop_python_test name)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/formats)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment};FLUXLOOP=$<TARGET_FILE:fluxloop>" LABELS "${ARGN}" TIMEOUT 1200)
endfunction()

fluxloop_test(core SOURCES
  core/averaging.cpp core/document.cpp
  core/numerics.cpp core/study.cpp core/table_reader.cpp core/units.cpp core/waveform.cpp)
fluxloop_test(meshes SOURCES meshes/blocks.cpp meshes/mesh_space.cpp meshes/msh_file.cpp
  meshes/partition.cpp meshes/mesh_unit.cpp)
fluxloop_test(measurements SOURCES core/column_names.cpp core/comparison.cpp core/instrument_files.cpp)
fluxloop_test(time_error SOURCES plugins/time_error.cpp LIBRARIES Eigen3::Eigen)
fluxloop_test(parameter_sweeps SOURCES parameter_sweeps/sweep.cpp LIBRARIES fluxloop_parameter_sweeps)
fluxloop_test(bad_input SOURCES app/bad_input.cpp)
fluxloop_test(odd_input SOURCES app/odd_names.cpp core/mangled_input.cpp LIBRARIES fluxloop_runtime)
fluxloop_python_test(manual.Text)
include(sweeps.cmake)

if(FLUXLOOP_FEM)
  fluxloop_test(eddy_current SOURCES fem/cross_section.cpp fem/eddy_current.cpp LIBRARIES fluxloop_plugins)
  fluxloop_test(meshed_devices SOURCES fem/meshed_devices.cpp LIBRARIES fluxloop_plugins)
  fluxloop_test(validate SOURCES app/validate.cpp LIBRARIES nlohmann_json::nlohmann_json)
  fluxloop_python_test(validation_in_browser long)
  fluxloop_test(magnetostatic SOURCES fem/magnetostatic.cpp LIBRARIES fluxloop_plugins)
  include(teams.cmake)
endif()
if(FLUXLOOP_TRAINING)
  fluxloop_test(mlp SOURCES surrogate/mlp.cpp surrogate/physics_loss.cpp LIBRARIES fluxloop_mlp_training)
endif()
if(FLUXLOOP_FEM AND FLUXLOOP_TRAINING)
  fluxloop_test(commands SOURCES app/commands.cpp)
  fluxloop_test(cross_section SOURCES app/cross_section.cpp)
  fluxloop_test(hull SOURCES app/hull.cpp)
  fluxloop_test(own_devices SOURCES app/own_devices.cpp LIBRARIES nlohmann_json::nlohmann_json)
  fluxloop_test(plugins
    SOURCES plugins/loops.cpp plugins/reduced.cpp plugins/runtime.cpp plugins/stepping.cpp
    LIBRARIES fluxloop_plugins fluxloop_runtime nlohmann_json::nlohmann_json)
  include(guard.cmake)
  include(hosts.cmake)
  fluxloop_python_test(manual.Quick unsanitized)
  fluxloop_python_test(manual.Slow long)
  fluxloop_test(stored SOURCES app/stored.cpp)
  fluxloop_python_test(dataset_in_h5py)
  fluxloop_python_test(fields_in_vtk long)
  fluxloop_python_test(report_in_browser long)
endif()

# The tests build these outside the tree. Here the compiler's warnings and clang-tidy see them.
add_library(example_sources OBJECT
  ../examples/embedding/step.c ../examples/embedding/step.cpp ../examples/plugin/field_limit.cpp)
target_link_libraries(example_sources PRIVATE fluxloop_runtime fluxloop_core)

# Drivers for what is too short to time through the command line.
function(fluxloop_benchmark name)
  add_executable(${name} ${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

if(FLUXLOOP_TRAINING)
  fluxloop_benchmark(training_step fluxloop_mlp_training)
endif()
fluxloop_benchmark(runtime_calls fluxloop_runtime fluxloop_core)
fluxloop_benchmark(guard_queries fluxloop_declarations fluxloop_plugins nlohmann_json::nlohmann_json)
fluxloop_benchmark(guard_designs fluxloop_declarations fluxloop_plugins nlohmann_json::nlohmann_json)
fluxloop_benchmark(on_study_mesh fluxloop_declarations fluxloop_plugins)

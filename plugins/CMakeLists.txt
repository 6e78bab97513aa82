fluxloop_library(plugins
  SOURCES guarded_model.cpp guarded_stepper.cpp modules.cpp own_process.cpp
  PUBLIC fluxloop_core
  PRIVATE Eigen3::Eigen)

fluxloop_declarations(loops
  SOURCES
    loops/calibration.cpp loops/circuit.cpp loops/heating.cpp loops/heating_updates.cpp
    loops/least_squares.cpp loops/passage.cpp loops/pulse_steps.cpp loops/stepping.cpp
  PUBLIC fluxloop_core
  PRIVATE Eigen3::Eigen Boost::headers)

fluxloop_library(runtime
  SOURCES
    runtime/c_interface.cpp runtime/channel.cpp runtime/launch.cpp runtime/remote_solver.cpp
    runtime/remote_stepper.cpp runtime/session.cpp runtime/shared_session.cpp
    runtime/solver_process.cpp
  PRIVATE fluxloop_declarations fluxloop_plugins Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fluxloop_runtime PUBLIC runtime)
add_dependencies(fluxloop_runtime fluxloop_modules)
install(DIRECTORY runtime/fluxloop DESTINATION include)

# The runtime starts this program for its hand-overs. It lies beside the modules.
if(FLUXLOOP_FEM)
  add_executable(fluxloop-solver runtime/channel.cpp runtime/solver_main.cpp runtime/solver_service.cpp)
  target_link_libraries(fluxloop-solver PRIVATE
    fluxloop_declarations fluxloop_parallel fluxloop_plugins Eigen3::Eigen Threads::Threads)
  set_target_properties(fluxloop-solver PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS fluxloop-solver DESTINATION lib/fluxloop)
  add_dependencies(fluxloop_runtime fluxloop-solver)
endif()

# An exported unit's binary carries its own copy of all that it uses, the C++ library too.
fluxloop_module(fmu
  SOURCES
    fmu/old_glibc.cpp fmu/unit.cpp ../core/anchors.cpp ../core/projected_equations.cpp
    ../core/projected_state.cpp ../core/projected_stepper.cpp ../core/stepper.cpp
  PRIVATE fmt::fmt-header-only Eigen3::Eigen Boost::headers)
target_compile_options(fluxloop_fmu PRIVATE -include${CMAKE_CURRENT_SOURCE_DIR}/fmu/old_glibc.h)
# What the unit does not use is dropped, and with it the need for a newer glibc.
target_link_options(fluxloop_fmu PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/fmu/symbols.map)
fluxloop_module(fmu_export
  SOURCES fmu/export.cpp
  PRIVATE fluxloop_core Eigen3::Eigen Boost::headers PkgConfig::ZIP PkgConfig::PUGIXML)

if(FLUXLOOP_PYTHON_MODULE)
  # The library is the package's __init__, so that the types can lie beside it.
  set(package lib/python/fluxloop)
  Python_add_library(fluxloop_python MODULE WITH_SOABI python/module.cpp)
  target_link_libraries(fluxloop_python PRIVATE fluxloop_runtime pybind11::headers)
  set_target_properties(fluxloop_python PROPERTIES
    OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${package}
    CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/../../fluxloop BUILD_WITH_INSTALL_RPATH ON)
  foreach(name __init__.pyi py.typed)
    configure_file(python/${name} ${PROJECT_BINARY_DIR}/${package}/${name} COPYONLY)
    install(FILES python/${name} DESTINATION ${package})
  endforeach()
  install(TARGETS fluxloop_python DESTINATION ${package})
  # Under /usr, this shows Debian's interpreter the way.
  install(FILES python/fluxloop.pth DESTINATION lib/python3/dist-packages)
endif()

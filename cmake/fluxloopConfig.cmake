# fluxloop::runtime  evaluates and steps trained models, from C, C++ or Fortran.
# fluxloop::plugin   with COMPONENTS plugin: for a shared library that adds a model or a loop.
get_filename_component(_fluxloop_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

set(fluxloop_FORTRAN_MODULE "${_fluxloop_prefix}/include/fluxloop/fluxloop.f90")

if(NOT TARGET fluxloop::runtime)
  add_library(fluxloop::runtime SHARED IMPORTED)
  set_target_properties(fluxloop::runtime PROPERTIES
    IMPORTED_LOCATION "${_fluxloop_prefix}/lib/fluxloop/libfluxloop_runtime.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_fluxloop_prefix}/include")
endif()

if("plugin" IN_LIST fluxloop_FIND_COMPONENTS AND NOT TARGET fluxloop::plugin)
  include(CMakeFindDependencyMacro)
  find_dependency(fmt)
  add_library(fluxloop::plugin SHARED IMPORTED)
  set_target_properties(fluxloop::plugin PROPERTIES
    IMPORTED_LOCATION "${_fluxloop_prefix}/lib/fluxloop/libfluxloop_core.so"
    INTERFACE_INCLUDE_DIRECTORIES "${_fluxloop_prefix}/include/fluxloop/plugin"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_LINK_LIBRARIES fmt::fmt)
endif()

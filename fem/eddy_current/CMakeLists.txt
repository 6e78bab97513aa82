fluxloop_declarations(eddy_current_settings
  SOURCES problem.cpp settings.cpp
  PUBLIC fluxloop_meshes)

if(FLUXLOOP_FEM)
  fluxloop_module(eddy_current
    SOURCES conductors.cpp solution.cpp solver.cpp
    PRIVATE fluxloop_fem fluxloop_eddy_current_settings)
endif()

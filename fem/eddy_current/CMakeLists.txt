fluxloop_declarations(eddy_current_settings
  SOURCES problem.cpp settings.cpp
  PUBLIC fluxloop_meshes)

fluxloop_module(eddy_current_reduced
  SOURCES mode_fields.cpp reduced.cpp reduced_basis.cpp solution.cpp
  PUBLIC fluxloop_eddy_current_settings Eigen3::Eigen)

if(FLUXLOOP_FEM)
  fluxloop_module(eddy_current
    SOURCES conductors.cpp device.cpp solver.cpp stepper.cpp teacher.cpp
    PRIVATE fluxloop_fem fluxloop_eddy_current_reduced)
endif()

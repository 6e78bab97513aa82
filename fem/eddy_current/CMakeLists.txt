fluxloop_declarations(eddy_current_settings
  SOURCES
    block_problem.cpp excitation.cpp meshed_problem.cpp meshed_settings.cpp problem.cpp settings.cpp
  PUBLIC fluxloop_meshes)

fluxloop_module(eddy_current_reduced
  SOURCES block_currents.cpp far_field.cpp mode_fields.cpp reduced.cpp reduced_basis.cpp solution.cpp
  PUBLIC fluxloop_eddy_current_settings Eigen3::Eigen
  PRIVATE Boost::headers)
set_source_files_properties(far_field.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fopenmp-simd")

if(FLUXLOOP_FEM)
  fluxloop_module(eddy_current
    SOURCES
      block_device.cpp conductors.cpp device.cpp free_space.cpp meshed_device.cpp meshed_layout.cpp
      solver.cpp stepper.cpp teacher.cpp
    PRIVATE fluxloop_fem fluxloop_eddy_current_reduced)
  set_source_files_properties(free_space.cpp
    PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-ffast-math")
endif()

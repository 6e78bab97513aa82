fluxloop_declarations(magnetostatic_settings
  SOURCES problem.cpp settings.cpp
  PUBLIC fluxloop_meshes)

if(FLUXLOOP_FEM)
  fluxloop_module(magnetostatic
    SOURCES dipole_tree.cpp potential.cpp solution.cpp solver.cpp
    PRIVATE fluxloop_fem fluxloop_air_mesher fluxloop_magnetostatic_settings)
  # These let the sums over dipoles use vector instructions.
  set_source_files_properties(dipole_tree.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fopenmp-simd")
endif()

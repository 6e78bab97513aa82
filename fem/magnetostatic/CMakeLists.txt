fluxloop_declarations(magnetostatic_settings
  SOURCES problem.cpp settings.cpp
  PUBLIC fluxloop_meshes)

fluxloop_module(magnetostatic_reduced
  SOURCES dipole_tree.cpp plating.cpp reduced.cpp
  PUBLIC fluxloop_magnetostatic_settings Eigen3::Eigen)
# These let the sums over dipoles use vector instructions.
set_source_files_properties(dipole_tree.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fopenmp-simd")

if(FLUXLOOP_FEM)
  fluxloop_module(magnetostatic
    SOURCES layout.cpp potential.cpp shell_sides.cpp shell_slopes.cpp solution.cpp solver.cpp teacher.cpp
    PRIVATE fluxloop_fem fluxloop_air_mesher fluxloop_magnetostatic_reduced Boost::headers)
endif()

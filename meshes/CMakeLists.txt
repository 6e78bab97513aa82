fluxloop_declarations(meshes
  SOURCES
    blocks.cpp graded_grid.cpp hull.cpp mesh.cpp msh_file.cpp rail.cpp steel.cpp topology.cpp
  PUBLIC fluxloop_core)

if(FLUXLOOP_FEM)
  fluxloop_library(air_mesher SOURCES air_mesher.cpp PUBLIC fluxloop_meshes PRIVATE ${GMSH_LIBRARY})
  target_include_directories(fluxloop_air_mesher SYSTEM PRIVATE ${GMSH_INCLUDE_DIR})
endif()

# A network takes features of every point that it is asked for.
set_source_files_properties(blocks.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")

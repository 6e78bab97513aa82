fluxloop_declarations(meshes
  SOURCES
    blocks.cpp circuits.cpp corner_table.cpp
    device_geometry.cpp device_mesh.cpp faceting.cpp graded_grid.cpp hull.cpp
    lagrange.cpp mesh.cpp mesh_settings.cpp mesh_space.cpp msh_file.cpp partition.cpp rail.cpp steel.cpp
    skins.cpp topology.cpp volume_mesh.cpp
  PUBLIC fluxloop_core
  PRIVATE Boost::headers)

# Reading a mesh calls small functions for every cell, which can be inlined only with this.
target_compile_options(fluxloop_meshes PRIVATE -fno-semantic-interposition)

if(FLUXLOOP_FEM)
  fluxloop_library(air_mesher SOURCES air_mesher.cpp PUBLIC fluxloop_meshes PRIVATE ${GMSH_LIBRARY})
  target_include_directories(fluxloop_air_mesher SYSTEM PRIVATE ${GMSH_INCLUDE_DIR})
endif()

# A network takes features of every point that it is asked for.
set_source_files_properties(blocks.cpp PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")

fluxloop_declarations(meshes
  SOURCES blocks.cpp graded_grid.cpp rail.cpp
  PUBLIC fluxloop_core)

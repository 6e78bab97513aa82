fluxloop_library(plugins
  SOURCES guarded_model.cpp modules.cpp
  PUBLIC fluxloop_core
  PRIVATE ${CMAKE_DL_LIBS})

fluxloop_declarations(reduced_settings
  SOURCES settings.cpp
  PUBLIC fluxloop_core)

fluxloop_module(reduced_training
  SOURCES trainer.cpp
  PRIVATE fluxloop_core)

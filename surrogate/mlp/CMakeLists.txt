fluxloop_declarations(mlp_settings
  SOURCES settings.cpp
  PUBLIC fluxloop_core)

fluxloop_module(mlp
  SOURCES activation.cpp encoding.cpp error_table.cpp model.cpp network.cpp
  PUBLIC PkgConfig::OpenBLAS fluxloop_core)
# Only under this option does glibc declare its vectorised exp.
set_source_files_properties(activation.cpp PROPERTIES COMPILE_OPTIONS -ffast-math)

if(FLUXLOOP_TRAINING)
  fluxloop_module(mlp_training
    SOURCES training/fitter.cpp training/gradient.cpp training/trainer.cpp
    PUBLIC fluxloop_mlp
    PRIVATE torch)
endif()

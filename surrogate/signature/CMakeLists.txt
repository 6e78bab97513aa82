fluxloop_declarations(signature_settings
  SOURCES settings.cpp
  PUBLIC fluxloop_core)

fluxloop_module(signature
  SOURCES
    bayesian.cpp cnn.cpp cross_validation.cpp dipole_grid.cpp dipoles.cpp evidence.cpp locate.cpp
    matrix.cpp mlp.cpp model.cpp posterior.cpp prior.cpp
  PUBLIC PkgConfig::OpenBLAS fluxloop_mlp)

if(FLUXLOOP_TRAINING)
  fluxloop_module(signature_training
    SOURCES training/cnn_fit.cpp training/cnn_search.cpp training/mlp_fit.cpp
    PUBLIC fluxloop_signature fluxloop_mlp_training
    PRIVATE torch Pagmo::pagmo)
endif()

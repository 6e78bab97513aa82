fluxloop_declarations(mlp_settings
  SOURCES settings.cpp
  PUBLIC fluxloop_core)

fluxloop_module(mlp
  SOURCES
    activation.cpp encoding.cpp error_table.cpp error_trees.cpp evaluator.cpp feature_encoding.cpp
    forward_pass.cpp frame_sums.cpp gaussian_process.cpp interpolation_check.cpp model.cpp
    network.cpp plain_encoding.cpp predictor.cpp
  PUBLIC fluxloop_core
  PRIVATE Eigen3::Eigen)
# These let the loops use vector instructions and fused multiply-adds.
set_source_files_properties(activation.cpp feature_encoding.cpp frame_sums.cpp PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;-ffp-contract=fast;-fno-trapping-math")

if(FLUXLOOP_TRAINING)
  fluxloop_module(mlp_training
    SOURCES
      training/boosting.cpp training/collocation.cpp training/descent.cpp
      training/diffusion_residual.cpp
      training/fitter.cpp training/gradient.cpp training/optimiser.cpp training/samples.cpp
      training/scores.cpp training/trainer.cpp
    PUBLIC fluxloop_mlp
    PRIVATE PkgConfig::OpenBLAS torch TBB::tbb Eigen3::Eigen)
endif()

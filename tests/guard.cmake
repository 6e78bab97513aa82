# Tests of what the guard lets a surrogate answer.
fluxloop_test(guard
  SOURCES
    core/result_error.cpp plugins/fits_in_loops.cpp plugins/off_the_design.cpp
    surrogate/error_estimate.cpp
  LIBRARIES fluxloop_plugins fluxloop_mlp_training)

fluxloop_library(parameter_sweeps
  SOURCES dataset.cpp dispatcher.cpp hold_out.cpp journal.cpp record.cpp sweep.cpp
  PUBLIC fluxloop_core fluxloop_parallel
  PRIVATE ZLIB::ZLIB Threads::Threads)

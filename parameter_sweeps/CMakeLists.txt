fluxloop_library(parameter_sweeps
  SOURCES
    assembly.cpp case_store.cpp checkpoint.cpp dataset.cpp dispatcher.cpp
    fingerprint.cpp hold_out.cpp journal.cpp packed_record.cpp raw_file.cpp record.cpp rounds.cpp
    sweep.cpp worker.cpp
  PUBLIC fluxloop_core fluxloop_parallel
  PRIVATE Boost::headers Threads::Threads)
